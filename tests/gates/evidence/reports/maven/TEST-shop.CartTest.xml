<?xml version="1.0" encoding="UTF-8"?>
<testsuite xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" name="shop.CartTest" time="0.197" tests="6" errors="0" skipped="1" failures="3">
  <properties/>
  <testcase name="fails" classname="shop.CartTest" time="0.011">
    <failure message="boom expected:&lt;1&gt; but was:&lt;2&gt;" type="java.lang.AssertionError"><![CDATA[java.lang.AssertionError: boom expected:<1> but was:<2>
	at shop.CartTest.fails(CartTest.java:5)
]]></failure>
    <rerunFailure message="boom expected:&lt;1&gt; but was:&lt;2&gt;" type="java.lang.AssertionError">
      <stackTrace><![CDATA[java.lang.AssertionError: boom expected:<1> but was:<2>
	at shop.CartTest.fails(CartTest.java:5)
]]></stackTrace>
    </rerunFailure>
  </testcase>
  <testcase name="flaky" classname="shop.CartTest" time="0">
    <flakyFailure type="java.lang.AssertionError">
      <stackTrace>java.lang.AssertionError
	at shop.CartTest.flaky(CartTest.java:5)
</stackTrace>
    </flakyFailure>
  </testcase>
  <testcase name="later" classname="shop.CartTest" time="0">
    <skipped/>
  </testcase>
  <testcase name="doubles" classname="shop.CartTest" time="0"/>
</testsuite>