<?xml version="1.0" encoding="UTF-8"?>
<testsuites tests="8" failures="5" errors="0" time="2.263012">
	<testsuite tests="8" failures="5" time="0.013000" name="example.com/cart" timestamp="2026-12-26T21:43:31Z">
		<properties/>
		<testcase classname="example.com/cart" name="TestA/bad" time="0.000000">
			<failure message="Failed" type="">=== RUN   TestA/bad&#xA;    a_test.go:3: boom&#xA;--- FAIL: TestA/bad (0.00s)&#xA;</failure>
		</testcase>
		<testcase classname="example.com/cart" name="TestA" time="0.000000">
			<failure message="Failed" type="">=== RUN   TestA&#xA;--- FAIL: TestA (0.00s)&#xA;</failure>
		</testcase>
		<testcase classname="example.com/cart" name="TestFlaky" time="0.000000">
			<failure message="Failed" type="">=== RUN   TestFlaky&#xA;    a_test.go:5: once&#xA;--- FAIL: TestFlaky (0.00s)&#xA;</failure>
		</testcase>
		<testcase classname="example.com/cart" name="TestA/bad" time="0.000000">
			<failure message="Failed" type="">=== RUN   TestA/bad&#xA;    a_test.go:3: boom&#xA;--- FAIL: TestA/bad (0.00s)&#xA;</failure>
		</testcase>
		<testcase classname="example.com/cart" name="TestA" time="0.000000">
			<failure message="Failed" type="">=== RUN   TestA&#xA;--- FAIL: TestA (0.00s)&#xA;</failure>
		</testcase>
		<testcase classname="example.com/cart" name="TestS" time="0.000000">
			<skipped message="=== RUN   TestS&#xA;    a_test.go:4: later&#xA;--- SKIP: TestS (0.00s)&#xA;"></skipped>
		</testcase>
		<testcase classname="example.com/cart" name="TestA/one_two" time="0.000000"></testcase>
		<testcase classname="example.com/cart" name="TestFlaky" time="0.000000"></testcase>
	</testsuite>
</testsuites>