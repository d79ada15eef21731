package scaffold

import (
	"encoding/json"
	"regexp"
	"strings"
)

type packageJSON struct {
	PackageManager                         string
	Scripts, Dependencies, DevDependencies map[string]string
}

// packageManager holds commands that arguments may follow.
type packageManager struct{ install, test, exec string }

// manager's install is never a frozen one, since setup also brings in a dependency that a worker adds.
func (p project) manager(declared string) packageManager {
	switch {
	case p.has("pnpm-lock.yaml") || strings.HasPrefix(declared, "pnpm@"):
		return packageManager{"pnpm install --no-frozen-lockfile", "pnpm run test", "pnpm exec"}
	case p.has("yarn.lock") || strings.HasPrefix(declared, "yarn@"):
		return packageManager{"YARN_ENABLE_IMMUTABLE_INSTALLS=false yarn install", "yarn run test", "yarn run"}
	case p.has("package-lock.json", "npm-shrinkwrap.json"):
		return packageManager{"npm install", "npm test --", "npx"}
	}
	return packageManager{"npm install --no-package-lock", "npm test --", "npx"}
}

var (
	runnerName = regexp.MustCompile(`\b(jest|vitest)\b`)
	// Flags that follow such a script might reach another program, or it might never end.
	tangled = regexp.MustCompile(`[&|;#\n]|--watch| -- `)
)

func (p project) node() (stack, bool) {
	var manifest packageJSON
	_ = json.Unmarshal([]byte(p.read("package.json")), &manifest) // what can be read of it will do
	manager := p.manager(manifest.PackageManager)
	script := manifest.Scripts["test"]

	runner := runnerName.FindString(script)
	run := manager.test // the script has the project's own flags
	for _, name := range []string{"vitest", "jest"} {
		if runner == "" && manifest.Dependencies[name]+manifest.DevDependencies[name] != "" {
			runner = name
			run = manager.exec + " " + name
		}
	}
	if tangled.MatchString(script) {
		run = manager.exec + " " + runner
	}
	s := stack{Setup: []string{manager.install}, Report: junitFile, Paths: `"src/**", "test/**"`, Check: run + " duration"}
	switch runner {
	case "vitest":
		s.Name = "Vitest"
		s.Test = run + " --run --reporter=default --reporter=junit --outputFile.junit=" + junitFile
	case "jest":
		// In the checkout's private home, where neither package.json nor Yarn's Plug'n'Play has a say.
		const aside = `"$HOME/.bob-jest"`
		s.Name = "Jest"
		s.Setup = append(s.Setup, "npm install --no-save --prefix "+aside+" jest-junit@16")
		s.Test = "JEST_JUNIT_OUTPUT_FILE=" + junitFile + " JEST_JUNIT_REPORT_TEST_SUITE_ERRORS=true" +
			" JEST_JUNIT_CLASSNAME='{filepath}' JEST_JUNIT_TITLE='{classname} > {title}' " +
			run + " --reporters=default --reporters=" + aside + "/node_modules/jest-junit"
	default:
		s.Name = "Node"
		s.Test = manager.test
		s.Report = ""
		s.Check = manager.test + " duration"
		s.Note = "Neither Jest nor Vitest was found, so only the exit code of test counts. Have it write JUnit XML, and name that in test_report."
		return s, script != "" && !strings.Contains(script, "no test specified")
	}
	return s, true
}
