<?xml version="1.0" encoding="UTF-8"?>
<testsuite name="(empty)"
	tests="4"
	failures="2"
	disabled="0"
	skipped="1"
	hostname=""
	time="0"
	timestamp="2026-12-31T10:02:38"
	>
	<testcase name="adds" classname="adds" time="0.0076101" status="run">
		<system-out></system-out>
	</testcase>
	<testcase name="breaks" classname="breaks" time="0.00290193" status="fail">
		<failure message=""/>
		<system-out>t: /lane/t.c:2: main: Assertion `n != 2' failed.
</system-out>
	</testcase>
	<testcase name="crashes" classname="crashes" time="0.0019718" status="fail">
		<failure message=""/>
		<system-out></system-out>
	</testcase>
	<testcase name="later" classname="later" time="0.00801553" status="notrun">
		<skipped message="SKIP_RETURN_CODE=77"/>
		<system-out></system-out>
	</testcase>
</testsuite>
