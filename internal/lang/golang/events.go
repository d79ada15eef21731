package golang

import (
	"bytes"
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"

	"bob/internal/lang/spec"
)

// event is a line of "go test -json", as described by "go doc test2json" and "go help buildjson".
type event struct {
	Action, Package, Test, Output string
	ImportPath, FailedBuild       string
}

var actions = []string{
	"output", "run", "pass", "fail", "skip", "start", "pause", "cont",
	"bench", "attr", "artifacts", "build-output", "build-fail",
}

func parseEvent(line []byte) (e event, ok bool) {
	// Unmarshal ignores the case of keys, and would take a program's log for events.
	if !bytes.Contains(line, []byte(`"Action"`)) || json.Unmarshal(line, &e) != nil {
		return e, false
	}
	return e, slices.Contains(actions, e.Action) && (e.Package != "" || e.ImportPath != "")
}

// eventReader turns the events of "go test -json" into tests.
type eventReader struct {
	tests []spec.Test
	// packages are those that have not ended.
	packages map[string]*packageRun
	builds   map[string]*build
	sawEvent bool
	// bytesLeft is what remains of spec.MaxReportBytes. Once it is negative, it stays so.
	bytesLeft int
}

// packageRun is a package whose tests are running.
type packageRun struct {
	// running has the output of each test that has not ended.
	running map[string]*spec.Excerpt
	// output is what was printed outside any test, and crashed is set if that shows a panic.
	output     spec.Excerpt
	crashed    bool
	testFailed bool
}

// build is the compilation of a package. It is reported once its failure is part of a result.
type build struct {
	output           spec.Excerpt
	failed, reported bool
}

func newEventReader() *eventReader {
	return &eventReader{packages: map[string]*packageRun{}, builds: map[string]*build{}, bytesLeft: spec.MaxReportBytes}
}

// Before Go 1.24, a package that did not build is reported outside the JSON.
var buildFailedLine = regexp.MustCompile(`^FAIL\s+(\S+) \[(?:build|setup) failed\]`)

// ReadLine consumes the lines that are events.
func (r *eventReader) ReadLine(line []byte) (consumed bool) {
	if e, ok := parseEvent(line); ok {
		r.sawEvent = true
		r.apply(e)
		return true
	}
	if m := buildFailedLine.FindSubmatch(line); m != nil {
		r.apply(event{Action: "output", Package: string(m[1]), Output: string(m[0])})
		r.apply(event{Action: "fail", Package: string(m[1])})
	}
	return false
}

func (r *eventReader) apply(e event) {
	if r.bytesLeft < 0 {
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
		p = &packageRun{running: map[string]*spec.Excerpt{}}
		r.packages[e.Package] = p
		r.bytesLeft -= len(e.Package) + spec.EntryBytes + spec.MaxExcerptBytes
	}
	switch e.Action {
	case "run":
		if p.running[e.Test] != nil {
			r.endTest(e.Package, e.Test, spec.Failed)
		}
		// A benchmark that succeeds has no closing event.
		if e.Test != "" && !strings.HasPrefix(e.Test, "Benchmark") {
			p.running[e.Test] = &spec.Excerpt{}
			r.bytesLeft -= len(e.Test) + spec.MaxExcerptBytes
		}
	case "output":
		p.addOutput(e.Test, e.Output)
	case "pass", "fail", "skip":
		if e.Test != "" {
			r.endTest(e.Package, e.Test, spec.Outcome(e.Action))
			return
		}
		if b := r.builds[e.FailedBuild]; b != nil {
			b.reported = true
			p.output.Add(b.output.String())
		}
		r.endPackage(e.Package, e.Action == "fail")
	}
}

func (r *eventReader) applyBuild(e event) {
	b := r.builds[e.ImportPath]
	if b == nil {
		b = &build{}
		r.builds[e.ImportPath] = b
		r.bytesLeft -= len(e.ImportPath) + spec.EntryBytes + spec.MaxExcerptBytes
	}
	b.output.Add(e.Output)
	b.failed = b.failed || e.Action == "build-fail"
}

func (p *packageRun) addOutput(test, text string) {
	output := p.running[test]
	if output == nil {
		output = &p.output
		p.crashed = p.crashed || strings.HasPrefix(text, "panic: ") || strings.HasPrefix(text, "fatal error: ")
	}
	// The lines for RUN, PAUSE, CONT and NAME say nothing.
	if !strings.HasPrefix(text, "=== ") {
		output.Add(text)
	}
}

func (r *eventReader) endTest(suite, name string, outcome spec.Outcome) {
	p := r.packages[suite]
	t := spec.Test{Suite: suite, Name: name, Outcome: outcome}
	if output := p.running[name]; output != nil {
		if outcome == spec.Failed {
			t.Output = output.String()
		}
		delete(p.running, name)
		if r.bytesLeft >= 0 {
			r.bytesLeft += len(name) + spec.MaxExcerptBytes
		}
	}
	p.testFailed = p.testFailed || outcome == spec.Failed
	if strings.Contains(t.Output, "\npanic: ") {
		r.sharePanic(t)
	}
	r.record(t)
}

// sharePanic gives a parent's output to the subtests that failed with none, because
// go test reports a subtest's panic as the output of the function that it belongs to.
func (r *eventReader) sharePanic(parent spec.Test) {
	for i, t := range slices.Backward(r.tests) {
		if t.Suite != parent.Suite || !strings.HasPrefix(t.Name, parent.Name+"/") {
			return
		}
		if t.Outcome == spec.Failed && !strings.Contains(t.Output, "\n") && r.bytesLeft >= 0 {
			r.tests[i].Output = parent.Output
			r.bytesLeft -= len(parent.Output)
		}
	}
}

func (r *eventReader) endPackage(suite string, failed bool) {
	p := r.packages[suite]
	cutShort := len(p.running) > 0
	for name, output := range p.running {
		output.Add("\n" + spec.NeverEnded + "\n" + p.output.String())
		r.endTest(suite, name, spec.Failed)
	}
	if failed && !cutShort && (p.crashed || !p.testFailed) {
		r.record(spec.Test{Suite: suite, Outcome: spec.Failed, Output: p.output.String()})
	}
	delete(r.packages, suite)
}

// abandon ends a package whose run was killed.
func (r *eventReader) abandon(suite string) {
	p := r.packages[suite]
	p.crashed = true
	p.output.Add("\nThe package's run was cut short.")
	r.endPackage(suite, true)
}

func (r *eventReader) record(t spec.Test) {
	r.tests = append(r.tests, t)
	r.bytesLeft -= len(t.Suite) + len(t.Name) + len(t.Output) + spec.EntryBytes
}

// Finish fails whatever is still running, and returns the tests.
func (r *eventReader) Finish() ([]spec.Test, bool) {
	if !r.sawEvent {
		return nil, false
	}
	full := r.bytesLeft < 0
	for suite := range r.packages {
		r.abandon(suite)
	}
	for _, target := range slices.Sorted(maps.Keys(r.builds)) {
		if b := r.builds[target]; b.failed && !b.reported {
			suite, _, _ := strings.Cut(target, " ") // as in "pkg [pkg.test]"
			r.record(spec.Test{Suite: suite, Outcome: spec.Failed, Output: b.output.String()})
			b.reported = true
		}
	}
	tests := slices.Clone(r.tests)
	if full {
		tests = append(tests, spec.Overflow)
	}
	return tests, true
}
