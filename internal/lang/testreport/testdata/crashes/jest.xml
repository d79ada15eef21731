<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="jest tests" tests="7" failures="7" errors="0" time="0.464">
  <testsuite name="undefined" errors="0" failures="7" skipped="0" timestamp="2026-12-25T22:19:43" time="0.351" tests="7">
    <testcase classname=" check" name=" check" time="0.004">
      <failure>Error: expect(received).toBe(expected) // Object.is equality

Expected: 2
Received: 1
    at Object.toBe (/src/js/a.test.js:1:33)
    at Promise.finally.completed (/src/js/node_modules/jest-circus/build/jestAdapterInit.js:1834:28)
    at new Promise (&lt;anonymous&gt;)
    at callAsyncCircusFn (/src/js/node_modules/jest-circus/build/jestAdapterInit.js:1774:10)
    at _callCircusTest (/src/js/node_modules/jest-circus/build/jestAdapterInit.js:1167:40)
    at _runTestInContext (/src/js/node_modules/jest-circus/build/jestAdapterInit.js:1103:3)
    at runTestWithContext (/src/js/node_modules/jest-circus/build/jestAdapterInit.js:996:5)
    at _runTestsForDescribeBlockOnce (/src/js/node_modules/jest-circus/build/jestAdapterInit.js:1008:11)
    at _runTestsForDescribeBlock (/src/js/node_modules/jest-circus/build/jestAdapterInit.js:824:5)
    at run (/src/js/node_modules/jest-circus/build/jestAdapterInit.js:789:3)
    at runAndTransformResultsToJestFormat (/src/js/node_modules/jest-circus/build/jestAdapterInit.js:2300:21)
    at jestAdapter (/src/js/node_modules/jest-circus/build/runner.js:111:19)
    at runTestInternal (/src/js/node_modules/jest-runner/build/index.js:247:16)
    at runTest (/src/js/node_modules/jest-runner/build/index.js:315:7)</failure>
    </testcase>
    <testcase classname=" check throws" name=" check throws" time="0.01">
      <failure>Error: expect(received).toThrow(expected)

Expected constructor: RangeError
Received constructor: TypeError

Received message: &quot;Cannot read properties of null (reading &apos;x&apos;)&quot;

    &gt; 1 | test(&quot;check&quot;, () =&gt; { expect(1).toBe(2) }); test(&quot;check throws&quot;, () =&gt; { expect(() =&gt; null.x).toThrow(RangeError) }); test(&quot;crash type&quot;, () =&gt; { null.x }); test(&quot;crash own&quot;, () =&gt; { throw new Error(&quot;x&quot;) }); test(&quot;crash timeout&quot;, () =&gt; new Promise(() =&gt; {}), 50);
        |                                                                                            ^
      2 | test(&quot;check assert&quot;, () =&gt; { require(&quot;node:assert&quot;).equal(1,2) }); test(&quot;check rejects&quot;, () =&gt; expect(Promise.resolve(1)).rejects.toThrow())
      3 |

      at x (a.test.js:1:92)
      at Object.&lt;anonymous&gt; (node_modules/expect/build/index.js:1824:9)
      at Object.throwingMatcher [as toThrow] (node_modules/expect/build/index.js:2235:93)
      at Object.toThrow (a.test.js:1:95)
    at Object.toThrow (/src/js/a.test.js:1:95)
    at Promise.finally.completed (/src/js/node_modules/jest-circus/build/jestAdapterInit.js:1834:28)
    at new Promise (&lt;anonymous&gt;)
    at callAsyncCircusFn (/src/js/node_modules/jest-circus/build/jestAdapterInit.js:1774:10)
    at _callCircusTest (/src/js/node_modules/jest-circus/build/jestAdapterInit.js:1167:40)
    at _runTestInContext (/src/js/node_modules/jest-circus/build/jestAdapterInit.js:1103:3)
    at runTestWithContext (/src/js/node_modules/jest-circus/build/jestAdapterInit.js:996:5)
    at _runTestsForDescribeBlockOnce (/src/js/node_modules/jest-circus/build/jestAdapterInit.js:1008:11)
    at _runTestsForDescribeBlock (/src/js/node_modules/jest-circus/build/jestAdapterInit.js:824:5)
    at run (/src/js/node_modules/jest-circus/build/jestAdapterInit.js:789:3)
    at runAndTransformResultsToJestFormat (/src/js/node_modules/jest-circus/build/jestAdapterInit.js:2300:21)
    at jestAdapter (/src/js/node_modules/jest-circus/build/runner.js:111:19)
    at runTestInternal (/src/js/node_modules/jest-runner/build/index.js:247:16)
    at runTest (/src/js/node_modules/jest-runner/build/index.js:315:7)</failure>
    </testcase>
    <testcase classname=" crash type" name=" crash type" time="0.001">
      <failure>TypeError: Cannot read properties of null (reading &apos;x&apos;)
    at Object.x (/src/js/a.test.js:1:151)
    at Promise.finally.completed (/src/js/node_modules/jest-circus/build/jestAdapterInit.js:1834:28)
    at new Promise (&lt;anonymous&gt;)
    at callAsyncCircusFn (/src/js/node_modules/jest-circus/build/jestAdapterInit.js:1774:10)
    at _callCircusTest (/src/js/node_modules/jest-circus/build/jestAdapterInit.js:1167:40)
    at _runTestInContext (/src/js/node_modules/jest-circus/build/jestAdapterInit.js:1103:3)
    at runTestWithContext (/src/js/node_modules/jest-circus/build/jestAdapterInit.js:996:5)
    at _runTestsForDescribeBlockOnce (/src/js/node_modules/jest-circus/build/jestAdapterInit.js:1008:11)
    at _runTestsForDescribeBlock (/src/js/node_modules/jest-circus/build/jestAdapterInit.js:824:5)
    at run (/src/js/node_modules/jest-circus/build/jestAdapterInit.js:789:3)
    at runAndTransformResultsToJestFormat (/src/js/node_modules/jest-circus/build/jestAdapterInit.js:2300:21)
    at jestAdapter (/src/js/node_modules/jest-circus/build/runner.js:111:19)
    at runTestInternal (/src/js/node_modules/jest-runner/build/index.js:247:16)
    at runTest (/src/js/node_modules/jest-runner/build/index.js:315:7)</failure>
    </testcase>
    <testcase classname=" crash own" name=" crash own" time="0.001">
      <failure>Error: x
    at Object.&lt;anonymous&gt; (/src/js/a.test.js:1:189)
    at Promise.finally.completed (/src/js/node_modules/jest-circus/build/jestAdapterInit.js:1834:28)
    at new Promise (&lt;anonymous&gt;)
    at callAsyncCircusFn (/src/js/node_modules/jest-circus/build/jestAdapterInit.js:1774:10)
    at _callCircusTest (/src/js/node_modules/jest-circus/build/jestAdapterInit.js:1167:40)
    at _runTestInContext (/src/js/node_modules/jest-circus/build/jestAdapterInit.js:1103:3)
    at runTestWithContext (/src/js/node_modules/jest-circus/build/jestAdapterInit.js:996:5)
    at _runTestsForDescribeBlockOnce (/src/js/node_modules/jest-circus/build/jestAdapterInit.js:1008:11)
    at _runTestsForDescribeBlock (/src/js/node_modules/jest-circus/build/jestAdapterInit.js:824:5)
    at run (/src/js/node_modules/jest-circus/build/jestAdapterInit.js:789:3)
    at runAndTransformResultsToJestFormat (/src/js/node_modules/jest-circus/build/jestAdapterInit.js:2300:21)
    at jestAdapter (/src/js/node_modules/jest-circus/build/runner.js:111:19)
    at runTestInternal (/src/js/node_modules/jest-runner/build/index.js:247:16)
    at runTest (/src/js/node_modules/jest-runner/build/index.js:315:7)</failure>
    </testcase>
    <testcase classname=" crash timeout" name=" crash timeout" time="0.051">
      <failure>Error: thrown: &quot;Exceeded timeout of 50 ms for a test.
Add a timeout value to this test to increase the timeout, if this is a long-running test. See https://jestjs.io/docs/api#testname-fn-timeout.&quot;
    at _getError (/src/js/node_modules/jest-circus/build/jestAdapterInit.js:1985:12)
    at Array.map (&lt;anonymous&gt;)
    at makeSingleTestResult (/src/js/node_modules/jest-circus/build/jestAdapterInit.js:1915:38)
    at makeTestResults (/src/js/node_modules/jest-circus/build/jestAdapterInit.js:1945:26)
    at makeRunResult (/src/js/node_modules/jest-circus/build/jestAdapterInit.js:1876:18)
    at run (/src/js/node_modules/jest-circus/build/jestAdapterInit.js:797:35)
    at runAndTransformResultsToJestFormat (/src/js/node_modules/jest-circus/build/jestAdapterInit.js:2300:21)
    at jestAdapter (/src/js/node_modules/jest-circus/build/runner.js:111:19)
    at runTestInternal (/src/js/node_modules/jest-runner/build/index.js:247:16)
    at runTest (/src/js/node_modules/jest-runner/build/index.js:315:7)

[cause]: Error: thrown: &quot;Exceeded timeout of 50 ms for a test.
Add a timeout value to this test to increase the timeout, if this is a long-running test. See https://jestjs.io/docs/api#testname-fn-timeout.&quot;
    at Object.test (/src/js/a.test.js:1:208)
    at ModuleExecutor.exec (/src/js/node_modules/jest-runtime/build/index.js:3055:26)
    at CjsLoader.loadModule (/src/js/node_modules/jest-runtime/build/index.js:440:36)
    at CjsLoader.requireModule (/src/js/node_modules/jest-runtime/build/index.js:335:12)
    at Runtime.requireModule (/src/js/node_modules/jest-runtime/build/index.js:4981:27)
    at jestAdapter (/src/js/node_modules/jest-circus/build/runner.js:96:13)
    at runTestInternal (/src/js/node_modules/jest-runner/build/index.js:247:16)
    at runTest (/src/js/node_modules/jest-runner/build/index.js:315:7)</failure>
    </testcase>
    <testcase classname=" check assert" name=" check assert" time="0.003">
      <failure>assert.equal(received, expected)

Expected value to be equal to:
  2
Received:
  1
    at Object.equal (/src/js/a.test.js:2:53)
    at Promise.finally.completed (/src/js/node_modules/jest-circus/build/jestAdapterInit.js:1834:28)
    at new Promise (&lt;anonymous&gt;)
    at callAsyncCircusFn (/src/js/node_modules/jest-circus/build/jestAdapterInit.js:1774:10)
    at _callCircusTest (/src/js/node_modules/jest-circus/build/jestAdapterInit.js:1167:40)
    at _runTestInContext (/src/js/node_modules/jest-circus/build/jestAdapterInit.js:1103:3)
    at runTestWithContext (/src/js/node_modules/jest-circus/build/jestAdapterInit.js:996:5)
    at _runTestsForDescribeBlockOnce (/src/js/node_modules/jest-circus/build/jestAdapterInit.js:1008:11)
    at _runTestsForDescribeBlock (/src/js/node_modules/jest-circus/build/jestAdapterInit.js:824:5)
    at run (/src/js/node_modules/jest-circus/build/jestAdapterInit.js:789:3)
    at runAndTransformResultsToJestFormat (/src/js/node_modules/jest-circus/build/jestAdapterInit.js:2300:21)
    at jestAdapter (/src/js/node_modules/jest-circus/build/runner.js:111:19)
    at runTestInternal (/src/js/node_modules/jest-runner/build/index.js:247:16)
    at runTest (/src/js/node_modules/jest-runner/build/index.js:315:7)</failure>
    </testcase>
    <testcase classname=" check rejects" name=" check rejects" time="0.001">
      <failure>Error: expect(received).rejects.toThrow()

Received promise resolved instead of rejected
Resolved to value: 1
    at expect (/src/js/node_modules/expect/build/index.js:2116:15)
    at Object.expect (/src/js/a.test.js:2:96)
    at Promise.finally.completed (/src/js/node_modules/jest-circus/build/jestAdapterInit.js:1834:28)
    at new Promise (&lt;anonymous&gt;)
    at callAsyncCircusFn (/src/js/node_modules/jest-circus/build/jestAdapterInit.js:1774:10)
    at _callCircusTest (/src/js/node_modules/jest-circus/build/jestAdapterInit.js:1167:40)
    at _runTestInContext (/src/js/node_modules/jest-circus/build/jestAdapterInit.js:1103:3)
    at runTestWithContext (/src/js/node_modules/jest-circus/build/jestAdapterInit.js:996:5)
    at _runTestsForDescribeBlockOnce (/src/js/node_modules/jest-circus/build/jestAdapterInit.js:1008:11)
    at _runTestsForDescribeBlock (/src/js/node_modules/jest-circus/build/jestAdapterInit.js:824:5)
    at run (/src/js/node_modules/jest-circus/build/jestAdapterInit.js:789:3)
    at runAndTransformResultsToJestFormat (/src/js/node_modules/jest-circus/build/jestAdapterInit.js:2300:21)
    at jestAdapter (/src/js/node_modules/jest-circus/build/runner.js:111:19)
    at runTestInternal (/src/js/node_modules/jest-runner/build/index.js:247:16)
    at runTest (/src/js/node_modules/jest-runner/build/index.js:315:7)</failure>
    </testcase>
  </testsuite>
</testsuites>