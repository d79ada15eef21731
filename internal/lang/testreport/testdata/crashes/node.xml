<?xml version="1.0" encoding="utf-8"?>
<testsuites>
	<testcase name="check" time="0.002040" classname="test" failure="1 == 2">
		<failure type="testCodeFailure" message="1 == 2">
Error [ERR_TEST_FAILURE]: 1 == 2
    at AsyncResource.runInAsyncScope (node:async_hooks:206:9) {
  code: 'ERR_TEST_FAILURE',
  failureType: 'testCodeFailure',
  cause: AssertionError [ERR_ASSERTION]: 1 == 2
      at TestContext.&lt;anonymous> (/src/js/n.js:2:30)
      at Test.runInAsyncScope (node:async_hooks:206:9)
      at Test.run (node:internal/test_runner/test:796:25)
      at Test.processPendingSubtests (node:internal/test_runner/test:526:18)
      at node:internal/test_runner/harness:255:12
      at node:internal/process/task_queues:140:7
      at AsyncResource.runInAsyncScope (node:async_hooks:206:9)
      at AsyncResource.runMicrotask (node:internal/process/task_queues:137:8) {
    generatedMessage: true,
    code: 'ERR_ASSERTION',
    actual: 1,
    expected: 2,
    operator: '=='
  }
}
		</failure>
	</testcase>
	<testcase name="check throws" time="0.000488" classname="test" failure="The error is expected to be an instance of &amp;quot;RangeError&amp;quot;. Received &amp;quot;TypeError&amp;quot;Error message:Cannot read properties of null (reading 'x')">
		<failure type="testCodeFailure" message="The error is expected to be an instance of &amp;quot;RangeError&amp;quot;. Received &amp;quot;TypeError&amp;quot;Error message:Cannot read properties of null (reading 'x')">
[Error [ERR_TEST_FAILURE]: The error is expected to be an instance of "RangeError". Received "TypeError"

Error message:

Cannot read properties of null (reading 'x')] {
  code: 'ERR_TEST_FAILURE',
  failureType: 'testCodeFailure',
  cause: AssertionError [ERR_ASSERTION]: The error is expected to be an instance of "RangeError". Received "TypeError"
  
  Error message:
  
  Cannot read properties of null (reading 'x')
      at TestContext.&lt;anonymous> (/src/js/n.js:2:81)
      at Test.runInAsyncScope (node:async_hooks:206:9)
      at Test.run (node:internal/test_runner/test:796:25)
      at Test.processPendingSubtests (node:internal/test_runner/test:526:18)
      at Test.postRun (node:internal/test_runner/test:889:19)
      at Test.run (node:internal/test_runner/test:835:12)
      at async Test.processPendingSubtests (node:internal/test_runner/test:526:7) {
    generatedMessage: true,
    code: 'ERR_ASSERTION',
    actual: TypeError: Cannot read properties of null (reading 'x')
        at /src/js/n.js:2:99
        at getActual (node:assert:498:5)
        at Function.throws (node:assert:644:24)
        at TestContext.&lt;anonymous> (/src/js/n.js:2:81)
        at Test.runInAsyncScope (node:async_hooks:206:9)
        at Test.run (node:internal/test_runner/test:796:25)
        at Test.processPendingSubtests (node:internal/test_runner/test:526:18)
        at Test.postRun (node:internal/test_runner/test:889:19)
        at Test.run (node:internal/test_runner/test:835:12)
        at async Test.processPendingSubtests (node:internal/test_runner/test:526:7),
    operator: 'throws'
  }
}
		</failure>
	</testcase>
	<testcase name="crash type" time="0.000178" classname="test" failure="Cannot read properties of null (reading 'x')">
		<failure type="testCodeFailure" message="Cannot read properties of null (reading 'x')">
[Error [ERR_TEST_FAILURE]: Cannot read properties of null (reading 'x')] {
  code: 'ERR_TEST_FAILURE',
  failureType: 'testCodeFailure',
  cause: TypeError [Error]: Cannot read properties of null (reading 'x')
      at TestContext.&lt;anonymous> (/src/js/n.js:2:150)
      at Test.runInAsyncScope (node:async_hooks:206:9)
      at Test.run (node:internal/test_runner/test:796:25)
      at Test.processPendingSubtests (node:internal/test_runner/test:526:18)
      at Test.postRun (node:internal/test_runner/test:889:19)
      at Test.run (node:internal/test_runner/test:835:12)
      at async Test.processPendingSubtests (node:internal/test_runner/test:526:7)
}
		</failure>
	</testcase>
	<testcase name="crash own" time="0.000134" classname="test" failure="x">
		<failure type="testCodeFailure" message="x">
[Error [ERR_TEST_FAILURE]: x] {
  code: 'ERR_TEST_FAILURE',
  failureType: 'testCodeFailure',
  cause: Error: x
      at TestContext.&lt;anonymous> (/src/js/n.js:2:188)
      at Test.runInAsyncScope (node:async_hooks:206:9)
      at Test.run (node:internal/test_runner/test:796:25)
      at Test.processPendingSubtests (node:internal/test_runner/test:526:18)
      at Test.postRun (node:internal/test_runner/test:889:19)
      at Test.run (node:internal/test_runner/test:835:12)
      at async Test.processPendingSubtests (node:internal/test_runner/test:526:7)
}
		</failure>
	</testcase>
	<testcase name="crash timeout" time="0.051787" classname="test" failure="test timed out after 50ms">
		<failure type="testTimeoutFailure" message="test timed out after 50ms">
[Error [ERR_TEST_FAILURE]: test timed out after 50ms] { code: 'ERR_TEST_FAILURE', failureType: 'testTimeoutFailure', cause: 'test timed out after 50ms' }
		</failure>
	</testcase>
	<!-- tests 5 -->
	<!-- suites 0 -->
	<!-- pass 0 -->
	<!-- fail 4 -->
	<!-- cancelled 1 -->
	<!-- skipped 0 -->
	<!-- todo 0 -->
	<!-- duration_ms 408.535864 -->
</testsuites>
