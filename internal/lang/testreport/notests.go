package testreport

import (
	"regexp"
	"strconv"
	"strings"

	"bob/internal/base/text"
)

// RanNoTests says whether output is that of a test run in which no test really
// ran: none was found, none matched, or all were skipped. It is false if any
// runner in the output ran a test, and false if there is no runner in it.
func RanNoTests(output string) bool {
	output = text.Sanitize(output)
	found, ran := goRanTests(output)
	for _, r := range runners {
		for _, m := range r.summary.FindAllStringSubmatch(output, -1) {
			found = true
			ran = ran || r.ran(m, output)
		}
	}
	return found && !ran
}

// runner knows one test runner's summary, and whether that shows a test that ran.
type runner struct {
	summary *regexp.Regexp
	ran     func(summary []string, output string) bool
}

const pytestCount = `\d+ (?:subtests )?(?:passed|failed|skipped|deselected|xfailed|xpassed|warnings?|errors?|rerun)`

var runners = []runner{
	// pytest; with -qq it prints only its progress
	{line(`=* ?(?:(?:` + pytestCount + `(?:, )?)+|no tests ran|(?:no|[\d/]+) tests? collected.*) in [\d.]+ ?s.*`), countsSome},
	{line(`(?:\S+\.py )?([.sxXFE]+) +\[ *\d+%\]`), func(m []string, _ string) bool { return strings.ContainsAny(m[1], ".XF") }},
	// unittest
	{line(`Ran (\d+) tests? in [\d.]+s\n\n(?:OK|FAILED|NO TESTS RAN)(.*)`), unittestRan},
	// jest, vitest, mocha
	{line(`Tests: +(?:\d+ \w+, )*\d+ total`), countsSome},
	{line(` *Tests  +(?:\d+ [a-z |\d]+\(\d+\)|no tests)`), countsSome},
	{line(`No (?:tests|test files) found(?:, exiting with code \d| related to files changed.*)`), never},
	{line(` *\d+ passing \(\d+\w+\)(?:\n *\d+ (?:pending|failing))*`), countsSome},
	// node --test
	{line(`[#ℹ] pass (\d+)\n[#ℹ] fail (\d+)`), nodeRan},
	// cargo test, once for each binary, and cargo nextest
	{line(`test result: \w+\. \d+ passed;.*`), countsSome},
	{line(` *Summary \[.*\] [\d/]+ tests? run: .*`), countsSome},
	// gotestsum
	{line(`DONE (\d+) tests?(?:, (\d+) skipped)?.* in [\d.]+s`), notAllSkipped},
	// Maven, which says nothing after the heading if a filter matched no test
	{line(`(?:\[\w+\] )?Tests run: (\d+), Failures: \d+, Errors: \d+, Skipped: (\d+).*`), notAllSkipped},
	{line(`\[INFO\] (?:No tests to run\.|Tests are skipped\.|--- (?:maven-)?surefire(?:-plugin)?:\S+:test .*)`), never},
}

func line(pattern string) *regexp.Regexp { return regexp.MustCompile(`(?m)^` + pattern + ` *$`) }

func number(digits string) int {
	n, _ := strconv.Atoi(digits) // a count that is left out is zero
	return n
}

func never([]string, string) bool { return false }

func notAllSkipped(m []string, _ string) bool { return number(m[1]) > number(m[2]) }

var someRan = regexp.MustCompile(`\b[1-9]\d* (?:x?passed|failed|passing|failing|measured)\b`)

func countsSome(m []string, _ string) bool { return someRan.MatchString(m[0]) }

var (
	unittestExcused = regexp.MustCompile(`(?:skipped|expected failures)=(\d+)`)
	unittestPass    = line(`(?:[sx]*\.[.sx]*\n-{70}|test.* \.\.\. ok)`)
)

func unittestRan(m []string, output string) bool {
	ran := number(m[1])
	for _, excused := range unittestExcused.FindAllStringSubmatch(m[2], -1) {
		ran -= number(excused[1])
	}
	// A skipped class or subtest counts as skipped but not as run.
	return ran > 0 || number(m[1]) > 0 && unittestPass.MatchString(output)
}

var (
	nodeFilePassed = line(`(?:# Subtest: .*\nok \d+ - ` + scriptPath + `|✔ ` + scriptPath + ` \([\d.]+ms\))`)
	nodeFileSuite  = line(`▶ ` + scriptPath)
)

// nodeRan allows for node counting a file in which nothing ran as a passed test.
func nodeRan(m []string, output string) bool {
	files := len(nodeFilePassed.FindAllStringIndex(output, -1)) - len(nodeFileSuite.FindAllStringIndex(output, -1))
	return number(m[1])+number(m[2]) > max(0, files)
}
