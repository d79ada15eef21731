package golang

import (
	"path"
	"strings"

	"bob/internal/lang/spec"
)

var goTest = spec.Runner{
	Detect:       detect,
	ProjectFiles: []string{"go.mod", "go.work"},
	Unwrap:       unwrap,

	Select:   func(names []string) string { return `GOFLAGS="$GOFLAGS "'-run=^(` + strings.Join(names, "|") + `)$'` },
	Uncached: `GOFLAGS="$GOFLAGS -count=1"`,
	SuiteFiles: &spec.SuiteFiles{
		Is:       func(name string) bool { return strings.HasSuffix(name, "_test.go") },
		Contains: func(_, name, suite string) bool { return strings.HasSuffix(suite, "/"+path.Dir(name)) },
	},

	NewReader: func() spec.OutputReader { return newEventReader() },
	SubCase:   `^((?:Test|Fuzz|Benchmark)[\pL\pN_]*)/`,
	RanTests:  ranTests,
	BuildFailures: []string{
		`^FAIL\s+\S+ \[(?:build|setup) failed\]|"Action":"build-fail"`,
		// The compiler gives a column, and what a test logs has none.
		`^(?:vet: )?\S+\.go:\d+:\d+: `,
	},
	MissingDependency: `disabled by GOPROXY=off|missing go\.sum entry`,
	Download:          "go mod download",

	Timeouts: []string{`^panic: test timed out`},
	// This is what t.Error printed before any panic.
	Assertions: []string{`^\s*\w+\.go:\d+:(?: |$)`},
	Crashes:    []string{`^(?:panic: |fatal error: |created by testing\.)`},

	TestDetection: []string{`\btesting\.Testing\(\)|Lookup\("test\.|os\.Args\[0\], "\.test"|"-test\.\w*"`},
	Tampering:     []string{`(?i:print).*--- PASS: `},
}

var gotestsum = spec.Runner{
	// It reports the failure of a whole package as one of TestMain.
	JUnitIdentity: func(c spec.JUnitCase) (suite, name string, ok bool) {
		return c.Suite, "", c.Class == "" && c.Name == "TestMain"
	},
	RanTests: spec.Summaries(spec.Summary{Pattern: `DONE (\d+) tests?(?:, (\d+) skipped)?.* in [\d.]+s`, Ran: spec.NotAllSkipped}),
}
