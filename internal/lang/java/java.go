// Package java describes Java and its test runners. Start reading at [Language].
package java

import (
	"strings"

	"bob/internal/lang/spec"
	"bob/internal/lang/syntax"
)

// Language is Java.
var Language = spec.Language{
	Name:       "Java",
	Extensions: []string{".java"},
	Tests: []string{
		"**/*{Test,Tests,[a-z0-9]IT}.java",
		// These are source sets, such as Gradle's integrationTest and androidTest.
		"**/src/{*Test,testFixtures}/{java,kotlin,scala,groovy,resources}/**",
	},
	Manifests: []string{"**/pom.xml", "**/{build,settings}.gradle{,.kts}", "**/gradle/*.versions.toml"},
	Locks:     []string{"gradle.lockfile"},

	Artifacts: []string{
		"**/target/classes/", "**/target/test-classes/", "**/target/surefire-reports/", "**/target/maven-status/",
		".gradle/", "**/build/classes/", "**/build/test-results/", "**/build/reports/", "**/build/tmp/",
	},
	TopArtifacts: []string{"target"},

	TestHeading: `@(?:Parameterized|Repeated)?Test\b`,

	Toolchain:       toolchain,
	VersionCommands: []string{"java --version", "mvn --version", "gradle --version"},
	// Maven runs in the nearest folder above the file that has a pom.xml.
	Compile: func(string) string {
		return `until [ -f pom.xml ] || [ "$PWD" = / ]; do cd ..; done && mvn -B -o -q compile`
	},

	LintConfigs: lintConfigs,
	TaskFiles:   taskFiles,

	Syntax: &spec.Syntax{
		Lexicon: syntax.Lexicon{
			LineComment:   "//",
			BlockComments: true,
			Layout:        syntax.Semicolons,
			// The compiler replaces Unicode escapes first, so one can end a comment and start code.
			IsDirective: func(_ *syntax.Code, comment string) bool { return strings.Contains(comment, `\u`) },
			Quotes: []syntax.Quote{
				// Nothing may follow the opening quotes of a text block on their line.
				{Open: `"""`, MultiLine: true, Opaque: true},
				{Open: `"`},
				{Open: "'", Opaque: true},
			},
		},
		Functions: functions,
		Outline:   outlinePatterns.Outline(),
		Mutants:   &mutants,
	},
	Diagnosis: diagnosis,
	Runners:   []spec.Runner{maven, gradle, junit},
}

const modifiers = `^(?:(?:public|protected|private|static|final|abstract|sealed|default|synchronized) )*`

var outlinePatterns = syntax.LinePatterns{
	Type:        modifiers + `(?:class|@?interface|enum|record) (\w+)`,
	Method:      modifiers + `(?:<.*> )?[\w.]+(?:<.*>)?(?:\[\])* (\w+)\(`,
	Boilerplate: `^public `,
	IsPrivate:   func(line, _ string, _ syntax.Kind) bool { return strings.HasPrefix(line, "private ") },
}
