<?xml version="1.0" encoding="UTF-8"?>
<testsuite xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" name="shop.RowsTest" time="0.005" tests="2" errors="0" skipped="0" failures="0">
  <properties/>
  <testcase name="positive[0]" classname="shop.RowsTest" time="0.005"/>
  <testcase name="positive[1]" classname="shop.RowsTest" time="0"/>
</testsuite>