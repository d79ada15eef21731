package rust

import (
	"regexp"
	"strings"

	"bob/internal/lang/spec"
)

var cargoTest = spec.Runner{
	Detect:       detect,
	ProjectFiles: []string{"Cargo.toml"},

	NewReader: func() spec.OutputReader { return &libtest{bytesLeft: spec.MaxReportBytes} },
	TestName:  `^(?:\w+::)+(\w+)$`,
	// Each test binary prints its own summary.
	RanTests:      spec.Summaries(spec.Summary{Pattern: `test result: \w+\. \d+ passed;.*`, Ran: spec.CountsSome}),
	BuildFailures: []string{`^error: could not compile|^Couldn't compile the test`},
	DidNotBuild:   didNotBuild,

	Assertions: []string{`^assertion .*failed`},
	Crashes: []string{
		`^attempt to .*(?:overflow|zero)$|^index out of bounds|^capacity overflow|has overflowed its stack$`,
		`^(?:range \w+|slice|(?:start |end )?byte) index .*(?:out of|but ends at|not a char boundary)`,
	},

	TestDetection: []string{`cfg!\((?:not\()?test\)|#\[cfg\(not\(test\)\)\]|#\[cfg\(test\)\]\s*(?:(?:return|if|let|match)\b|\{)`},
	Tampering:     []string{`macro_rules! *(?:debug_)?assert(?:_eq|_ne)?\b|(?i:print).*test result: ok`},
}

var nextest = spec.Runner{
	RanTests: spec.Summaries(spec.Summary{Pattern: ` *Summary \[.*\] [\d/]+ tests? run: .*`, Ran: spec.CountsSome}),
}

var compilerError = regexp.MustCompile(`(?m)^error\[E\d+\]|^error: aborting due to`)

// didNotBuild ignores the compiler's errors if tests ran, because they are then those of a compile_fail doctest.
func didNotBuild(output string) bool {
	return compilerError.MatchString(output) && !strings.Contains(output, "\ntest result: ")
}
