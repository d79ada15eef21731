package spec

import (
	"slices"
	"strings"
)

// Step is one simple command that a repository runs, in its CI, Makefile, hooks or scripts.
type Step struct {
	// Source says where the command is written, for a note.
	Source string
	// Dir is the folder in which it runs, from the top of the project. The top is ".".
	Dir string
	// Args are its words, without any launcher. Each is quoted for a shell if it needs that, and expands no variable.
	Args []string
	// Version is the version of the program, if the source pins one.
	Version string
	// Packages are what the source installs for it, as arguments of the language's installer. They are not quoted.
	Packages []string
	// InCI is set if a CI workflow runs it, directly or through a script.
	InCI bool
}

// Starts reports whether the step's first words are those of command.
func (s Step) Starts(command string) bool {
	words := strings.Fields(command)
	return len(s.Args) >= len(words) && slices.Equal(s.Args[:len(words)], words)
}

// Script is a named piece of shell text in a task runner's file.
type Script struct {
	Source, Name, Text string
	// Dir and Packages are as in [Step].
	Dir      string
	Packages []string
}

// Tool is a linter, a type checker or a formatter that works without the network.
type Tool struct {
	// Name names the check, and Command has the words that start the tool, such as "cargo clippy".
	Name, Command string
	// Run, if set, replaces Command in the detected command, as "npx eslint" does "eslint".
	Run string
	// Hooks are the ids of the pre-commit hooks that run the tool, and the names of the GitHub actions, as owner/name.
	Hooks []string
	// HookArgs are the arguments with which the tool covers the project, where a hook would name files.
	HookArgs string
	// OtherCommands are the words that, after Command, make it do something else than check, such as "install".
	OtherCommands []string

	// FixFlags make the tool rewrite files, or need a terminal or the network. A check never has them.
	FixFlags []string
	// Formatter is set if the tool is one.
	Formatter *Formatter

	// Install, if set, returns the line of setup that installs the tool for a step, or "" if setup does so already.
	Install func(Step) string
}

// Formatter says how to switch a tool between rewriting files and checking them.
type Formatter struct {
	// Write and Check are the arguments for each mode, which follow the tool's command. Either may be empty.
	Write, Check string
	// ModeFlags are all the flags that choose a mode. They are removed from a step before Write or Check is added.
	ModeFlags []string
	// ListsFiles is set if the check exits with 0 even when it prints the names of unformatted files.
	ListsFiles bool
}

// Unquote returns the text of one of a step's Args.
func Unquote(word string) string {
	if len(word) < 2 || word[0] != '\'' {
		return word
	}
	return strings.ReplaceAll(word[1:len(word)-1], `'"'"'`, "'")
}

// Values returns the unquoted values of a step's flags, whether they are written "--flag value" or "--flag=value".
func (s Step) Values(flags ...string) (values []string) {
	for i, word := range s.Args {
		flag, value, joined := strings.Cut(Unquote(word), "=")
		switch {
		case !slices.Contains(flags, flag):
		case joined:
			values = append(values, value)
		case i+1 < len(s.Args):
			values = append(values, Unquote(s.Args[i+1]))
		}
	}
	return values
}
