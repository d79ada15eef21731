// Package rust describes Rust and its test runners. Start reading at [Language].
package rust

import (
	"regexp"
	"strings"

	"bob/internal/lang/spec"
	"bob/internal/lang/syntax"
)

// Language is Rust.
var Language = spec.Language{
	Name:        "Rust",
	Extensions:  []string{".rs"},
	Tests:       []string{"**/{test,tests}.rs"},
	TestHelpers: []string{"**/{test,tests}/common/mod.rs"},
	Manifests:   []string{"**/Cargo.toml"},
	Locks:       []string{"Cargo.lock"},
	RunnerConfigs: []spec.RunnerConfig{
		{Glob: "**/{nextest.toml,.cargo/config,.cargo/config.toml}"},
		{Glob: "**/Cargo.toml", Part: func(s string) string { return strings.Join(testSetting.FindAllString(s, -1), "\n") }},
	},
	TopArtifacts: []string{"target"},

	TestPlaces:  func(name string) []string { return []string{name} },
	TestHeading: `#\[(?:\w+::)*test\b`,

	SensitiveCode: []string{`Command::new|fs::\w|File::|reqwest|Tcp(?:Stream|Listener)|env::var`},

	Toolchain:       toolchain,
	VersionCommands: []string{"cargo --version"},
	Compile:         func(string) string { return "cargo check --offline" },

	LintConfigs: lintConfigs,
	TaskFiles:   taskFiles,
	Lockers:     lockers,

	Syntax: &spec.Syntax{
		Lexicon: syntax.Lexicon{
			LineComment:    "//",
			BlockComments:  true,
			NestedComments: true,
			Quotes: []syntax.Quote{
				// An apostrophe that starts no character starts a lifetime.
				{Open: "'", Form: regexp.MustCompile(`^'(?:[^\\'\n]|\\.[^'\n]{0,8})'`)},
				{Open: `"`, When: isRaw, Close: rawCloser, Raw: true, MultiLine: true},
				{Open: `"`, MultiLine: true},
			},
		},
		Functions:   functions,
		Outline:     outlinePatterns.Outline(),
		Mutants:     &mutants,
		InlineTests: &spec.InlineTests{SplitTests: splitTests, Doctests: doctests, WithDoctests: withDoctests},
	},
	Diagnosis: diagnosis,
	Runners:   []spec.Runner{cargoTest, nextest},
}

var (
	testSetting = regexp.MustCompile(`(?m)^\s*(harness|debug-assertions|overflow-checks)\s*=.*`)
	rawPrefix   = regexp.MustCompile(`\b[bc]?r(#*)$`)
)

func isRaw(before []byte, _ string) bool { return rawPrefix.Match(syntax.Tail(before)) }

// rawCloser returns the end of a raw string, which has as many # as its start.
func rawCloser(before []byte) string {
	return `"` + string(rawPrefix.FindSubmatch(syntax.Tail(before))[1])
}
