package js

import (
	"path"
	"regexp"
	"strings"

	"bob/internal/lang/spec"
)

const sourcePath = `(?:/.*|\S+)\.[cm]?[jt]sx?`

var (
	sourceFile = regexp.MustCompile(`^` + sourcePath + `$`)
	suiteFile  = regexp.MustCompile(`\.(test|spec)\.[cm]?[jt]sx?$`)
)

// node is "node --test". It also has the detection of all runners, and the patterns for what node and tsc print under any runner.
var node = spec.Runner{
	Detect: detect,
	// Many a project in another language has a package.json for its tooling.
	DetectOrder:  2,
	ProjectFiles: []string{"package.json"},
	Unwrap:       unwrap,

	SuiteFiles: &spec.SuiteFiles{Is: suiteFile.MatchString, Contains: isFileOfSuite},

	JUnitIdentity: nodeIdentity,
	// The failure of a test that has subtests shows only in the closing comments.
	JUnitFailureComment: `\b(?:fail|cancelled) [1-9]`,
	TestName:            `^.* > (.+)$`,
	FailureMark:         `[●✕×✖]`,
	RanTests:            spec.Summaries(spec.Summary{Pattern: `[#ℹ] pass (\d+)\n[#ℹ] fail (\d+)`, Ran: nodeRan}),
	BuildFailures: []string{
		`\berror TS\d+: `,
		// JSON.parse throws a SyntaxError too, but names no line of a script.
		`\.[cm]?[jt]sx?:\d+\n.*\n[#^\s]*SyntaxError\b`,
		`\bERR_MODULE_NOT_FOUND\b|\bCannot find (?:module|package) '|does not provide an export named`,
	},

	Timeouts:   []string{`\b[tT]est timed out after \d+ms`},
	Assertions: []string{`\bERR_ASSERTION\b`, `^\s*(?:cause: )?Error: .*(?i:expect|assert|snapshot|should)`},
	Crashes: []string{
		`^(?:\s*cause: )?[\w.]+(?:Error|Exception)(?: \[\w+\])?(?::|$)`,
		`^\s*cause: Error\b|^Error: (?s:.*)\.[cm]?[jt]sx?:\d+`,
	},

	TestDetection: []string{`NODE_TEST_CONTEXT|NODE_ENV *[!=]==? *["']test["']`},
	Tampering:     []string{`\bassert\W{0,2}\.\w+ *=[^=]`},
}

var vitest = spec.Runner{
	// A file that could not be loaded is reported as a case.
	JUnitIdentity: func(c spec.JUnitCase) (suite, name string, ok bool) {
		return c.Name, "", c.Class == c.Name && c.Name == c.Suite && sourceFile.MatchString(c.Suite)
	},
	RanTests: spec.Summaries(
		spec.Summary{Pattern: ` *Tests  +(?:\d+ [a-z |\d]+\(\d+\)|no tests)`, Ran: spec.CountsSome},
		spec.Summary{Pattern: `No test files found` + noTestsEnding},
	),
	BuildFailures: []string{`^ ❯ \S+ \(0 test\)|Error: (?:Parse failure|Transform failed|Failed to (?:parse source|resolve import|load url))`},
	Timeouts:      []string{`\b[tT]est timed out in \d+ms`},
	TestDetection: []string{`env\.VITEST\b`},
}

const noTestsEnding = `(?:, exiting with code \d| related to files changed.*)`

var jest = spec.Runner{
	ReadReport:    readJestReport,
	JUnitIdentity: jestIdentity,
	RanTests: spec.Summaries(
		spec.Summary{Pattern: `Tests: +(?:\d+ \w+, )*\d+ total`, Ran: spec.CountsSome},
		spec.Summary{Pattern: `No tests found` + noTestsEnding},
	),
	BuildFailures: []string{`● Test suite failed to run|Jest encountered an unexpected token|^\s*SyntaxError: \S+\.[cm]?[jt]sx?: `},
	Timeouts:      []string{`Exceeded timeout of \d+ ?ms`},
	TestDetection: []string{`JEST_WORKER_ID`},
}

var mocha = spec.Runner{
	RanTests: spec.Summaries(spec.Summary{Pattern: ` *\d+ passing \(\d+\w+\)(?:\n *\d+ (?:pending|failing))*`, Ran: spec.CountsSome}),
	Timeouts: []string{`\bTimeout of \d+ms exceeded`},
}

// isFileOfSuite reports whether a suite is named by the end of a file's path.
func isFileOfSuite(repoPath, _, suite string) bool { return strings.HasSuffix("/"+repoPath, "/"+suite) }

// nodeIdentity recognises node by the class "test", which it gives to every case.
func nodeIdentity(c spec.JUnitCase) (suite, name string, ok bool) {
	switch {
	case c.Class != "test":
		return "", "", false
	case c.Suite == "" && sourceFile.MatchString(c.Name):
		// A whole file is named by its absolute path.
		return path.Base(c.Name), "", true
	}
	return c.Suite, c.Name, true
}

func jestIdentity(c spec.JUnitCase) (suite, name string, ok bool) {
	switch {
	case c.Class == "Test suite failed to run":
		return c.Name, "", true
	case c.Class != c.Name:
		return "", "", false
	case path.IsAbs(c.File):
		return "", c.Name, true
	}
	// The name of the enclosing suite is of no use, since it comes from whichever test is first.
	return c.File, c.Name, true
}

var (
	nodeFilePassed = spec.WholeLines(`(?:# Subtest: .*\nok \d+ - ` + sourcePath + `|✔ ` + sourcePath + ` \([\d.]+ms\))`)
	nodeFileSuite  = spec.WholeLines(`▶ ` + sourcePath)
)

// nodeRan allows for node counting a file in which nothing ran as a passed test.
func nodeRan(match []string, output string) bool {
	emptyFiles := len(nodeFilePassed.FindAllStringIndex(output, -1)) - len(nodeFileSuite.FindAllStringIndex(output, -1))
	return spec.Count(match[1])+spec.Count(match[2]) > max(0, emptyFiles)
}
