<testsuite name="Mocha Tests" tests="5" failures="0" errors="1" skipped="1" timestamp="Sat, 26 Dec 2026 21:21:57 GMT" time="0.003">
<testcase classname="" name="top" file="/project/test/a.test.js" time="0"/>
<testcase classname="cart total" name="adds up" file="/project/test/a.test.js" time="0.001"/>
<testcase classname="cart total" name="adds up" file="/project/test/a.test.js" time="0"/>
<testcase classname="cart total" name="fails" file="/project/test/a.test.js" time="0"><failure>boom
Error: boom
    at Context.&#x3C;anonymous&#x3E; (test/a.test.js:1:128)
    at process.processImmediate (node:internal/timers:483:21)</failure></testcase>
<testcase classname="cart total" name="later" file="/project/test/a.test.js" time="0"><skipped/></testcase>
</testsuite>
