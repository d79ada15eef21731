// Package spec defines what the folder of a language can say about it.
//
// Start reading at [Language], and go on to [Syntax], [Runner] and [Toolchain]. Only a name and
// extensions are required. A gate that needs a capability which a language lacks
// reports that it is not applicable.
package spec

import (
	"cmp"
	"slices"

	"bob/internal/lang/mutate/operator"
	"bob/internal/lang/syntax"
)

// Language is all that bob knows about a programming language.
//
// A glob is matched against a path from the top of the project, and may use ** and {a,b}.
// Globs, like the patterns of runners, add up over all languages.
type Language struct {
	// Name is shown to users.
	Name string
	// Extensions are those of its source files, with the dot.
	Extensions []string
	// FileNames are the names of its source files that have no such extension, such as Rakefile.
	FileNames []string

	// Tests are globs of tests, and of their fixtures and helpers. Package lang has those that all languages share.
	Tests []string
	// TestHelpers are globs of the test files that other tests use, which the code map describes.
	TestHelpers []string
	// NotCode are globs of source files that tests are not expected to run, such as build scripts.
	NotCode []string
	// Manifests are globs of the files that name dependencies or describe the build.
	Manifests []string
	// Locks are the names of the files that a tool writes to pin dependencies.
	Locks []string
	// StarterFiles are globs of further files that a project may have before it has any code.
	StarterFiles []string
	// RunnerConfigs are the files that can decide how tests are run and judged.
	RunnerConfigs []RunnerConfig
	// Recipes is the file that defines commands such as "npm run check".
	Recipes *Recipes
	// ScriptExtensions are the extensions of source files that can be run as they are, as a check script is.
	ScriptExtensions []string

	// Lockers are the package managers that write those of Locks which bob can bring up to date.
	Lockers []Locker
	// LintConfigs are the settings of its linters, formatters and type checkers, which are protected from a sprint.
	LintConfigs []LintConfig
	// TaskFiles are the files that can define one of the project's checks.
	TaskFiles []TaskFile

	// Artifacts are gitignore patterns of what its tools leave behind.
	Artifacts []string
	// TopArtifacts are the names of folders that are build artifacts only at the top of a project.
	TopArtifacts []string
	// DependencyFolders are the names of folders of installed packages, which searches skip.
	DependencyFolders []string

	// PackageIsFolder is set if the files of a folder are compiled and tested as one, without importing each other.
	// A test's suite then ends in the folder's name.
	PackageIsFolder bool
	// FindTestsByName is set if bob must search a file for a test's name, because a suite that is named after the file may have
	// tests from other files too.
	FindTestsByName bool
	// TestsArePrograms is set if a test may be a whole program, which is named after its source file.
	TestsArePrograms bool
	// TestPlaces, if set, returns where the tests of a source file go, in place of the usual guesses.
	TestPlaces func(name string) []string
	// TestHeading is a regular expression for the first words of a test.
	TestHeading string
	// SensitiveCode are regular expressions for calls that run commands, or use files, the network or the environment.
	// Each is matched from the start of a word. The final review points its critic at such lines.
	SensitiveCode []string

	// Toolchain is what its tools need in the sandbox.
	Toolchain Toolchain
	// VersionCommands print the versions of its tools, for the conductor to know what is installed.
	VersionCommands []string
	// Compile, if set, returns a shell command that fails if a file does not compile.
	// The command runs in the file's folder, and name is the file's name there.
	Compile func(name string) string

	// Diagnosis tells a faulty set-up from faulty code.
	Diagnosis Diagnosis

	// Syntax is nil if bob cannot read the language. Any change but one of white space then counts as a change of code.
	Syntax *Syntax
	// Runners are its test runners. Without one, the user writes the board's commands, and results come from JUnit XML or the exit code.
	Runners []Runner
}

// Syntax is how a language's source is read. All but Lexicon are optional.
type Syntax struct {
	Lexicon syntax.Lexicon
	// Functions returns the functions, methods and named tests of a file, nested ones too, in any order.
	Functions func(*syntax.Code) []syntax.Definition
	// Outline returns the declarations that the code map shows.
	Outline func(*syntax.Code) []syntax.Declaration
	// Mutants adapts the mutation operators to the language.
	Mutants *operator.Rules
	// InlineTests is set if tests can be in the same file as the code.
	InlineTests *InlineTests
}

// Scan reads a file of the language.
func (s *Syntax) Scan(content string) *syntax.Code { return syntax.Scan(&s.Lexicon, content) }

// Definitions returns the functions of a file in order, or nil if the language cannot find any.
func (s *Syntax) Definitions(code *syntax.Code) []syntax.Definition {
	if s.Functions == nil {
		return nil
	}
	all := s.Functions(code)
	slices.SortStableFunc(all, func(a, b syntax.Definition) int { return cmp.Compare(a.From, b.From) })
	return all
}

// InlineTests separates tests from the code of their file. Each function is described by its namesake in package lang.
type InlineTests struct {
	SplitTests   func(*syntax.Code) (code, tests string)
	Doctests     func(content string) string
	WithDoctests func(content, other string) string
}

// RunnerConfig is a kind of file that can decide how tests are run and judged.
type RunnerConfig struct {
	Glob string
	// Part returns the part of the file that does so. If Part is nil, the whole file does.
	Part func(content string) string
}

// Recipes is a kind of file that defines named commands.
type Recipes struct {
	Glob string
	// Parse returns the text of each command, by its name.
	Parse func(content string) map[string]string
}
