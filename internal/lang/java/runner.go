package java

import "bob/internal/lang/spec"

// maven also has the patterns for what the compiler prints.
var maven = spec.Runner{
	Detect:       detect,
	ProjectFiles: []string{"pom.xml"},

	RanTests: spec.Summaries(
		spec.Summary{Pattern: `(?:\[\w+\] )?Tests run: (\d+), Failures: \d+, Errors: \d+, Skipped: (\d+).*`, Ran: spec.NotAllSkipped},
		// If a filter matched no test, Maven prints nothing after Surefire's heading.
		spec.Summary{Pattern: `\[INFO\] (?:No tests to run\.|Tests are skipped\.|--- (?:maven-)?surefire(?:-plugin)?:\S+:test .*)`},
	),
	BuildFailures: []string{`^\[ERROR\] COMPILATION ERROR|^\[ERROR\] .*\.java:\[\d+,\d+\] |^\S+\.java:\d+: error: `},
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

func detect(p spec.Project) (spec.Commands, bool) {
	mvn := "mvn -B"
	if p.Has("mvnw") {
		mvn = "sh mvnw -B"
	}
	return spec.Commands{
		Name: "Maven",
		Setup: []string{
			"# Surefire fetches its runner only when it starts, so start it, on no test. A broken build is for `test` to report.",
			mvn + " -q --fail-never test '-Dtest=*#bobRunsNoTest' -Dsurefire.failIfNoSpecifiedTests=false -DfailIfNoTests=false",
		},
		// A failing test must not keep later modules from running theirs.
		Test:         mvn + " -o test -Dmaven.test.failure.ignore=true",
		Report:       "**/target/surefire-reports/TEST-*.xml",
		ExamplePaths: `"src/**"`,
		ExampleCheck: mvn + " -o test -Dtest=DurationTest",
	}, p.Has("pom.xml")
}
