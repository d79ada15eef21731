<?xml version="1.0" encoding="UTF-8" ?>
<testsuites name="vitest tests" tests="7" failures="7" errors="0" time="0.068411494">
    <testsuite name="a.test.js" timestamp="2026-12-25T22:19:45.030Z" hostname="host" tests="7" failures="7" errors="0" skipped="0" time="0.068411494">
        <testcase classname="a.test.js" name="check" time="0.007399503">
            <failure message="expected 1 to be 2 // Object.is equality" type="AssertionError">
AssertionError: expected 1 to be 2 // Object.is equality

- Expected
+ Received

- 2
+ 1

 ❯ a.test.js:1:33
            </failure>
        </testcase>
        <testcase classname="a.test.js" name="check throws" time="0.001613902">
            <failure message="expected error to be instance of RangeError" type="AssertionError">
AssertionError: expected error to be instance of RangeError

- Expected:
[Function RangeError]

+ Received:
TypeError {
  &quot;message&quot;: &quot;Cannot read properties of null (reading &apos;x&apos;)&quot;,
}

 ❯ a.test.js:1:95
            </failure>
        </testcase>
        <testcase classname="a.test.js" name="crash type" time="0.000505201">
            <failure message="Cannot read properties of null (reading &apos;x&apos;)" type="TypeError">
TypeError: Cannot read properties of null (reading &apos;x&apos;)
 ❯ a.test.js:1:151
            </failure>
        </testcase>
        <testcase classname="a.test.js" name="crash own" time="0.000461457">
            <failure message="x" type="Error">
Error: x
 ❯ a.test.js:1:189
            </failure>
        </testcase>
        <testcase classname="a.test.js" name="crash timeout" time="0.05225083">
            <failure message="Test timed out in 50ms.
If this is a long-running test, pass a timeout value as the last argument or configure it globally with &quot;testTimeout&quot;." type="Error">
Error: Test timed out in 50ms.
If this is a long-running test, pass a timeout value as the last argument or configure it globally with &quot;testTimeout&quot;.
 ❯ a.test.js:1:208
            </failure>
        </testcase>
        <testcase classname="a.test.js" name="check assert" time="0.001583838">
            <failure message="1 == 2" type="AssertionError">
AssertionError: 1 == 2

- Expected
+ Received

- 2
+ 1

 ❯ a.test.js:2:53
            </failure>
        </testcase>
        <testcase classname="a.test.js" name="check rejects" time="0.002540752">
            <failure message="promise resolved &quot;1&quot; instead of rejecting" type="AssertionError">
AssertionError: promise resolved &quot;1&quot; instead of rejecting

- Expected:
Error {
  &quot;message&quot;: &quot;rejected promise&quot;,
}

+ Received:
1

 ❯ a.test.js:2:122
            </failure>
        </testcase>
    </testsuite>
</testsuites>
