package js

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"bob/internal/config/project"
	"bob/internal/lang/spec"
)

// mainCheckScripts are the scripts that count in full. Of any other that is named like a check, such as lint:ci, only the steps
// count whose program no check runs yet, because most are variants of these.
var mainCheckScripts = []string{
	"lint", "typecheck", "type-check", "check-types", "check:types", "test:types", "types", "format:check", "check", "size",
}

// checkList gathers the checks of a workspace, and the steps that rewrite files.
type checkList struct {
	w        *workspace
	checks   []project.Check
	rewrites []step
	// covered has the folder and the program of each step that a check runs.
	covered map[[2]string]bool
}

// checks returns the project's checks, its format command, and the installed tools that no check runs.
// fromSuite are the steps of the test script that are no part of the suite.
func (w *workspace) checks(fromSuite []step) (checks []project.Check, format string, unused []spec.Tool) {
	l := checkList{w: w, covered: map[[2]string]bool{}}
	for _, s := range fromSuite {
		l.add(s)
	}
	for _, script := range mainCheckScripts {
		l.addScript(script, true)
	}
	for _, script := range scriptsInOrder(w.top) {
		isHook := w.top.Scripts[strings.TrimPrefix(strings.TrimPrefix(script, "pre"), "post")] != "" && hookName.MatchString(script)
		if (checkName.MatchString(script) || isFormatName(script)) && !buildName.MatchString(script) && !isHook {
			l.addScript(script, false)
		}
	}
	// A linter that the scripts run only with --fix still judges the code.
	for _, s := range l.rewrites {
		tool, known := checkers[s.program()]
		if known && s.program() != "prettier" && s.program() != "dprint" && !l.covers(s) {
			l.add(s.withArgs(withoutFlags(s.args(), tool.write...)))
		}
	}
	return l.checks, l.format(), l.unusedTools()
}

var (
	hookName = regexp.MustCompile(`^(?:pre|post)`)
	// checkPrefix matches the names that make a check even of an unknown program, which "db:types" does not.
	checkPrefix = regexp.MustCompile(`^(?:\w*lint|check|test|typecheck|format|fmt)\b`)
)

// addScript adds the checks among the steps of a script of the top package, or else of the members.
func (l *checkList) addScript(script string, inFull bool) {
	w := l.w
	steps := w.steps(w.top, script)
	if len(steps) == 0 && len(w.membersWith(script)) > 0 {
		steps = []step{{pkg: w.top, dir: ".", fanOut: w.fanOut(call{script: script}, nil)}}
	}
	for _, s := range steps {
		_, isChecker := checkers[s.program()]
		isFurther := !l.covers(s) && !notCheckName.MatchString(script) && (isChecker || checkPrefix.MatchString(script))
		if role := s.role(); role == roleRewrite || role == roleCheck && (inFull || isFurther) {
			l.add(s)
		}
	}
}

func (l *checkList) covers(s step) bool {
	return !slices.ContainsFunc(flatten([]step{s}), func(s step) bool { return !l.covered[coverKey(s)] })
}

func coverKey(s step) [2]string {
	if _, known := checkers[s.program()]; known {
		return [2]string{s.dir, s.program()}
	}
	return [2]string{s.dir, s.script() + " " + strings.Join(s.words, " ")}
}

// add makes a check of a step, unless it rewrites files or does not end.
func (l *checkList) add(s step) {
	if s.fanOut != nil && (len(s.fanOut.steps) == 0 || hasRole(s.fanOut.steps, roleRewrite, roleTests)) {
		for _, inner := range s.fanOut.steps {
			if inner.role() == roleRewrite || inner.role() == roleCheck {
				l.add(inner)
			}
		}
		return
	}
	if s.role() == roleRewrite || len(s.words) == 0 && s.fanOut == nil && rewritingFlag.MatchString(s.pkg.Scripts[s.script()]) {
		l.rewrites = append(l.rewrites, s)
		return
	}
	if hasFlag(s.args(), "--watch") || s.program() == "tsc" && hasFlag(s.args(), "-w") {
		return
	}
	for _, inner := range flatten([]step{s}) {
		l.covered[coverKey(inner)] = true
	}
	run := strings.Join(l.w.commands(append(l.w.buildFor(s), s)), " && ")
	if !slices.ContainsFunc(l.checks, func(c project.Check) bool { return c.Run == run }) {
		l.checks = append(l.checks, project.Check{Name: l.nameFor(s), Run: run})
	}
}

var rewritingFlag = regexp.MustCompile(` --(?:fix|write)\b`)

// buildFor returns the build whose output a check reads, if any: that of its package, or the types of other members.
func (w *workspace) buildFor(s step) []step {
	inner := flatten([]step{s})
	readsBuild := func(s step) bool { return checkers[s.program()].readsBuild && w.hasBuiltEntry(s.pkg) }
	switch {
	case slices.ContainsFunc(inner, readsBuild) || s.role() == roleUnknown && w.testsImportOutput(s.pkg):
		return w.build(s.pkg)
	case slices.ContainsFunc(inner, func(s step) bool { return strings.HasSuffix(s.program(), "tsc") }):
		return w.buildImported()
	}
	return nil
}

var notInName = regexp.MustCompile(`[^\w.:-]+`)

const maxNameBytes = 56

// nameFor names a check after its script, or after its program if it is one of several in the script.
func (l *checkList) nameFor(s step) string {
	_, known := checkers[s.program()]
	name := s.script()
	switch {
	case s.fanOut != nil:
		name = s.fanOut.script
	case known && (!s.isScript || strings.HasSuffix(name, "test")):
		name = s.program()
	}
	if s.pkg != l.w.top {
		name = path.Base(s.pkg.dir) + ":" + name
	}
	name = strings.TrimLeft(notInName.ReplaceAllString(name, "-"), ".:-")
	name = cmp.Or(name[:min(len(name), maxNameBytes)], "check")
	unique := name
	for n := 2; slices.ContainsFunc(l.checks, func(c project.Check) bool { return c.Name == unique }); n++ {
		unique = fmt.Sprintf("%s-%d", name, n)
	}
	return unique
}

// format returns the command of the project's formatter, or "". That is its script for formatting, or else any step that runs a
// formatter, or else Prettier if the project has settings for it.
func (l *checkList) format() string {
	w := l.w
	for _, script := range []string{"format", "fmt"} {
		steps := w.steps(w.top, script)
		if hasRole(steps, roleRewrite) && !hasRole(steps, roleCheck, roleTests, roleBuild, roleUnknown) {
			return w.manager.run(script)
		}
	}
	formatters := slices.DeleteFunc(slices.Clone(l.rewrites), func(s step) bool {
		return !checkers[s.program()].isFormatter || s.starts("biome lint") || slices.ContainsFunc(s.scripts, hookScript.MatchString)
	})
	// Each folder is formatted by the first step for it.
	var commands, folders []string
	for _, s := range append(formatters, l.formatChecksAsWrites()...) {
		if !slices.Contains(folders, s.dir) && !slices.Contains(folders, ".") {
			folders = append(folders, s.dir)
			commands = append(commands, w.command(s))
		}
	}
	hasSettings := w.top.Prettier != nil || w.top.files.HasMatch(".prettierrc*", "prettier.config.*")
	if len(commands) == 0 && hasSettings && w.top.dependsOn("prettier") {
		return w.manager.exec + " prettier --write ."
	}
	return strings.Join(commands, " && ")
}

var hookScript = namePattern(`watch|staged|commit`)

// formatChecksAsWrites returns the steps of the top package that check the format, changed to mend it.
func (l *checkList) formatChecksAsWrites() (steps []step) {
	for _, script := range scriptsInOrder(l.w.top) {
		for _, s := range flatten(l.w.steps(l.w.top, script)) {
			tool := checkers[s.program()]
			switch {
			case !tool.isFormatter || s.role() != roleCheck || len(s.tail) > 0 || s.starts("biome lint"):
			case s.program() == "biome":
				steps = append(steps, s.withArgs([]string{"format", "--write", "."}))
			default:
				steps = append(steps, s.withArgs(append([]string{tool.write[0]}, withoutFlags(s.args(), tool.check...)...)))
			}
		}
	}
	return steps
}
