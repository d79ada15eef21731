package java

import (
	"regexp"
	"strings"

	"bob/internal/lang/spec"
)

const linters = `checkstyle|spotless|spotbugs|pmd|detekt|ktlint`

var lintConfigs = []spec.LintConfig{
	{Glob: "**/{checkstyle,spotbugs,findbugs,pmd,detekt}*.{xml,yml,yaml}"},
	{Glob: "**/{checkstyle,spotbugs,pmd,detekt}/*.{xml,yml,yaml}"},
	{Glob: "**/pom.xml", Part: mavenLintSettings},
	{Glob: "**/build.{gradle,gradle.kts}", Part: gradleLintSettings},
}

var taskFiles = []spec.TaskFile{
	{Runners: []string{"mvn", "mvnw"}, Glob: "**/.mvn/{maven,jvm}.config"},
}

var (
	mavenPlugin       = regexp.MustCompile(`(?s)<plugin>.*?</plugin>`)
	mavenLintPlugin   = regexp.MustCompile(`<artifactId>[^<]*(?:` + linters + `)`)
	mavenLintProperty = regexp.MustCompile(`<(?:` + linters + `)\.[^>]*>[^<]*`)
	gradleLintBlock   = regexp.MustCompile(`(?m)^[ \t]*(?:` + linters + `)\w*[ \t]*[{.]`)
)

// mavenLintSettings returns the linters' plugins and properties in a pom.xml, without white space.
func mavenLintSettings(pom string) string {
	settings := mavenLintProperty.FindAllString(pom, -1)
	for _, plugin := range mavenPlugin.FindAllString(pom, -1) {
		if mavenLintPlugin.MatchString(plugin) {
			settings = append(settings, plugin)
		}
	}
	return strings.Join(strings.Fields(strings.Join(settings, "")), "")
}

// gradleLintSettings returns the statements of a build script that start with a linter's name, without white space.
func gradleLintSettings(script string) string {
	var settings []string
	for _, at := range gradleLintBlock.FindAllStringIndex(script, -1) {
		depth := 0
		for line := range strings.Lines(script[at[0]:]) {
			settings = append(settings, strings.Fields(line)...)
			depth += strings.Count(line, "{") - strings.Count(line, "}")
			if depth <= 0 {
				break
			}
		}
	}
	return strings.Join(settings, "")
}
