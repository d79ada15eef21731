<?xml version="1.0" encoding="utf-8"?>
<testsuites>
	<testsuite name="math" time="0.003117" disabled="0" errors="0" tests="6" failures="1" skipped="1">
		<testcase name="adds" time="0.000987" classname="test"/>
		<testcase name="twin" time="0.000150" classname="test"/>
		<testcase name="twin" time="0.000091" classname="test"/>
		<testcase name="later" time="0.000132" classname="test">
			<skipped type="skipped" message="true"/>
		</testcase>
		<testcase name="breaks" time="0.000236" classname="test" failure="boom">
			<failure type="testCodeFailure" message="boom">
[Error [ERR_TEST_FAILURE]: boom] {
  code: 'ERR_TEST_FAILURE',
  failureType: 'testCodeFailure',
  cause: Error: boom
      at TestContext.&lt;anonymous> (/src/js/n/a.test.js:1:194)
}
			</failure>
		</testcase>
		<testsuite name="deep" time="0.000214" disabled="0" errors="0" tests="1" failures="0" skipped="0">
			<testcase name="a/b [1]" time="0.000099" classname="test"/>
		</testsuite>
	</testsuite>
	<testsuite name="top" time="0.002585" disabled="0" errors="0" tests="1" failures="0" skipped="0">
		<testcase name="child" time="0.000172" classname="test"/>
	</testsuite>
	<testcase name="todo" time="0.000191" classname="test" failure="x">
		<skipped type="todo" message="true"/>
		<failure type="testCodeFailure" message="x">
[Error [ERR_TEST_FAILURE]: x] {
  code: 'ERR_TEST_FAILURE',
  failureType: 'testCodeFailure',
  cause: Error: x
      at TestContext.&lt;anonymous> (/src/js/n/a.test.js:1:372)
}
		</failure>
	</testcase>
	<testsuite name="hooked" time="0.000655" disabled="0" errors="0" tests="1" failures="0" skipped="0">
		<testcase name="fine" time="0.000231" classname="test"/>
	</testsuite>
	<testsuite name="parent" time="0.000511" disabled="0" errors="0" tests="1" failures="0" skipped="0">
		<testcase name="child" time="0.000201" classname="test"/>
	</testsuite>
	<testcase name="/src/js/n/b.test.js" time="0.088599" classname="test" failure="test failed">
		<failure type="testCodeFailure" message="test failed">
[Error: test failed] { code: 'ERR_TEST_FAILURE', failureType: 'testCodeFailure', cause: 'test failed', exitCode: 1, signal: null }
		</failure>
	</testcase>
	<!-- tests 13 -->
	<!-- suites 3 -->
	<!-- pass 8 -->
	<!-- fail 3 -->
	<!-- cancelled 0 -->
	<!-- skipped 1 -->
	<!-- todo 1 -->
	<!-- duration_ms 243.905701 -->
</testsuites>
