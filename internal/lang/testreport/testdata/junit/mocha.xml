<testsuite name="Mocha Tests" tests="5" failures="0" errors="3" skipped="0" timestamp="Thu, 31 Dec 2026 10:02:36 GMT" time="0.032">
<testcase classname="" name="alone" file="/lane/test/a.js" time="0"/>
<testcase classname="math" name="adds" file="/lane/test/a.js" time="0.001"/>
<testcase classname="math" name="breaks" file="/lane/test/a.js" time="0.022"><failure>1 == 2

      + expected - actual

      -1
      +2
      
AssertionError [ERR_ASSERTION]: 1 == 2
    at Context.&#x3C;anonymous&#x3E; (test/a.js:5:29)
    at process.processImmediate (node:internal/timers:483:21)</failure></testcase>
<testcase classname="math" name="crashes" file="/lane/test/a.js" time="0"><failure>Cannot read properties of null (reading &#x27;x&#x27;)
TypeError: Cannot read properties of null (reading &#x27;x&#x27;)
    at Context.&#x3C;anonymous&#x3E; (test/a.js:6:28)
    at process.processImmediate (node:internal/timers:483:21)</failure></testcase>
<testcase classname="math" name="later" file="/lane/test/a.js" time="0"><skipped/></testcase>
<testcase classname="math hooked" name="&#x22;before all&#x22; hook for &#x22;hidden&#x22;" file="/lane/test/a.js" time="0"><failure>no
Error: no
    at Context.&#x3C;anonymous&#x3E; (test/a.js:8:51)
    at process.processImmediate (node:internal/timers:483:21)</failure></testcase>
</testsuite>
