package js

import (
	"slices"

	"bob/internal/lang/spec"
)

// tools are the checkers that CI or a hook may run without a script, by the package that has each.
var tools = []struct {
	dependency string
	spec.Tool
}{
	{"eslint", spec.Tool{Name: "eslint", Command: "eslint", Hooks: []string{"eslint"}, HookArgs: ".", FixFlags: []string{"--fix"}}},
	{"typescript", spec.Tool{Name: "tsc", Command: "tsc --noEmit"}},
	{"oxlint", spec.Tool{Name: "oxlint", Command: "oxlint", FixFlags: []string{"--fix"}}},
	{"@biomejs/biome", spec.Tool{Name: "biome", Command: "biome ci"}},
	{"@biomejs/biome", spec.Tool{Name: "biome", Command: "biome check", Hooks: []string{"biome-check"}, FixFlags: checkers["biome"].write}},
	{"prettier", spec.Tool{Name: "prettier", Command: "prettier", Hooks: []string{"prettier"}, HookArgs: ".", Formatter: &spec.Formatter{
		Write: "--write", Check: "--check", ModeFlags: slices.Concat(checkers["prettier"].write, checkers["prettier"].check),
	}}},
}

func (l *checkList) unusedTools() (unused []spec.Tool) {
	for _, t := range tools {
		if l.w.top.dependsOn(t.dependency) && !l.covered[[2]string{".", t.Name}] {
			t.Run = l.w.manager.exec + " " + t.Command
			unused = append(unused, t.Tool)
		}
	}
	return unused
}

// unwrap strips the launchers of the package managers from a command of CI or of a Makefile.
func unwrap(s spec.Step) (spec.Step, bool) {
	args := s.Args
	switch {
	case len(args) == 0:
		return s, false
	case programName(args[0]) != unquote(args[0]):
		s.Args = append([]string{programName(args[0])}, args[1:]...)
		return s, true
	case args[0] == "npx" || args[0] == "bunx":
		args = args[1:]
	case len(args) > 2 && isManager(args[0]) && args[1] == "exec":
		args = args[2:]
	case len(args) > 1 && isManager(args[0]) && args[0] != "npm" && isKnownProgram(args[1]):
		args = args[1:]
	default:
		return s, false
	}
	at := slices.IndexFunc(args, func(word string) bool { return !isFlag(word) })
	if at >= 0 {
		s.Args = args[at:]
	}
	return s, at >= 0
}
