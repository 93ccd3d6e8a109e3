<?xml version="1.0" encoding="utf-8"?>
<testsuites>
	<testsuite name="cart" time="0.003109" disabled="0" errors="0" tests="1" failures="1" skipped="1" hostname="vm">
		<testsuite name="total" time="0.002271" disabled="0" errors="0" tests="4" failures="1" skipped="1" hostname="vm">
			<testcase name="adds up" time="0.000757" classname="test"/>
			<testcase name="adds up" time="0.000115" classname="test"/>
			<testcase name="fails" time="0.000242" classname="test" failure="boom">
				<failure type="testCodeFailure" message="boom">
[Error [ERR_TEST_FAILURE]: boom] {
  code: 'ERR_TEST_FAILURE',
  failureType: 'testCodeFailure',
  cause: Error: boom
      at TestContext.&lt;anonymous> (/project/test/a.test.js:1:170)
      at Test.runInAsyncScope (node:async_hooks:206:9)
}
				</failure>
			</testcase>
			<testcase name="later" time="0.000110" classname="test">
				<skipped type="skipped" message="true"/>
			</testcase>
		</testsuite>
	</testsuite>
	<testcase name="top" time="0.000090" classname="test"/>
	<testcase name="/project/test/b.test.js" time="0.098322" classname="test" failure="test failed">
		<failure type="testCodeFailure" message="test failed">
[Error: test failed] { code: 'ERR_TEST_FAILURE', failureType: 'testCodeFailure', cause: 'test failed', exitCode: 1, signal: null }
		</failure>
	</testcase>
	<!-- tests 6 -->
	<!-- suites 2 -->
	<!-- pass 3 -->
	<!-- fail 2 -->
	<!-- cancelled 0 -->
	<!-- skipped 1 -->
	<!-- todo 0 -->
	<!-- duration_ms 222.525019 -->
</testsuites>
