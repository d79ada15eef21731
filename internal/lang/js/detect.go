package js

import (
	"encoding/json"
	"regexp"
	"strings"

	"bob/internal/lang/spec"
)

type packageJSON struct {
	PackageManager                         string
	Scripts, Dependencies, DevDependencies map[string]string
}

// parsePackage returns as much of a package.json as is valid.
func parsePackage(content string) (manifest packageJSON) {
	_ = json.Unmarshal([]byte(content), &manifest)
	return manifest
}

// packageManager has the commands of npm or one of its rivals. Arguments may follow each.
type packageManager struct{ install, test, exec string }

// detectManager returns the project's package manager.
// Its install command is never a frozen one, since setup also brings in a dependency that a worker adds.
func detectManager(p spec.Project, declared string) packageManager {
	switch {
	case p.Has("pnpm-lock.yaml") || strings.HasPrefix(declared, "pnpm@"):
		return packageManager{"pnpm install --no-frozen-lockfile", "pnpm run test", "pnpm exec"}
	case p.Has("yarn.lock") || strings.HasPrefix(declared, "yarn@"):
		return packageManager{"YARN_ENABLE_IMMUTABLE_INSTALLS=false yarn install", "yarn run test", "yarn run"}
	case p.Has("package-lock.json", "npm-shrinkwrap.json"):
		return packageManager{"npm install", "npm test --", "npx"}
	}
	return packageManager{"npm install --no-package-lock", "npm test --", "npx"}
}

var (
	runnerName = regexp.MustCompile(`\b(jest|vitest)\b`)
	// compoundScript matches a script that may never end, or whose added flags might reach another program.
	compoundScript = regexp.MustCompile(`[&|;#\n]|--watch| -- `)
)

// detect returns the commands for Vitest, for Jest, or else for whatever the test script runs.
func detect(p spec.Project) (spec.Commands, bool) {
	manifest := parsePackage(p.Read("package.json"))
	manager := detectManager(p, manifest.PackageManager)
	script := manifest.Scripts["test"]

	runner := runnerName.FindString(script)
	// The test script is preferred, because it has the project's own flags.
	run := manager.test
	for _, name := range []string{"vitest", "jest"} {
		if runner == "" && manifest.Dependencies[name]+manifest.DevDependencies[name] != "" {
			runner = name
			run = manager.exec + " " + name
		}
	}
	if compoundScript.MatchString(script) {
		run = manager.exec + " " + runner
	}
	s := spec.Commands{
		Setup:        []string{manager.install},
		Report:       spec.JUnitFile,
		ExamplePaths: `"src/**", "test/**"`,
		ExampleCheck: run + " duration",
	}
	switch runner {
	case "vitest":
		s.Name = "Vitest"
		s.Test = run + " --run --reporter=default --reporter=junit --outputFile.junit=" + spec.JUnitFile
	case "jest":
		// The reporter goes into the checkout's private home, where neither package.json nor Yarn's Plug'n'Play affects it.
		const reporterDir = `"$HOME/.bob-jest"`
		s.Name = "Jest"
		s.Setup = append(s.Setup, "npm install --no-save --prefix "+reporterDir+" jest-junit@16")
		s.Test = "JEST_JUNIT_OUTPUT_FILE=" + spec.JUnitFile + " JEST_JUNIT_REPORT_TEST_SUITE_ERRORS=true" +
			" JEST_JUNIT_CLASSNAME='{filepath}' JEST_JUNIT_TITLE='{classname} > {title}' " +
			run + " --reporters=default --reporters=" + reporterDir + "/node_modules/jest-junit"
	default:
		s.Name = "Node"
		s.Test = manager.test
		s.Report = ""
		s.ExampleCheck = manager.test + " duration"
		s.Note = "Neither Jest nor Vitest was found, so only the exit code of test counts. Have it write JUnit XML, and name that in test_report."
		return s, script != "" && !strings.Contains(script, "no test specified")
	}
	return s, true
}
