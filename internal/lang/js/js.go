// Package js describes JavaScript, TypeScript and their test runners. Start reading at [Language].
package js

import (
	"encoding/json"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"bob/internal/base/text"
	"bob/internal/lang/spec"
	"bob/internal/lang/syntax"
)

// Language is JavaScript and TypeScript.
var Language = spec.Language{
	Name:       "JavaScript/TypeScript",
	Extensions: []string{".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts"},
	Tests: []string{
		"**/*.test-d.*",
		"**/{test,tests}.{js,mjs,cjs,ts}",
		"**/{__tests__,__snapshots__,__mocks__,__fixtures__}/**",
		"spec/**/*.{js,mjs,cjs,ts}",
	},
	TestHelpers: []string{"**/__tests__/{common,helper,helpers,util,utils}.*"},
	NotCode:     []string{"**/*.d.{ts,mts,cts}", "**/*.config.{js,mjs,cjs,ts,mts}"},
	Manifests:   []string{"**/package.json"},
	Locks:       lockFiles,
	RunnerConfigs: []spec.RunnerConfig{
		{Glob: "**/{.npmrc,.mocharc*,.babelrc*}"},
		{Glob: "**/{{jest,vitest,babel}.{config,setup,workspace},setupTests,setup-tests,test-setup}.*"},
		{Glob: "**/package.json", Part: testSettings},
		{Glob: "**/vite.config.*", Part: regexp.MustCompile(`(?s)\btest\s*:.*`).FindString},
	},
	Recipes:          &spec.Recipes{Glob: "package.json", Parse: func(content string) map[string]string { return parsePackage(content).Scripts }},
	ScriptExtensions: []string{".js", ".mjs", ".cjs", ".ts"},

	Artifacts:         []string{"node_modules/"},
	DependencyFolders: []string{"node_modules"},

	TestHeading: `(?:it|test)[(.]`,

	SensitiveCode: []string{`child_process|fs\.\w|fetch\(|process\.env`},

	Toolchain:       toolchain,
	VersionCommands: []string{"node --version", "npm --version", "pnpm --version"},
	Compile:         compileCommand,

	LintConfigs: lintConfigs,
	TaskFiles:   taskFiles,
	Lockers:     lockers,

	Syntax: &spec.Syntax{
		Lexicon:   lexicon,
		Functions: functions,
		Outline:   outlinePatterns.Outline(),
		Mutants:   &mutants,
	},
	// Jest comes last, because its JUnit cases are the hardest to tell from the others'.
	Diagnosis: diagnosis,
	Runners:   []spec.Runner{vitest, node, mocha, jest},
}

func isTypeScript(name string) bool { return strings.Contains(path.Ext(name), "ts") }

func compileCommand(name string) string {
	if isTypeScript(name) {
		return "npx --no-install tsc --noEmit"
	}
	return "node --check " + text.ShellQuote("./"+name)
}

// testSettings returns the runners' settings and the test scripts of a package.json, or all of it if it is not valid.
func testSettings(content string) string {
	var p struct {
		Scripts          map[string]string
		Jest, Mocha, Ava json.RawMessage
	}
	if json.Unmarshal([]byte(content), &p) != nil {
		return content
	}
	settings := string(p.Jest) + string(p.Mocha) + string(p.Ava)
	for _, name := range slices.Sorted(maps.Keys(p.Scripts)) {
		if strings.Contains(name, "test") {
			settings += name + p.Scripts[name]
		}
	}
	return settings
}

const modifiers = `^(?:(?:export|default|declare|abstract|async) )*`

var outlinePatterns = syntax.LinePatterns{
	Type: modifiers + `(?:class|interface|(?:const )?enum|type) ([\w$]+)`,
	Function: modifiers + `function\*? \*?([\w$]+)|` +
		modifiers + `(?:const |let |var |(?:module\.)?exports\.)([\w$]+)(?::[^=]+)? = (?:async )?(?:function\b|\(.*=>|\($|[\w$]+ =>)`,
	Value:       `^(?:export (?:declare )?(?:const|let|var) |(?:module\.)?exports\.)([\w$]+)`,
	Method:      `^(?:(?:public|protected|private|static|override|abstract|async|get|set) )*\*?(#?[\w$]+)(?:<.*>)? ?\(`,
	Boilerplate: `^(?:(?:export|declare|public|function) )+`,
	IsPrivate: func(line, name string, kind syntax.Kind) bool {
		if kind == syntax.Method {
			return strings.HasPrefix(line, "private ") || strings.ContainsAny(name[:1], "#_")
		}
		return !strings.Contains(line, "export")
	},
}
