package js

import (
	"fmt"
	"path"
	"slices"
	"strings"
)

// testScripts are the usual names of the script that runs the tests, the likeliest first.
var testScripts = []string{"test", "test:unit", "test-unit", "unit", "test:ci", "test-ci", "tests", "spec", "vitest", "jest", "mocha"}

func hasRole(steps []step, roles ...role) bool {
	return slices.ContainsFunc(flatten(steps), func(s step) bool { return slices.Contains(roles, s.role()) })
}

// testSteps returns the steps that test the project, with the builds and the checks among them.
func (w *workspace) testSteps() []step {
	var steps []step
	for _, script := range testScripts {
		found := w.steps(w.top, script)
		if script == "test" || hasRole(found, roleTests) {
			steps = append(steps, found...)
		}
		if hasRole(steps, roleTests, roleUnknown) {
			break
		}
	}
	handsOver := slices.ContainsFunc(steps, func(s step) bool { return s.fanOut != nil && s.role() == roleUnknown })
	if hasRole(steps, roleTests) || handsOver {
		return steps
	}
	inMembers := step{pkg: w.top, dir: ".", fanOut: w.fanOut(call{script: "test"}, nil)}
	if hasRole(inMembers.fanOut.steps, roleTests, roleUnknown) {
		return append(steps, inMembers)
	}
	// A script that starts the runner in a way of its own may also configure it, so the runner needs settings to do without it.
	for _, r := range testRunners {
		if w.top.dependsOn(r.dependency) && (r.isConfigured(w.top) || !hasRole(steps, roleUnknown)) {
			return append(steps, step{pkg: w.top, dir: ".", words: []string{r.dependency}})
		}
	}
	return steps
}

// suite is the steps of the test script, sorted by where they go.
type suite struct {
	// steps make up the test command.
	steps []step
	// checks become checks, and needBrowser is left out.
	checks, needBrowser []step
}

// sortSteps decides which steps of the test script belong in the test command.
func sortSteps(steps []step) (s suite) {
	perTest := hasRole(steps, roleTests)
	for _, outer := range steps {
		inner := []step{outer}
		if outer.fanOut != nil && (outer.role() == roleUnknown || hasRole(outer.fanOut.steps, roleTests)) {
			inner = outer.fanOut.steps
		}
		for _, next := range inner {
			switch role := next.role(); {
			case role == roleNone:
			case role == roleBrowserTests:
				s.needBrowser = append(s.needBrowser, next)
			case role == roleCheck || role == roleRewrite:
				s.checks = append(s.checks, next)
			case role == roleUnknown && perTest && isOtherSuite(next, flatten(steps)):
				// Its exit code could not be told from that of a test which failed at the base.
				s.checks = append(s.checks, next)
			default:
				s.steps = append(s.steps, next)
			}
		}
	}
	if !hasRole(s.steps, roleTests, roleUnknown) {
		s.steps = nil
	}
	return s
}

// isOtherSuite reports whether an unknown step seems to run tests of its own, and not to serve a known runner.
func isOtherSuite(s step, all []step) bool {
	readsCoverage := slices.Contains(wrappers, s.program()) && hasFlag(s.args(), "report", "check-coverage", "merge")
	if readsCoverage {
		return false
	}
	servesRunner := slices.ContainsFunc(all, func(other step) bool {
		return other.pkg == s.pkg && other.role() == roleTests && other.script() != "" &&
			(slices.Contains(other.scripts, s.script()) || slices.Contains(other.scripts, strings.TrimPrefix(s.script(), "pre")))
	})
	return !servesRunner && strings.Contains(s.script(), "test") && !strings.HasPrefix(s.script(), "post")
}

// runnerNames returns the names of the suite's runners.
func (s suite) runnerNames() (names []string) {
	for _, next := range s.steps {
		if r := next.runner(); r != nil && !slices.Contains(names, r.name) {
			names = append(names, r.name)
		}
	}
	return names
}

// testCommand returns the command that runs the steps, and the glob of the reports that it writes.
func (w *workspace) testCommand(steps []step) (command, report string) {
	last := len(steps) - 1
	if at := slices.IndexFunc(steps, func(s step) bool { return s.role() == roleTests }); at >= 0 {
		if command, report, ok := w.inEveryMember(steps[at:]); ok {
			return strings.Join(append(w.commands(steps[:at]), command), " && "), report
		}
	}
	runs := len(slices.DeleteFunc(slices.Clone(steps), func(s step) bool { return s.role() != roleTests }))
	var lines, reports []string
	for _, s := range steps {
		line := ""
		switch {
		case s.role() == roleTests:
			line, report = w.runWithReport(s, runs > 1, len(reports)+1)
			reports = append(reports, report)
			line += " || status=1"
		case len(reports) > 0:
			// A failed test gives 1, which must not hide the failure of this step.
			line = w.commands([]step{s})[0] + " || exit 2"
		default:
			line = w.commands([]step{s})[0] + " || exit 1"
		}
		lines = append(lines, line)
	}
	switch {
	case runs == 0:
		return strings.Join(w.commands(steps), " && "), ""
	case runs == 1 && steps[last].role() == roleTests:
		return strings.Join(append(w.commands(steps[:last]), strings.TrimSuffix(lines[last], " || status=1")), " && "), report
	case runs > 1:
		report = "{" + strings.Join(reports, ",") + "}"
	}
	// A failing test must not keep the later runners from running theirs.
	return "status=0\n" + strings.Join(lines, "\n") + "\nexit $status", report
}

var globSyntax = strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, "]", `\]`, "{", `\{`, "}", `\}`, ",", `\,`)

// runWithReport returns the command for a step of [roleTests], and the path of its report.
func (w *workspace) runWithReport(s step, isOneOfSeveral bool, number int) (command, report string) {
	r := s.runner()
	name := r.report
	if isOneOfSeveral {
		name = fmt.Sprintf("%s-%d%s", strings.TrimSuffix(name, path.Ext(name)), number, path.Ext(name))
	}
	destination, folder := name, s.dir
	if r == vitestRunner {
		// Vitest takes a relative path from its root, which its settings may put anywhere.
		destination = `"$PWD/` + name + `"`
	}
	// What follows the runner could hide its exit code.
	s.isScript = s.isScript && len(s.tail) == 0
	s.tail = nil
	s, flags := r.adapt(s, destination)
	// A run on fewer test files may leave this step with none.
	if isOneOfSeveral && r.allowEmpty != "" && !hasFlag(s.args(), r.allowEmpty) {
		flags = append(flags, r.allowEmpty)
	}
	return w.command(s, flags...), globSyntax.Replace(path.Join(folder, name))
}

// inEveryMember returns one command for steps that are the same script of every member, and that take the same flags.
// That command also covers a member that is added later.
func (w *workspace) inEveryMember(steps []step) (command, report string, ok bool) {
	first := steps[0]
	r := first.runner()
	if w.manager.everyMember == "" || len(steps) != len(w.membersWith(first.script())) {
		return "", "", false
	}
	var common []string
	for i, s := range steps {
		if s.runner() != r || s.pkg == w.top || s.script() != first.script() || len(s.tail) > 0 {
			return "", "", false
		}
		s, flags := r.adapt(s, r.report)
		flags = slices.Concat(s.scriptArgs, flags)
		if !s.isScript || i > 0 && !slices.Equal(flags, common) {
			return "", "", false
		}
		common = flags
	}
	return inMembers(w.manager.everyMember, first.script(), common...), "**/" + r.report, true
}

// commands returns the command of each step.
func (w *workspace) commands(steps []step) (commands []string) {
	for _, s := range steps {
		switch {
		case s.fanOut == nil || s.isScript || len(s.words) > 0:
			commands = append(commands, w.command(s))
		case s.fanOut.toAll && w.manager.everyMember != "" && s.role() == roleCheck:
			commands = append(commands, inMembers(w.manager.everyMember, s.fanOut.script))
		case s.fanOut.toAll && w.manager.inOrder != "" && (w.manager.inOrder != npmEveryMember || w.isListedInOrder()):
			commands = append(commands, inMembers(w.manager.inOrder, s.fanOut.script))
		default:
			commands = append(commands, w.inDependencyOrder(s.fanOut))
		}
	}
	return commands
}
