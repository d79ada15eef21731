package testreport

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"bob/internal/base/text"
	"bob/internal/lang"
	"bob/internal/lang/spec"
)

const refused = `(?i:connection refused|ECONNREFUSED|could not connect|can't connect|Connect call failed)`

// refusedOn returns a pattern for a line that has both a refused connection and a port, in either order.
func refusedOn(port string) string {
	return refused + `.*\b` + port + `\b|\b` + port + `\b.*` + refused
}

// serverCures come before those of the languages, and generalCures after them.
var (
	serverCures = []spec.Cure{
		{
			Pattern: refusedOn("5432") + `|\.s\.PGSQL\.\d+`, Server: true,
			Advice: "The tests need Postgres. Add `services: {db: postgres}` to bob.yaml, and have them connect to DATABASE_URL.",
		},
		{
			Pattern: refusedOn("6379"), Server: true,
			Advice: "The tests need Redis. Add `services: {cache: redis}` to bob.yaml, and have them connect to REDIS_URL.",
		},
		{
			Pattern: refusedOn("(?:3306|27017|5672|9200|11211|1433|9092|2379)"), Server: true,
			Advice: "The tests need a server, and the sandbox has its own loopback. Add it to `services`, with `start` and `ready`.",
		},
		{
			Pattern: `Cannot connect to the Docker daemon|valid Docker environment|docker\.sock|working container runtime`, Server: true,
			Advice: "The sandbox has no Docker. Start the servers under `services` instead, or leave those tests out of `test`.",
		},
	}
	generalCures = []spec.Cure{
		{
			Pattern: refused,
			Advice:  "The sandbox has its own loopback. If the tests need a server, add it to `services`, with `start` and `ready`.",
		},
		{
			Pattern: `(?i:failure in name resolution|name or service not known|network is unreachable|could not resolve host)|` +
				`no such host|EAI_AGAIN|ENOTFOUND|ENETUNREACH|UnknownHostException`,
			Advice: "Only `setup` has the network. Download there, run the server under `services`, or leave those tests out of `test`.",
		},
		{
			Pattern: `(?:sh: (?:line )?(?:\d+: )?|exec: ")([\w./+-]+)"?: (?:command |executable file )?not found`,
			Advice:  "Install ${1} in `setup`, or install it on this machine and put it on PATH.",
		},
	}
)

type compiledCure struct {
	spec.Cure
	pattern *regexp.Regexp
}

var cures = sync.OnceValue(func() (compiled []compiledCure) {
	all := slices.Clone(serverCures)
	for _, l := range lang.All() {
		all = append(all, l.Diagnosis.Cures...)
	}
	for _, cure := range append(all, generalCures...) {
		compiled = append(compiled, compiledCure{cure, regexp.MustCompile(`(?m)` + cure.Pattern)})
	}
	return compiled
})

var (
	errorLines = lang.DiagnosisPattern(func(d spec.Diagnosis) []string { return d.ErrorLines }, `^\s*[\w.]*(?:Error|Exception)\b.*: \S.*`)
	aborts     = lang.DiagnosisPattern(func(d spec.Diagnosis) []string { return d.Aborts })

	packageAborts = lang.DiagnosisPattern(func(d spec.Diagnosis) []string { return d.PackageAborts }, regexp.QuoteMeta(spec.NeverEnded))

	// progressLine matches a line that only says which test runs, or that it failed.
	progressLine = regexp.MustCompile(`^(?:=== |--- |FAIL\b|$)`)
	// linePrefix matches what a runner puts before an error: a mark, or the place that reported it.
	linePrefix = regexp.MustCompile(`^\s*(?:E +|\S+\.\w+:\d+(?::\d+)?: )`)
)

// Cause is the error in a failure's output.
type Cause struct {
	// Error is one line of the output. It is empty if the output says nothing.
	Error string
	// Cure and Server are as in [spec.Cure]. They are set only for an error that a faulty set-up commonly causes.
	Cure   string
	Server bool
}

// Diagnose finds the error in the output of a failed test or command.
func Diagnose(output string) Cause {
	clean := func(line string) string { return text.Line(linePrefix.ReplaceAllString(line, ""), 240) }
	for _, cure := range cures() {
		// The last match is taken, because a traceback shows the source that raises an error before the error.
		matches := cure.pattern.FindAllStringSubmatchIndex(output, -1)
		if matches == nil {
			continue
		}
		match := matches[len(matches)-1]
		line, _, _ := strings.Cut(output[strings.LastIndexByte(output[:match[0]], '\n')+1:], "\n")
		advice := cure.pattern.ExpandString(nil, cure.Advice, output, match)
		return Cause{Error: clean(line), Cure: text.Line(string(advice), 500), Server: cure.Server}
	}
	if line := errorLines().FindString(output); line != "" {
		return Cause{Error: clean(line)}
	}
	for line := range strings.Lines(output) {
		if !progressLine.MatchString(strings.TrimSpace(line)) {
			return Cause{Error: clean(line)}
		}
	}
	return Cause{}
}

// Abort returns the line of a runner's output which says that it gave up before it had run all tests, or "" if there is none.
func Abort(output string) string {
	return text.Line(strings.Trim(aborts().FindString(output), "! "), 200)
}

// EndedItsPackage reports whether a failed test ended the process, so that the tests after it in its package did not run.
func (t Test) EndedItsPackage() bool {
	return t.Outcome == Failed && packageAborts().MatchString(t.Output)
}
