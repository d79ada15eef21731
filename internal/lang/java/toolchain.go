package java

import (
	"cmp"
	"regexp"
	"strings"

	"bob/internal/lang/spec"
)

var toolchain = spec.Toolchain{
	OfflineEnv: spec.Env{"MAVEN_ARGS": "--offline"},
	HomeEnv:    homeEnv,

	Roots:          []spec.Root{{Variable: "JAVA_HOME"}, {Variable: "MAVEN_HOME"}, {Variable: "M2_HOME"}, {Variable: "GRADLE_HOME"}},
	InstallMarks:   []string{"lib/modules", "lib/*.jar"},
	PrivateFolders: []string{".m2", ".gradle"},

	Caches:   caches,
	Settings: settings,
	// No process outlives its command, so a daemon would only leave stale locks behind.
	HomeFiles: map[string]string{".gradle/gradle.properties": "org.gradle.daemon=false\norg.gradle.welcome=never\n"},
}

// homeEnv is needed because Java takes the home folder from the user database, not from HOME.
func homeEnv(home string) spec.Env {
	env := spec.Env{"GRADLE_USER_HOME": home + "/.gradle"}
	if !strings.ContainsAny(home, " \t") { // Maven splits MAVEN_OPTS at spaces.
		env["MAVEN_OPTS"] = "-Duser.home=" + home
	}
	return env
}

func caches(user spec.User) []spec.Cache {
	gradle := cmp.Or(user.Env["GRADLE_USER_HOME"], user.Home+"/.gradle")
	return []spec.Cache{
		{Name: "maven", Tool: "java", Host: user.Home + "/.m2/repository", Link: ".m2/repository"},
		{Name: "gradle", Tool: "java", Host: gradle + "/caches", Link: ".gradle/caches"},
		// A project's wrapper downloads the build tool itself.
		{Name: "maven-wrapper", Tool: "java", Host: user.Home + "/.m2/wrapper", Link: ".m2/wrapper"},
		{Name: "gradle-wrapper", Tool: "java", Host: gradle + "/wrapper", Link: ".gradle/wrapper"},
	}
}

func settings(user spec.User) []spec.SettingsFile {
	return []spec.SettingsFile{{Path: ".m2/settings.xml", Sources: []string{user.Home + "/.m2/settings.xml"}, Filter: keepMirrors}}
}

var (
	mirrorsAndProxies = regexp.MustCompile(`(?s)<mirrors>.*?</mirrors>|<proxies>.*?</proxies>`)
	xmlSecrets        = regexp.MustCompile(`(?s)<!--.*?-->|<username>.*?</username>|<password>.*?</password>`)
)

// keepMirrors returns only the mirrors and proxies of a settings.xml, without their user names and passwords.
func keepMirrors(content string) string {
	kept := strings.Join(mirrorsAndProxies.FindAllString(xmlSecrets.ReplaceAllString(content, ""), -1), "\n")
	if kept == "" {
		return ""
	}
	return "<settings>\n" + kept + "\n</settings>\n"
}
