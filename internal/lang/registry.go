// Package lang tells what part a file plays in a project, what it defines, and how the project is tested.
//
// All that bob knows about a language and its test runners is in that language's
// folder, such as golang or java. This package asks the languages of the registry,
// and adds the conventions that they all share. Start reading at registry.go, and
// then at [spec.Language].
//
// Three packages serve the language folders: spec has the types that they fill in,
// syntax is the lexer, and mutate/operator has the mutation operators. Three more are
// built on the registry: mutate plants faults, testreport reads the results of tests,
// and codemap outlines a repository.
package lang

import (
	"path"
	"slices"

	"bob/internal/lang/cpp"
	"bob/internal/lang/golang"
	"bob/internal/lang/java"
	"bob/internal/lang/js"
	"bob/internal/lang/python"
	"bob/internal/lang/rust"
	"bob/internal/lang/spec"
)

// registry lists the languages that have a folder. To add one, make its folder and add a line here.
// Where two claim the same extension or output, the earlier wins, and any of them wins over otherLanguages.
var registry = []*spec.Language{
	&golang.Language,
	&python.Language,
	&js.Language,
	&rust.Language,
	&java.Language,
	&cpp.Language,
}

var all = slices.Concat(registry, otherLanguages)

// All returns every known language, in order of precedence. Callers must not change them.
func All() []*spec.Language { return all }

// unknown is the language of a file that no language claims. It has no capabilities.
var unknown = &spec.Language{}

// Of returns the language of a file, by its extension or name. It is never nil: an unknown language has no name.
func Of(name string) *spec.Language {
	extension := path.Ext(name)
	for _, l := range all {
		if slices.Contains(l.Extensions, extension) || slices.Contains(l.FileNames, path.Base(name)) {
			return l
		}
	}
	return unknown
}

// Runners returns the test runners of every language, in order of precedence.
func Runners() []spec.Runner {
	return collect(func(l *spec.Language) []spec.Runner { return l.Runners })
}

// Toolchains returns the toolchain of every language, in order of precedence.
func Toolchains() []spec.Toolchain {
	return collect(func(l *spec.Language) []spec.Toolchain { return []spec.Toolchain{l.Toolchain} })
}

// collect joins one list from every language.
func collect[T any](list func(*spec.Language) []T) (joined []T) {
	for _, l := range all {
		joined = append(joined, list(l)...)
	}
	return joined
}
