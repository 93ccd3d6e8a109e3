<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="jest tests" tests="5" failures="1" errors="0" time="0.664">
  <testsuite name="cart" errors="0" failures="1" skipped="1" timestamp="2026-12-26T21:21:56" time="0.379" tests="5">
    <testcase classname="cart total adds up" name="cart total adds up" time="0.002" file="test/a.test.js">
    </testcase>
    <testcase classname="cart total adds up" name="cart total adds up" time="0.001" file="test/a.test.js">
    </testcase>
    <testcase classname="cart total fails" name="cart total fails" time="0.001" file="test/a.test.js">
      <failure>Error: boom
    at Object.&lt;anonymous&gt; (/project/test/a.test.js:1:128)
    at new Promise (&lt;anonymous&gt;)
    at runTest (/usr/node_modules/jest-runner/build/index.js:315:7)</failure>
    </testcase>
    <testcase classname="cart total later" name="cart total later" time="0" file="test/a.test.js">
      <skipped/>
    </testcase>
    <testcase classname=" top" name=" top" time="0.001" file="test/a.test.js">
    </testcase>
  </testsuite>
</testsuites>