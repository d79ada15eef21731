<?xml version="1.0" encoding="UTF-8" ?>
<testsuites name="vitest tests" tests="7" failures="2" errors="0" time="0.00643291">
    <testsuite name="v/a.test.js" timestamp="2026-12-25T20:23:12.015Z" tests="6" failures="1" errors="0" skipped="1" time="0.00643291">
        <testcase classname="v/a.test.js" name="math &gt; adds" time="0.000665793">
        </testcase>
        <testcase classname="v/a.test.js" name="math &gt; twin" time="0.000085037">
        </testcase>
        <testcase classname="v/a.test.js" name="math &gt; twin" time="0.00006015">
        </testcase>
        <testcase classname="v/a.test.js" name="math &gt; later" time="0">
            <skipped/>
        </testcase>
        <testcase classname="v/a.test.js" name="math &gt; breaks" time="0.003915523">
            <failure message="boom" type="Error">
Error: boom
 ❯ v/a.test.js:1:147
            </failure>
        </testcase>
        <testcase classname="v/a.test.js" name="math &gt; deep &gt; a/b [1]" time="0.000373137">
        </testcase>
    </testsuite>
    <testsuite name="v/b.test.js" timestamp="2026-12-25T20:23:12.024Z" tests="1" failures="1" errors="0" skipped="0" time="0">
        <testcase classname="v/b.test.js" name="v/b.test.js" time="0">
            <failure message="Cannot find module &apos;./absent&apos; imported from &apos;/src/js/v/b.test.js&apos;" type="Error">
Error: Cannot find module &apos;./absent&apos; imported from &apos;/src/js/v/b.test.js&apos;
 ❯ v/b.test.js:1:1

⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯
Serialized Error: { code: &apos;ERR_MODULE_NOT_FOUND&apos; }
Caused by: Error: Failed to load url ./absent (resolved id: ./absent) in /src/js/v/b.test.js. Does the file exist?
 ❯ loadAndTransform node_modules/vite/dist/node/chunks/config.js:22907:33
            </failure>
        </testcase>
    </testsuite>
</testsuites>
