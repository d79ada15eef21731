package js

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"bob/internal/base/text"
)

// step is one command of a package's scripts, after the scripts that only call others have been expanded.
type step struct {
	pkg *nodePackage
	// dir is where it runs, from the top of the project.
	dir string
	// prefix has the assignments and wrappers, such as nyc, that come before words, and words[0] is the program.
	prefix, words []string
	// tail is a pipe, a redirection or a || that follows the words.
	tail []string
	// scripts are the names of the scripts that lead to it, the outermost first.
	scripts []string
	// isScript is set if running the last of scripts with scriptArgs runs just this step.
	isScript   bool
	scriptArgs []string
	// fanOut is set if the step runs a script in members of the workspace.
	fanOut *fanOut
}

// fanOut is a script that is run in several members of a workspace.
type fanOut struct {
	script string
	steps  []step
	// toAll is set if no member that has the script is left out.
	toAll bool
}

// script returns the name of the script in which the step is written.
func (s step) script() string {
	if len(s.scripts) == 0 {
		return ""
	}
	return s.scripts[len(s.scripts)-1]
}

func (s step) program() string {
	if len(s.words) == 0 {
		return ""
	}
	return programName(s.words[0])
}

func (s step) args() []string { return s.words[min(1, len(s.words)):] }

// starts reports whether the step's program and first arguments are the words of a command.
func (s step) starts(command string) bool {
	program, rest, _ := strings.Cut(command, " ")
	args := strings.Fields(rest)
	return s.program() == program && len(s.args()) >= len(args) && slices.Equal(s.args()[:len(args)], args)
}

// withArgs returns the step with other arguments. If they differ, no script stands for it any more.
func (s step) withArgs(args []string) step {
	s.isScript = s.isScript && slices.Equal(args, s.args())
	s.words = append([]string{s.words[0]}, args...)
	return s
}

var scriptExtension = regexp.MustCompile(`\.[cm]?js$`)

// programName returns "jest" for jest, and for a path such as node_modules/jest/bin/jest.js.
func programName(word string) string {
	word = unquote(word)
	if strings.Contains(word, "node_modules/") {
		return scriptExtension.ReplaceAllString(path.Base(word), "")
	}
	return word
}

// systemPrograms are found without the help of a package manager.
var systemPrograms = []string{
	"node", "sh", "bash", "env", "make", "rm", "cp", "mv", "mkdir", "npm", "npx", "pnpm", "yarn", "bun", "bunx",
}

// command returns a shell command that runs the step from the top of the project, with further arguments.
// It calls the step's script where it can, so that it follows later changes to package.json.
func (w *workspace) command(s step, args ...string) string {
	if s.isScript {
		return inFolder(s.pkg.dir, w.manager.run(s.script(), slices.Concat(s.scriptArgs, args)...))
	}
	words := slices.Concat(s.prefix, s.words, args, s.tail)
	first := max(0, slices.IndexFunc(words, func(word string) bool { return !assignment.MatchString(word) }))
	program := words[first]
	isSystem := slices.Contains(systemPrograms, program) || strings.Contains(program, "/")
	// npx would look in the registry for a program that no dependency has.
	isInstalled := isKnownProgram(program) || slices.Contains(wrappers, program) || s.pkg.dependsOn(program)
	switch {
	case len(s.tail) > 0 || !isSystem && !isInstalled:
		words = []string{w.manager.shell, text.ShellQuote(strings.Join(words, " "))}
	case !isSystem || w.manager.hooksNode && program != "yarn":
		words = slices.Insert(words, first, w.manager.exec)
	}
	return inFolder(s.dir, strings.Join(words, " "))
}

func inFolder(dir, command string) string {
	if dir == "." {
		return command
	}
	if isFlag(dir) {
		dir = "./" + dir
	}
	return "(cd " + text.ShellQuote(dir) + " && " + command + ")"
}
