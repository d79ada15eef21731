package js

import (
	"regexp"
	"slices"
	"strings"
)

// testRunner says how to make a test runner report each test.
type testRunner struct {
	name string
	// commands are the first words of the commands that start it.
	commands []string
	// dependency is its package, and settings are globs of its configuration files.
	dependency string
	settings   []string
	// report is the name of the file that it is told to write.
	report string
	// adapt returns the step without the flags that stand in the way, and the flags to add, which name the report.
	adapt func(s step, report string) (step, []string)
	// allowEmpty is the flag with which it writes a report although it finds no test file.
	allowEmpty string
}

var testRunners = []*testRunner{vitestRunner, jestRunner, mochaRunner, nodeRunner, bunRunner}

var vitestRunner = &testRunner{
	name:       "Vitest",
	commands:   []string{"vitest"},
	dependency: "vitest",
	settings:   []string{"vitest.config.*", "vitest.workspace.*", "vite.config.*"},
	report:     "bob-vitest.xml",
	allowEmpty: "--passWithNoTests",
	adapt: func(s step, report string) (step, []string) {
		args := withoutFlags(s.args(), "watch", "dev", "--watch", "-w", "--ui")
		args, _ = cutFlags(args, true, "--outputFile", "--outputFile.junit", "--bail")
		var flags []string
		if !hasFlag(args, "run", "--run") {
			flags = append(flags, "--run")
		}
		// A .only would fail the project's own CI.
		if !strings.Contains(strings.Join(args, " "), "allowOnly") {
			flags = append(flags, "--allowOnly=false")
		}
		if !hasFlag(args, "--reporter") {
			flags = append(flags, "--reporter=default")
		}
		return s.withArgs(args), append(flags, "--reporter=junit", "--outputFile.junit="+report)
	},
}

var jestRunner = &testRunner{
	name:       "Jest",
	commands:   []string{"jest", "react-scripts test", "craco test", "react-app-rewired test", "tsdx test", "dts test"},
	dependency: "jest",
	settings:   []string{"jest.config.*"},
	report:     "bob-jest.json",
	allowEmpty: "--passWithNoTests",
	adapt: func(s step, report string) (step, []string) {
		args := withoutFlags(s.args(), "--watch", "--watchAll", "--bail", "--json", "-u", "--updateSnapshot", "-o", "--onlyChanged")
		args, _ = cutFlags(args, true, "--outputFile")
		// Without --ci, Jest writes a missing snapshot and lets its test pass.
		flags := []string{"--ci", "--json", "--outputFile=" + report}
		if s.program() != "jest" && !slices.Contains(args, "--watchAll=false") {
			// These programs watch the files unless they are told not to.
			flags = append(flags, "--watchAll=false")
		}
		return s.withArgs(withoutFlags(args, "--ci")), flags
	},
}

var mochaRunner = &testRunner{
	name:       "Mocha",
	commands:   []string{"mocha", "_mocha", "ts-mocha"},
	dependency: "mocha",
	settings:   []string{".mocharc*", "test/mocha.opts"},
	report:     "bob-mocha.xml",
	adapt: func(s step, report string) (step, []string) {
		args := withoutFlags(s.args(), "--watch", "-w", "--bail", "-b")
		args, _ = cutFlags(args, true, "--reporter-option", "--reporter-options", "-O")
		// With a .only, Mocha leaves out all other tests, and does not even report them as skipped.
		flags := []string{"--forbid-only", "--reporter", "xunit", "--reporter-options", "output=" + report}
		if ancientMocha.MatchString(s.pkg.DevDependencies["mocha"]) {
			flags = flags[1:]
		}
		if slices.Contains(s.prefix, "istanbul") && !slices.Contains(args, "--") {
			flags = append([]string{"--"}, flags...)
		}
		return s.withArgs(args), flags
	},
}

// ancientMocha matches the versions that have no --forbid-only.
var ancientMocha = regexp.MustCompile(`^[~^]?[0-2]\.|^~?3\.[0-4]\.`)

var nodeRunner = &testRunner{
	name:   "node:test",
	report: "bob-node.xml",
	adapt: func(s step, report string) (step, []string) {
		args, _ := cutFlags(withoutFlags(s.args(), "--watch"), true, "--test-reporter", "--test-reporter-destination")
		// Only the first reporter shows why a file could not be loaded.
		flags := []string{
			"--test-reporter=spec", "--test-reporter-destination=stdout",
			"--test-reporter=junit", "--test-reporter-destination=" + report,
		}
		if len(operands(args)) == 0 {
			return s.withArgs(args), flags
		}
		// Node takes no flags after the first file.
		return s.withArgs(slices.Concat(flags, args)), nil
	},
}

var bunRunner = &testRunner{
	name:     "Bun",
	commands: []string{"bun test"},
	report:   "bob-bun.xml",
	adapt: func(s step, report string) (step, []string) {
		return s.withArgs(withoutFlags(s.args(), "--watch", "--bail")), []string{"--reporter=junit", "--reporter-outfile=" + report}
	},
}

// runner returns the test runner that a step starts, or nil.
func (s step) runner() *testRunner {
	if s.starts("vitest bench") || s.starts("vitest typecheck") {
		return nil
	}
	for _, r := range testRunners {
		if slices.ContainsFunc(r.commands, s.starts) {
			return r
		}
	}
	if s.program() != "node" && s.program() != "tsx" {
		return nil
	}
	usesRunner := func(file string) bool {
		return importsNodeTest.MatchString(s.pkg.files.Read(strings.TrimPrefix(file, "./")))
	}
	// tsx passes the flags on only together with --test.
	if hasFlag(s.args(), "--test") || s.program() == "node" && slices.ContainsFunc(operands(s.args()), usesRunner) {
		return nodeRunner
	}
	return nil
}

// importsNodeTest matches a file of tests, but not a script that imports run in order to start others.
var importsNodeTest = regexp.MustCompile(`(?s)\b(?:test|it|describe|suite)\b[\w\s,{}]*(?:from |= require\()['"]node:test['"]`)

// isConfigured reports whether a package has settings for the runner.
func (r *testRunner) isConfigured(p *nodePackage) bool {
	return p.files.HasMatch(r.settings...) || r == jestRunner && p.Jest != nil || r == mochaRunner && p.Mocha != nil
}
