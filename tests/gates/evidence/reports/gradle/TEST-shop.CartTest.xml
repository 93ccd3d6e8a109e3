<?xml version="1.0" encoding="UTF-8"?>
<testsuite name="shop.CartTest" tests="4" skipped="1" failures="2" errors="0" timestamp="2026-12-26T21:44:28.575Z" hostname="vm" time="0.037">
  <properties/>
  <testcase name="fails" classname="shop.CartTest" time="0.022">
    <failure message="java.lang.AssertionError: boom expected:&lt;1&gt; but was:&lt;2&gt;" type="java.lang.AssertionError">java.lang.AssertionError: boom expected:&lt;1&gt; but was:&lt;2&gt;
	at shop.CartTest.fails(CartTest.java:5)
</failure>
  </testcase>
  <testcase name="flaky" classname="shop.CartTest" time="0.0">
    <failure message="java.lang.AssertionError" type="java.lang.AssertionError">java.lang.AssertionError
	at shop.CartTest.flaky(CartTest.java:5)
</failure>
  </testcase>
  <testcase name="later" classname="shop.CartTest" time="0.0">
    <skipped/>
  </testcase>
  <testcase name="doubles" classname="shop.CartTest" time="0.008"/>
  <system-out><![CDATA[]]></system-out>
  <system-err><![CDATA[]]></system-err>
</testsuite>
