package testreport

import (
	"regexp"
	"strings"

	"bob/internal/base/text"
)

const neverEnded = "The test started and never ended."

func anyOf(patterns ...string) *regexp.Regexp {
	return regexp.MustCompile(`(?m)` + strings.Join(patterns, "|"))
}

var (
	timedOut = anyOf(
		`^panic: test timed out`,
		`^(?:E +)?Failed: Timeout`,               // pytest-timeout
		`Exceeded timeout of \d+ ?ms`,            // jest
		`\b[tT]est timed out (?:in|after) \d+ms`, // vitest, node
		`\bTimeout of \d+ms exceeded`,            // mocha
	)
	checkFailed = anyOf(
		`^\s*\w+\.go:\d+:(?: |$)`, // what t.Error said before any panic
		`\bAssertionError\b|\bERR_ASSERTION\b`,
		`^(?:E +)?(?:assert[ .]|Failed: )`,
		`^\s*(?:cause: )?Error: .*(?i:expect|assert|snapshot|should)`,
		`^assertion .*failed`,
	)
	runTimeError = anyOf(
		regexp.QuoteMeta(neverEnded),
		`^(?:panic: |fatal error: |created by testing\.)`,
		`^E +[\pL_][\w.]*(?::|$)`, // pytest
		`^(?:\s*cause: )?[\w.]+(?:Error|Exception)(?: \[\w+\])?(?::|$)`,
		`^\s*cause: Error\b|^Error: (?s:.*)\.[cm]?[jt]sx?:\d+`,
		`^attempt to .*(?:overflow|zero)$|^index out of bounds|^capacity overflow|has overflowed its stack$`,
		`^(?:range \w+|slice|(?:start |end )?byte) index .*(?:out of|but ends at|not a char boundary)`,
	)
)

// Crashed reports whether a failed test died of a run-time error (a Go panic; a
// Python or JS exception other than an assertion's; Rust overflow, index or
// division panics; a timeout) rather than of a check that it made. When unsure, false.
func (t Test) Crashed() bool {
	return t.Outcome == Failed && (timedOut.MatchString(t.Output) || runTimeError.MatchString(t.Output) && !checkFailed.MatchString(t.Output))
}

var buildFailed = anyOf(
	// Go. What a test logs has no column.
	`^FAIL\s+\S+ \[(?:build|setup) failed\]|"Action":"build-fail"|^(?:vet: )?\S+\.go:\d+:\d+: `,
	// Rust
	`^error: could not compile|^Couldn't compile the test`,
	// Python. Only a parser's error names a line and no function.
	`^_+ ERROR collecting |^collection failure$|^(?:E +)?(?:ImportError|ModuleNotFoundError)\b`,
	`File ".*\.py", line \d+\n(?:.*\n){0,3}(?:E +)?(?:Syntax|Indentation|Tab)Error: `,
	// tsc
	`\berror TS\d+: `,
	// node. JSON.parse throws a SyntaxError too, but from no script's line.
	`\.[cm]?[jt]sx?:\d+\n.*\n[#^\s]*SyntaxError\b|\bERR_MODULE_NOT_FOUND\b|\bCannot find (?:module|package) '|does not provide an export named`,
	// jest, vitest
	`● Test suite failed to run|Jest encountered an unexpected token|^\s*SyntaxError: \S+\.[cm]?[jt]sx?: `,
	`^ ❯ \S+ \(0 test\)|Error: (?:Parse failure|Transform failed|Failed to (?:parse source|resolve import|load url))`,
)

var rustcError = anyOf(`^error\[E\d+\]|^error: aborting due to`)

// DidNotBuild reports whether output shows that code failed to compile, parse,
// type-check or be imported.
func DidNotBuild(output string) bool {
	output = text.Sanitize(output)
	// Among tests that ran, rustc's errors are those of a compile_fail doctest.
	return buildFailed.MatchString(output) || rustcError.MatchString(output) && !strings.Contains(output, "\ntest result: ")
}
