package python

import (
	"regexp"
	"strings"

	"bob/internal/lang/spec"
)

const pytestCount = `\d+ (?:subtests )?(?:passed|failed|skipped|deselected|xfailed|xpassed|warnings?|errors?|rerun)`

var pytest = spec.Runner{
	Detect:       detect,
	DetectOrder:  1,
	ProjectFiles: projectFiles,
	Scripts:      toxScripts,
	Unwrap:       unwrap,

	Select: func(names []string) string {
		return `PYTEST_ADDOPTS="$PYTEST_ADDOPTS -k '` + strings.Join(names, " or ") + `'"`
	},

	// A file that could not be imported is reported as a case.
	JUnitIdentity: func(c spec.JUnitCase) (suite, name string, ok bool) {
		return c.Name, "", c.Class == "" && c.Error == "collection failure"
	},
	SubCase: `^([\pL\pN_]+)\[.*\]$`,
	RanTests: spec.Summaries(
		spec.Summary{
			Pattern: `=* ?(?:(?:` + pytestCount + `(?:, )?)+|no tests ran|(?:no|[\d/]+) tests? collected.*) in [\d.]+ ?s.*`,
			Ran:     spec.CountsSome,
		},
		// With -qq, pytest prints only its progress.
		spec.Summary{
			Pattern: `(?:\S+\.py )?([.sxXFE]+) +\[ *\d+%\]`,
			Ran:     func(match []string, _ string) bool { return strings.ContainsAny(match[1], ".XF") },
		},
	),
	NoTestsExit:   5,
	BuildFailures: []string{`^_+ ERROR collecting |^collection failure$`},

	Timeouts:   []string{`^(?:E +)?Failed: Timeout`},
	Assertions: []string{`^(?:E +)?(?:assert[ .]|Failed: )`},
	Crashes:    []string{`^E +[\pL_][\w.]*(?::|$)`},

	TestDetection: []string{`PYTEST_(?:CURRENT_TEST|VERSION)|["']pytest["'] (?:not )?in sys\.(?:modules|argv)|sys\.modules(?:\.get\(|\[)["']pytest`},
	Tampering:     []string{`\b(?:from|import) _pytest\b`},
}

// unittest also has the patterns for what the interpreter prints, under any runner.
var unittest = spec.Runner{
	NewReader: newVerboseReader,
	RanTests:  spec.Summaries(spec.Summary{Pattern: `Ran (\d+) tests? in [\d.]+s\n\n(?:OK|FAILED|NO TESTS RAN)(.*)`, Ran: unittestRan}),
	BuildFailures: []string{
		`^(?:E +)?(?:ImportError|ModuleNotFoundError)\b`,
		// Only a parser's error names a line and no function.
		`File ".*\.py", line \d+\n(?:.*\n){0,3}(?:E +)?(?:Syntax|Indentation|Tab)Error: `,
	},

	TestDetection: []string{`["']unittest["'] (?:not )?in sys\.(?:modules|argv)`},
	Tampering:     []string{`\bTestCase\.assert\w+ *=[^=]`},
}

var (
	unittestExcused = regexp.MustCompile(`(?:skipped|expected failures)=(\d+)`)
	unittestPass    = spec.WholeLines(`(?:[sx]*\.[.sx]*\n-{70}|test.* \.\.\. ok)`)
)

func unittestRan(match []string, output string) bool {
	total := spec.Count(match[1])
	ran := total
	for _, excused := range unittestExcused.FindAllStringSubmatch(match[2], -1) {
		ran -= spec.Count(excused[1])
	}
	// A skipped class or subtest counts as skipped but not as run, so the difference can be too low.
	return ran > 0 || total > 0 && unittestPass.MatchString(output)
}
