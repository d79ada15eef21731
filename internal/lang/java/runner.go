package java

import "bob/internal/lang/spec"

// maven also has the patterns for what the compiler prints.
var maven = spec.Runner{
	Detect:       detectMaven,
	ProjectFiles: []string{"pom.xml"},

	RanTests: spec.Summaries(
		spec.Summary{Pattern: `(?:\[\w+\] )?Tests run: (\d+), Failures: \d+, Errors: \d+, Skipped: (\d+).*`, Ran: spec.NotAllSkipped},
		// If a filter matched no test, Maven prints nothing after Surefire's heading.
		spec.Summary{Pattern: `\[INFO\] (?:No tests to run\.|Tests are skipped\.|--- (?:maven-)?surefire(?:-plugin)?:\S+:test .*)`},
	),
	BuildFailures: []string{`^\[ERROR\] COMPILATION ERROR|^\[ERROR\] .*\.java:\[\d+,\d+\] |^\S+\.java:\d+: error: `},
}

var gradle = spec.Runner{
	Detect:       detectGradle,
	ProjectFiles: gradleFiles,

	// Gradle counts tests only if one fails. Its test task fails if a filter matches none.
	RanTests: spec.Summaries(spec.Summary{
		Pattern: `> Task \S*:test( [A-Z-]+)?`,
		Ran:     func(match []string, _ string) bool { return match[1] != " NO-SOURCE" && match[1] != " SKIPPED" },
	}),
	BuildFailures: []string{`^Execution failed for task '\S*:compile\w*'|^e: \S+\.kts?:`},
}

// parameterTypes matches what follows the name of a method that has parameters, as in "(int, String[])".
const parameterTypes = `(?:\([\w, .\[\]]*\)|\{[\w, .\[\]]*\})`

var junit = spec.Runner{
	SubCase:  `^([\pL\pN_]+)(?:\([^)]*\)|\{[^}]*\})?\[.*\]$`,
	TestName: `^([\pL\pN_]+)` + parameterTypes + `$`,

	Timeouts: []string{`^(?:java\.util\.concurrent\.Timeout|org\.junit\.runners\.model\.TestTimedOut)Exception: .*timed out after`},
	Assertions: []string{
		`\b(?:AssertionFailedError|ComparisonFailure|\w*MultipleFailuresError)\b`,
		`^org\.mockito\.exceptions\.verification\.`,
	},
}
