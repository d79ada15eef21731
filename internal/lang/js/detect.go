package js

import (
	"cmp"
	"strings"

	"bob/internal/lang/spec"
)

// detect turns the scripts of a package.json into commands. It expands the scripts into steps (expand.go), gives each step a
// role (programs.go), and builds the test command (suite.go) and the checks (checks.go) from them.
func detect(p spec.Project) (spec.Commands, bool) {
	if !p.Has("package.json") {
		return spec.Commands{}, false
	}
	w := readWorkspace(p)
	s := sortSteps(w.testSteps())
	c := spec.Commands{
		Name:         cmp.Or(strings.Join(s.runnerNames(), " and "), "Node"),
		Setup:        w.manager.setup,
		ExamplePaths: `"src/**", "test/**"`,
		ExampleCheck: w.exampleCheck(s),
		IsSeparate:   func(dir string) bool { return w.isSeparate(dir, len(s.steps) > 0) },
	}
	c.Test, c.Report = w.testCommand(append(w.missingBuild(s.steps), s.steps...))
	c.Checks, c.Format, c.Tools = w.checks(s.checks)

	var notes []string
	if c.Test != "" && c.Report == "" {
		notes = append(notes, "The test script runs none of Jest, Vitest, Mocha and node:test, so only its exit code counts. "+
			"Have it write JUnit XML, and name that in test_report.")
	}
	if len(s.needBrowser) > 0 {
		notes = append(notes, "The tests that "+s.needBrowser[0].program()+" runs are left out, because they need a browser. "+
			"If they work without the network, add them to test or checks.")
	}
	c.Note = strings.Join(notes, "\n")
	return c, c.Test != "" || c.Note != "" || len(c.Checks) > 0
}

// exampleCheck returns a command that runs the tests of the starter board's example.
func (w *workspace) exampleCheck(s suite) string {
	for _, next := range s.steps {
		switch next.runner() {
		case vitestRunner:
			return w.manager.exec + " vitest run duration"
		case jestRunner:
			return w.manager.exec + " jest duration"
		case mochaRunner:
			return w.manager.exec + " mocha --grep duration"
		case nodeRunner:
			return "node --test test/duration.test.js"
		}
	}
	return w.manager.run("test", "duration")
}
