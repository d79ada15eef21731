package java

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"bob/internal/config/project"
	"bob/internal/lang/spec"
)

// plugin is a plugin of a build tool that checks the code.
type plugin struct {
	name string
	// mark is a regular expression for the text that switches it on in a build file.
	mark string
	// check and format are its goals or tasks. Only a formatter has the second.
	check, format string
}

var mavenPlugins = []plugin{
	{"spotless", `>spotless-maven-plugin<`, "spotless:check", "spotless:apply"},
	{"fmt", `>fmt-maven-plugin<`, "fmt:check", "fmt:format"},
	{"javaformat", `>spring-javaformat-maven-plugin<`, "spring-javaformat:validate", "spring-javaformat:apply"},
	{"checkstyle", `>maven-checkstyle-plugin<`, "checkstyle:check", ""},
	{"pmd", `>maven-pmd-plugin<`, "compile pmd:check", ""},
	{"spotbugs", `>spotbugs-maven-plugin<`, "compile spotbugs:check", ""},
}

var gradlePlugins = []plugin{
	{"spotless", `com\.diffplug\.(?:gradle\.)?spotless|plugins\.spotless\b`, "spotlessCheck", "spotlessApply"},
	{"ktlint", `jlleitschuh\.gradle\.ktlint|plugins\.ktlint\b`, "ktlintCheck", "ktlintFormat"},
	{"checkstyle", `(?m)["']checkstyle["']|^\s*checkstyle\s*$`, "checkstyleMain checkstyleTest", ""},
	{"pmd", `(?m)["']pmd["']|^\s*pmd\s*$`, "pmdMain", ""},
	{"spotbugs", `["']com\.github\.spotbugs["']|plugins\.spotbugs\b`, "spotbugsMain", ""},
	{"detekt", `arturbosch\.detekt["']|plugins\.detekt\b`, "detekt", ""},
}

// addPlugins adds the checks and the formatter of the plugins that build files use. It returns the goals of the checks.
func addPlugins(c *spec.Commands, plugins []plugin, buildFiles, offlineCommand string) (goals []string) {
	for _, p := range plugins {
		if !regexp.MustCompile(p.mark).MatchString(buildFiles) {
			continue
		}
		goals = append(goals, p.check)
		c.Checks = append(c.Checks, project.Check{Name: p.name, Run: offlineCommand + " " + p.check})
		if c.Format == "" && p.format != "" {
			c.Format = offlineCommand + " " + p.format
		}
	}
	return goals
}

// inactiveXML matches the parts of a pom.xml that a plain build does not run.
var inactiveXML = regexp.MustCompile(`(?s)<!--.*?-->|<reporting>.*?</reporting>|<profiles>.*?</profiles>`)

func detectMaven(p spec.Project) (spec.Commands, bool) {
	mvn := "mvn -B"
	if p.Has("mvnw") {
		mvn = "sh mvnw -B"
	}
	c := spec.Commands{
		Name: "Maven",
		Setup: []string{
			"# Surefire fetches its runner only when it starts, so start it, on no test. A broken build is for `test` to report.",
			mvn + " -q --fail-never test '-Dtest=*#bobRunsNoTest' -Dsurefire.failIfNoSpecifiedTests=false -DfailIfNoTests=false",
		},
		// A failing test must not keep later modules from running theirs.
		Test:         mvn + " -o test -Dmaven.test.failure.ignore=true",
		Report:       "**/target/surefire-reports/TEST-*.xml",
		ExamplePaths: `"src/**"`,
		ExampleCheck: mvn + " -o test -Dtest=DurationTest",
	}
	pom := inactiveXML.ReplaceAllString(p.Read("pom.xml"), "")
	if strings.Contains(pom, "<module>") {
		c.ExampleCheck += " -Dsurefire.failIfNoSpecifiedTests=false"
	}
	// Each has a command of its own, because Maven does not go on to the next goal after a failure.
	for _, goal := range addPlugins(&c, mavenPlugins, pom, mvn+" -o -q") {
		c.Setup = append(c.Setup, mvn+" -q --fail-never "+goal)
	}
	return c, p.Has("pom.xml")
}

var (
	gradleFiles = []string{"settings.gradle", "settings.gradle.kts", "build.gradle", "build.gradle.kts"}
	lineComment = regexp.MustCompile(`(?m)^\s*//.*`)
)

func detectGradle(p spec.Project) (spec.Commands, bool) {
	if !p.Has(gradleFiles...) {
		return spec.Commands{}, false
	}
	gradle := "gradle"
	if p.Has("gradlew") && p.Has("gradle/wrapper/gradle-wrapper.jar") {
		gradle = "sh gradlew"
	}
	var buildFiles strings.Builder
	for _, name := range p.Files() {
		if slices.Contains([]string{".gradle", ".kts"}, path.Ext(name)) {
			buildFiles.WriteString(lineComment.ReplaceAllString(p.Read(name), "") + "\n")
		}
	}
	if strings.Contains(buildFiles.String(), "com.android.") || strings.Contains(buildFiles.String(), "plugins.android.") {
		return spec.Commands{Name: "Gradle", Note: "The Android project is left out, because its tests need the Android SDK. " +
			"To run them, add the SDK to the fleet's sandbox.read, and a task such as testDebugUnitTest to test."}, true
	}
	c := spec.Commands{
		Name: "Gradle",
		// A result from the build cache would hide a flaky test.
		Test:         gradle + " --offline --continue --no-build-cache test",
		Report:       "**/build/test-results/test/TEST-*.xml",
		ExamplePaths: `"src/**"`,
		ExampleCheck: gradle + " --offline test --tests '*DurationTest'",
	}
	checkTasks := addPlugins(&c, gradlePlugins, buildFiles.String(), gradle+" --offline -q")
	tasks := append([]string{"test --tests bobRunsNoTest"}, checkTasks...)
	c.Setup = []string{
		gradle + " --version",
		"# Gradle fetches what a task needs only when it runs, so run them, on no test. A broken build is for `test` to report.",
		gradle + " -q --continue " + strings.Join(tasks, " ") + " || true",
	}
	return c, true
}
