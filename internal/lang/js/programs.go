package js

import (
	"path"
	"regexp"
	"slices"
	"strings"
)

// role is what a step is for.
type role int

const (
	roleUnknown role = iota
	// roleTests is a test runner that can report each test.
	roleTests
	// roleBrowserTests is a test runner that needs a browser, and mostly a running application.
	roleBrowserTests
	roleCheck
	// roleRewrite changes source files, as a formatter does.
	roleRewrite
	// roleBuild prepares what later steps need.
	roleBuild
	// roleNone judges nothing, or needs the network, as the upload of coverage does.
	roleNone
)

// checker is a program that judges code without running its tests.
type checker struct {
	// write are the flags that make it rewrite files, and check those that only a run without them has.
	write, check []string
	isFormatter  bool
	// readsBuild is set if it judges what the build writes.
	readsBuild bool
}

var (
	linter       = checker{write: []string{"--fix"}}
	buildChecker = checker{readsBuild: true}
)

var checkers = map[string]checker{
	"eslint": linter, "xo": linter, "standard": linter, "semistandard": linter, "ts-standard": linter, "tslint": linter,
	"oxlint": linter, "stylelint": linter, "markdownlint": linter, "markdownlint-cli2": linter, "knip": linter, "jshint": linter,
	"cspell": {}, "depcheck": {}, "flow": {}, "svelte-check": {}, "tsc": {}, "tsgo": {}, "vue-tsc": {},
	"remark":   {write: []string{"--output", "-o", "-qfo", "-qo"}},
	"prettier": {write: []string{"--write", "-w"}, check: []string{"--check", "-c", "--list-different", "-l"}, isFormatter: true},
	"biome":    {write: []string{"--write", "--fix", "--apply", "--apply-unsafe", "--unsafe"}, isFormatter: true},
	"dprint":   {write: []string{"fmt"}, check: []string{"check"}, isFormatter: true},
	"tsd":      buildChecker, "tstyche": buildChecker, "attw": buildChecker, "publint": buildChecker, "type-coverage": buildChecker,
	"size-limit": buildChecker, "bundlesize": buildChecker, "bundlewatch": buildChecker,
}

var (
	browserRunners = []string{"playwright", "cypress", "wdio", "testcafe", "nightwatch"}
	builders       = []string{"tsup", "tsdown", "rollup", "esbuild", "webpack", "babel", "unbuild", "swc", "rimraf", "rm", "mkdir", "cp"}
	// idleCommands are those of [roleNone].
	idleCommands = []string{
		"echo", "true", "codecov", "coveralls", "lint-staged", "commitlint", "husky", "snyk", "open",
		"npm audit", "pnpm audit", "yarn audit", "npm install", "npm i", "npm ci", "pnpm install", "pnpm i", "yarn install",
	}
	taskRunners = []string{"run-s", "run-p", "npm-run-all", "turbo", "lerna", "nx", "tsx"}
)

// isKnownProgram reports whether a name is that of a program from the registry that detection knows.
func isKnownProgram(name string) bool {
	_, isChecker := checkers[name]
	isRunner := slices.ContainsFunc(testRunners, func(r *testRunner) bool {
		return slices.ContainsFunc(r.commands, func(command string) bool { return strings.Fields(command)[0] == name })
	})
	isListed := slices.Contains(slices.Concat(browserRunners, builders, taskRunners), name)
	return (isChecker || isRunner || isListed) && !slices.Contains(systemPrograms, name)
}

// These match a whole part of a script's name, as "types" is of "test:types".
var (
	checkName = namePattern(`\w*lint\w*|(?:type|spell|dep)?check|types?|typings?|tsc|typescript|format|fmt|prettier|style|size|knip|spell\w*`)
	buildName = namePattern(`(?:pre|post)?(?:build|compile)|bundle|generate|codegen|clean|setup|prepare`)
	// notCheckName matches the scripts that rewrite files, do not end, need the network, or are for git's hooks.
	notCheckName = namePattern(`fix|write|updates?|gen|watch|dev|inspect\w*|ui|debug|serve|why|` +
		`outdated|links|health|staged|commit\w*`)
)

func namePattern(words string) *regexp.Regexp {
	return regexp.MustCompile(`(?i)(?:^|[:._-])(?:` + words + `)(?:$|[:._-])`)
}

var (
	uploadsCoverage = regexp.MustCompile(`\b(?:coveralls|codecov)\b`)
	noEmitSetting   = regexp.MustCompile(`(?m)^[^/\n]*"noEmit"\s*:\s*true`)
)

// role judges a step by its program, or else by the name of its script.
func (s step) role() role {
	program := s.program()
	tool, isChecker := checkers[program]
	script := s.script()
	if s.fanOut != nil {
		script = s.fanOut.script
	}
	switch {
	case s.runner() != nil:
		return roleTests
	case slices.ContainsFunc(idleCommands, s.starts) || uploadsCoverage.MatchString(strings.Join(s.tail, " ")):
		return roleNone
	case slices.Contains(browserRunners, program):
		return roleBrowserTests
	case strings.HasSuffix(program, "tsc") || program == "tsgo":
		return s.compilerRole()
	case isChecker && hasFlag(s.args(), tool.write...) || hasFlag(s.args(), "--fix", "--write"):
		return roleRewrite
	case isChecker:
		return roleCheck
	case slices.Contains(builders, program) || buildName.MatchString(script) && !checkName.MatchString(script):
		return roleBuild
	case checkName.MatchString(script) && !isFormatName(script):
		return roleCheck
	case isFormatName(script):
		return roleRewrite
	}
	return roleUnknown
}

// isFormatName reports whether a script's name suggests that it rewrites files.
func isFormatName(script string) bool { return formatName.MatchString(script) }

var formatName = regexp.MustCompile(`^(?:format|fmt|prettier|prettify|fix)$|[:._-](?:fix|write)$`)

// compilerRole tells a type check from a build.
func (s step) compilerRole() role {
	settings := "tsconfig.json"
	if _, named := cutFlags(s.args(), true, "-p", "--project"); len(named) > 0 {
		settings = path.Clean(named[0])
		if path.Ext(settings) != ".json" {
			settings += "/tsconfig.json"
		}
	}
	emitsNothing := hasFlag(s.args(), "--noEmit", "--noemit") || noEmitSetting.MatchString(s.pkg.files.Read(settings))
	if emitsNothing || checkName.MatchString(s.script()) && !buildName.MatchString(s.script()) && !s.mayCompileTests() {
		return roleCheck
	}
	return roleBuild
}

// mayCompileTests reports whether the step is in a script that is named only after the compiler, and that the tests call.
func (s step) mayCompileTests() bool {
	isNamedSo := s.script() == "tsc" || s.script() == "typescript"
	return isNamedSo && len(s.scripts) > 1 && !checkName.MatchString(s.scripts[len(s.scripts)-2])
}
