<?xml version="1.0" encoding="UTF-8"?>
<testsuite name="shop.RowsTest" tests="2" skipped="0" failures="0" errors="0" timestamp="2026-12-26T21:44:28.684Z" hostname="vm" time="0.025">
  <properties/>
  <testcase name="positive[0]" classname="shop.RowsTest" time="0.001"/>
  <testcase name="positive[1]" classname="shop.RowsTest" time="0.0"/>
  <system-out><![CDATA[]]></system-out>
  <system-err><![CDATA[]]></system-err>
</testsuite>
