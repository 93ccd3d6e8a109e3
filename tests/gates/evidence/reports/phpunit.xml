<?xml version="1.0" encoding="UTF-8"?>
<testsuites>
  <testsuite name="/project/tests" tests="4" assertions="3" errors="0" warnings="0" failures="1" skipped="1" time="0.005822">
    <testsuite name="App\ATest" file="/project/tests/ATest.php" tests="4" assertions="3" errors="0" warnings="0" failures="1" skipped="1" time="0.005822">
      <testcase name="testOk" class="App\ATest" classname="App.ATest" file="/project/tests/ATest.php" line="2" assertions="1" time="0.004243"/>
      <testsuite name="App\ATest::testP" tests="2" assertions="2" errors="0" warnings="0" failures="1" skipped="0" time="0.001159">
        <testcase name="testP with data set #0" class="App\ATest" classname="App.ATest" file="/project/tests/ATest.php" line="4" assertions="1" time="0.000305"/>
        <testcase name="testP with data set &quot;two&quot;" class="App\ATest" classname="App.ATest" file="/project/tests/ATest.php" line="4" assertions="1" time="0.000854">
          <failure type="PHPUnit\Framework\ExpectationFailedException">App\ATest::testP with data set "two" (2)
Failed asserting that 2 is identical to 1.

/project/tests/ATest.php:4</failure>
        </testcase>
      </testsuite>
      <testcase name="testS" class="App\ATest" classname="App.ATest" file="/project/tests/ATest.php" line="4" assertions="0" time="0.000420">
        <skipped/>
      </testcase>
    </testsuite>
  </testsuite>
</testsuites>
