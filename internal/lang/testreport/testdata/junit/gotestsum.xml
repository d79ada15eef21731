<?xml version="1.0" encoding="UTF-8"?>
<testsuites tests="10" failures="4" errors="1" time="0.226323">
	<testsuite tests="0" failures="0" time="0.000000" name="" timestamp="0001-01-01T00:00:00Z">
		<properties>
		</properties>
	</testsuite>
	<testsuite tests="3" failures="2" time="0.007000" name="example.com/x/bad" timestamp="2026-12-25T20:23:23Z">
		<properties>
		</properties>
		<testcase classname="example.com/x/bad" name="TestA/wrong" time="0.000000">
			<failure message="Failed" type="">=== RUN   TestA/wrong&#xA;    a_test.go:3: got 1, want 2&#xA;--- FAIL: TestA/wrong (0.00s)&#xA;</failure>
		</testcase>
		<testcase classname="example.com/x/bad" name="TestA" time="0.000000">
			<failure message="Failed" type="">=== RUN   TestA&#xA;--- FAIL: TestA (0.00s)&#xA;</failure>
		</testcase>
		<testcase classname="example.com/x/bad" name="TestA/good" time="0.000000"></testcase>
	</testsuite>
	<testsuite tests="0" failures="0" time="0.000000" name="example.com/x/build" timestamp="2026-12-25T20:23:23Z">
		<properties>
		</properties>
		<testcase classname="" name="TestMain" time="0.000000">
			<failure message="Failed" type="">FAIL&#x9;example.com/x/build [build failed]&#xA;</failure>
		</testcase>
	</testsuite>
	<testsuite tests="1" failures="0" time="0.004000" name="example.com/x/main" timestamp="2026-12-25T20:23:23Z">
		<properties>
		</properties>
		<testcase classname="" name="TestMain" time="0.000000">
			<failure message="Failed" type="">PASS&#xA;leaked a goroutine&#xA;FAIL&#x9;example.com/x/main&#x9;0.004s&#xA;</failure>
		</testcase>
		<testcase classname="example.com/x/main" name="TestA" time="0.000000"></testcase>
	</testsuite>
	<testsuite tests="6" failures="0" skipped="2" time="0.005000" name="example.com/x/ok" timestamp="2026-12-25T20:23:23Z">
		<properties>
		</properties>
		<testcase classname="example.com/x/ok" name="TestA/two" time="0.000000">
			<skipped message="=== RUN   TestA/two&#xA;    a_test.go:3: later&#xA;--- SKIP: TestA/two (0.00s)&#xA;"></skipped>
		</testcase>
		<testcase classname="example.com/x/ok" name="TestSkip" time="0.000000">
			<skipped message="=== RUN   TestSkip&#xA;    a_test.go:4: &#xA;--- SKIP: TestSkip (0.00s)&#xA;"></skipped>
		</testcase>
		<testcase classname="example.com/x/ok" name="TestA/one" time="0.000000"></testcase>
		<testcase classname="example.com/x/ok" name="TestA" time="0.000000"></testcase>
		<testcase classname="example.com/x/ok" name="FuzzF/seed#0" time="0.000000"></testcase>
		<testcase classname="example.com/x/ok" name="FuzzF" time="0.000000"></testcase>
	</testsuite>
</testsuites>