<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="jest tests" tests="6" failures="1" errors="1" time="0.455">
  <testsuite name="math" errors="0" failures="1" skipped="1" timestamp="2026-12-25T20:23:10" time="0.249" tests="6">
    <testcase classname="math adds" name="math adds" time="0.002">
    </testcase>
    <testcase classname="math twin" name="math twin" time="0">
    </testcase>
    <testcase classname="math twin" name="math twin" time="0.001">
    </testcase>
    <testcase classname="math later" name="math later" time="0">
      <skipped/>
    </testcase>
    <testcase classname="math breaks" name="math breaks" time="0.001">
      <failure>Error: boom
    at Object.&lt;anonymous&gt; (/src/js/j/a.test.js:1:147)
    at new Promise (&lt;anonymous&gt;)
</failure>
    </testcase>
    <testcase classname="math deep a/b [1]" name="math deep a/b [1]" time="0">
    </testcase>
  </testsuite>
  <testsuite name="j/b.test.js" errors="1" failures="0" skipped="0" timestamp="1970-01-01T00:00:00" time="0" tests="0">
    <testcase classname="Test suite failed to run" name="j/b.test.js" time="0">
      <error>  ● Test suite failed to run

    Cannot find module &apos;./absent&apos; from &apos;j/b.test.js&apos;

    &gt; 1 | require(&quot;./absent&quot;)
        | ^
      2 |

      at Object.require (j/b.test.js:1:1)
</error>
    </testcase>
    <testcase classname="Test suite failed to run" name="j/b.test.js" time="0">
      <failure>{&quot;code&quot;:&quot;MODULE_NOT_FOUND&quot;,&quot;hint&quot;:&quot;&quot;,&quot;requireStack&quot;:[&quot;/src/js/j/b.test.js&quot;],&quot;siblingWithSimilarExtensionFound&quot;:false,&quot;moduleName&quot;:&quot;./absent&quot;,&quot;_originalMessage&quot;:&quot;Cannot find module &apos;./absent&apos; from &apos;j/b.test.js&apos;&quot;}</failure>
    </testcase>
  </testsuite>
</testsuites>