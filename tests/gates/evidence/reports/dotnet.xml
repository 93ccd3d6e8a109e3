<?xml version="1.0" encoding="utf-8"?>
<!-- Not from a run: written in the shape that JunitXml.TestLogger's users have published. -->
<testsuites>
  <testsuite name="Shop.Tests.dll" tests="4" skipped="1" failures="1" errors="0" id="0" package="Shop.Tests.dll">
    <properties />
    <testcase classname="Shop.Tests.CartTest" name="Doubles" time="0.0010000" />
    <testcase classname="Shop.Tests.CartTest" name="Adds(price: 10)" time="0.0010000" />
    <testcase classname="Shop.Tests.CartTest" name="Adds(price: 20)" time="0.0010000">
      <failure type="failure" message="Expected: 22&#xA;Actual:   23">   at Shop.Tests.CartTest.Adds(Int32 price)</failure>
    </testcase>
    <testcase classname="Shop.Tests.CartTest" name="Later" time="0.0010000">
      <skipped />
    </testcase>
    <system-out />
  </testsuite>
</testsuites>
