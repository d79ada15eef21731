// Package golang describes Go and its test runners. Start reading at [Language].
package golang

import (
	"path"
	"strings"

	"bob/internal/lang/spec"
	"bob/internal/lang/syntax"
)

// Language is Go.
var Language = spec.Language{
	Name:         "Go",
	Extensions:   []string{".go"},
	Tests:        []string{"**/*_test.go"},
	TestHelpers:  []string{"**/{,*_}{common,helper,helpers,util,utils}_test.go"},
	Manifests:    []string{"**/{go.mod,go.work,vendor/modules.txt}"},
	Locks:        []string{"go.sum", "go.work.sum"},
	StarterFiles: []string{"go.mod"},

	PackageIsFolder: true,
	TestPlaces:      func(name string) []string { return []string{strings.TrimSuffix(path.Clean(name), ".go") + "_test.go"} },
	TestHeading:     `func Test`,

	SensitiveCode: []string{`exec\.Command|os\.(?:Remove|Rename|WriteFile|Create|OpenFile|Getenv)|net\.(?:Dial|Listen)`},

	Toolchain:       toolchain,
	VersionCommands: []string{"go version"},
	Compile:         func(string) string { return "go build -o /dev/null ." },

	LintConfigs: lintConfigs,
	TaskFiles:   taskFiles,
	Lockers:     lockers,

	Syntax: &spec.Syntax{
		Lexicon: syntax.Lexicon{
			LineComment:   "//",
			BlockComments: true,
			IsDirective:   isDirective,
			Quotes:        []syntax.Quote{{Open: `"`}, {Open: "'", Opaque: true}, {Open: "`", Raw: true, MultiLine: true}},
		},
		Functions: functions,
		Outline:   outline,
		Mutants:   &mutants,
	},
	Diagnosis: diagnosis,
	Runners:   []spec.Runner{goTest, gotestsum},
}

// isDirective reports whether a comment is for the compiler. In a file that uses cgo, any comment may be C code.
func isDirective(c *syntax.Code, comment string) bool {
	return strings.HasPrefix(comment, "//go:") || strings.Contains(c.Text, "\nimport \"C\"")
}
