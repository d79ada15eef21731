<?xml version="1.0" encoding="UTF-8"?>
<testsuite xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xsi:noNamespaceSchemaLocation="https://maven.apache.org/surefire/maven-surefire-plugin/xsd/surefire-test-report-3.0.xsd" version="3.0" name="demo.MathTest" time="0.199" tests="5" errors="0" skipped="1" failures="1">
  <properties>
  </properties>
  <testcase name="breaks" classname="demo.MathTest" time="0.048">
    <failure message="expected: &lt;1&gt; but was: &lt;2&gt;" type="org.opentest4j.AssertionFailedError"><![CDATA[org.opentest4j.AssertionFailedError: expected: <1> but was: <2>
	at demo.MathTest.breaks(MathTest.java:5)
]]></failure>
  </testcase>
  <testcase name="adds" classname="demo.MathTest" time="0.001"/>
  <testcase name="each(int)[1]" classname="demo.MathTest" time="0.032"/>
  <testcase name="each(int)[2]" classname="demo.MathTest" time="0.002"/>
  <testcase name="later" classname="demo.MathTest" time="0.0">
    <skipped message="void demo.MathTest.later() is @Disabled"/>
  </testcase>
</testsuite>