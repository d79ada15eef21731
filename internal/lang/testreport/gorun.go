package testreport

import (
	"maps"
	"slices"
	"strings"
)

const (
	// maxHeld bounds the bytes kept about one run: about a million tests.
	maxHeld   = 192 << 20
	entrySize = 128
	// overflowSuite fails in a report that had to leave tests out.
	overflowSuite = "(too many tests to record)"
)

var overflow = Test{Suite: overflowSuite, Outcome: Failed, Output: "Run fewer tests with one command."}

// goRun turns Go test events into tests.
type goRun struct {
	tests    []Test
	packages map[string]*goPackage // those that have not ended
	builds   map[string]*goBuild
	room     int // what is left of maxHeld; once negative, it stays so
}

type goPackage struct {
	running   map[string]*excerpt
	output    excerpt // what was printed outside any test
	explained bool    // a named test failed
	crashed   bool    // outside any test
}

type goBuild struct {
	output           excerpt
	failed, reported bool
}

func newGoRun() goRun {
	return goRun{packages: map[string]*goPackage{}, builds: map[string]*goBuild{}, room: maxHeld}
}

func (r *goRun) apply(e goEvent) {
	if r.room < 0 {
		return
	}
	if e.Package == "" {
		r.applyBuild(e)
		return
	}
	if e.Action == "start" && r.packages[e.Package] != nil {
		r.abandon(e.Package)
	}
	p := r.packages[e.Package]
	if p == nil {
		p = &goPackage{running: map[string]*excerpt{}}
		r.packages[e.Package] = p
		r.room -= len(e.Package) + entrySize + excerptSize
	}
	switch e.Action {
	case "run":
		if p.running[e.Test] != nil {
			r.endTest(e.Package, e.Test, Failed)
		}
		// A benchmark that succeeds has no closing event.
		if e.Test != "" && !strings.HasPrefix(e.Test, "Benchmark") {
			p.running[e.Test] = &excerpt{}
			r.room -= len(e.Test) + excerptSize
		}
	case "output":
		p.print(e.Test, e.Output)
	case "pass", "fail", "skip":
		if e.Test != "" {
			r.endTest(e.Package, e.Test, Outcome(e.Action))
			return
		}
		if b := r.builds[e.FailedBuild]; b != nil {
			b.reported = true
			p.output.add(b.output.String())
		}
		r.endPackage(e.Package, e.Action == "fail")
	}
}

func (r *goRun) applyBuild(e goEvent) {
	b := r.builds[e.ImportPath]
	if b == nil {
		b = &goBuild{}
		r.builds[e.ImportPath] = b
		r.room -= len(e.ImportPath) + entrySize + excerptSize
	}
	b.output.add(e.Output)
	b.failed = b.failed || e.Action == "build-fail"
}

func (p *goPackage) print(test, text string) {
	output := p.running[test]
	if output == nil {
		output = &p.output
		p.crashed = p.crashed || strings.HasPrefix(text, "panic: ") || strings.HasPrefix(text, "fatal error: ")
	}
	if !strings.HasPrefix(text, "=== ") { // RUN, PAUSE, CONT and NAME say nothing
		output.add(text)
	}
}

func (r *goRun) endTest(suite, name string, outcome Outcome) {
	p := r.packages[suite]
	t := Test{Suite: suite, Name: name, Outcome: outcome}
	if output := p.running[name]; output != nil {
		if outcome == Failed {
			t.Output = output.String()
		}
		delete(p.running, name)
		if r.room >= 0 {
			r.room += len(name) + excerptSize
		}
	}
	p.explained = p.explained || outcome == Failed
	if strings.Contains(t.Output, "\npanic: ") {
		r.sharePanic(t)
	}
	r.record(t)
}

// sharePanic explains a subtest that failed without a word: go test reports
// its panic as the output of the function that it belongs to.
func (r *goRun) sharePanic(parent Test) {
	for i, t := range slices.Backward(r.tests) {
		if t.Suite != parent.Suite || !strings.HasPrefix(t.Name, parent.Name+"/") {
			return
		}
		if t.Outcome == Failed && !strings.Contains(t.Output, "\n") && r.room >= 0 {
			r.tests[i].Output = parent.Output
			r.room -= len(parent.Output)
		}
	}
}

func (r *goRun) endPackage(suite string, failed bool) {
	p := r.packages[suite]
	cutShort := len(p.running) > 0
	for name, output := range p.running {
		output.add("\n" + neverEnded + "\n" + p.output.String())
		r.endTest(suite, name, Failed)
	}
	if failed && !cutShort && (p.crashed || !p.explained) {
		r.record(Test{Suite: suite, Outcome: Failed, Output: p.output.String()})
	}
	delete(r.packages, suite)
}

// abandon ends a package whose run was killed.
func (r *goRun) abandon(suite string) {
	p := r.packages[suite]
	p.crashed = true
	p.output.add("\nThe package's run was cut short.")
	r.endPackage(suite, true)
}

func (r *goRun) record(t Test) {
	r.tests = append(r.tests, t)
	r.room -= len(t.Suite) + len(t.Name) + len(t.Output) + entrySize
}

func (r *goRun) finish() []Test {
	full := r.room < 0
	for suite := range r.packages {
		r.abandon(suite)
	}
	for _, target := range slices.Sorted(maps.Keys(r.builds)) {
		if b := r.builds[target]; b.failed && !b.reported {
			suite, _, _ := strings.Cut(target, " ") // "pkg [pkg.test]"
			r.record(Test{Suite: suite, Outcome: Failed, Output: b.output.String()})
			b.reported = true
		}
	}
	tests := slices.Clone(r.tests)
	if full {
		tests = append(tests, overflow)
	}
	return tests
}
