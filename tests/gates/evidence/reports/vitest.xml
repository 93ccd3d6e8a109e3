<?xml version="1.0" encoding="UTF-8" ?>
<testsuites name="vitest tests" tests="6" failures="2" errors="0" time="0.006942152">
    <testsuite name="test/a.test.js" timestamp="2026-12-26T21:21:57.611Z" hostname="vm" tests="5" failures="1" errors="0" skipped="1" time="0.006942152">
        <testcase classname="test/a.test.js" name="cart &gt; total &gt; adds up" time="0.001436912">
        </testcase>
        <testcase classname="test/a.test.js" name="cart &gt; total &gt; adds up" time="0.000189681">
        </testcase>
        <testcase classname="test/a.test.js" name="cart &gt; total &gt; fails" time="0.003796914">
            <failure message="boom" type="Error">
Error: boom
 ❯ test/a.test.js:1:128
            </failure>
        </testcase>
        <testcase classname="test/a.test.js" name="cart &gt; total &gt; later" time="0">
            <skipped/>
        </testcase>
        <testcase classname="test/a.test.js" name="top" time="0.000172966">
        </testcase>
    </testsuite>
    <testsuite name="test/b.test.js" timestamp="2026-12-26T21:21:57.619Z" hostname="vm" tests="1" failures="1" errors="0" skipped="0" time="0">
        <testcase classname="test/b.test.js" name="test/b.test.js" time="0">
            <failure message="Cannot find module &apos;./nope&apos;
Require stack:
- /project/test/b.test.js" type="Error">
Error: Cannot find module &apos;./nope&apos;
Require stack:
- /project/test/b.test.js
 ❯ test/b.test.js:1:1

⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯
Serialized Error: { code: &apos;MODULE_NOT_FOUND&apos;, requireStack: [ &apos;/project/test/b.test.js&apos; ] }
            </failure>
        </testcase>
    </testsuite>
</testsuites>
