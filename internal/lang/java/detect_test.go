package java

import (
	"strings"
	"testing"

	"bob/internal/lang/spec/spectest"
)

func TestMavensPluginsBecomeChecks(t *testing.T) {
	const pom = `<artifactId>spotless-maven-plugin</artifactId><!-- <artifactId>maven-pmd-plugin</artifactId> -->
<reporting><artifactId>maven-checkstyle-plugin</artifactId></reporting>`
	c, _ := detectMaven(spectest.Project(spectest.Files{"pom.xml": pom, "mvnw": ""}))
	spectest.Expect(t, c, "test: sh mvnw -B -o test -Dmaven.test.failure.ignore=true",
		"format: sh mvnw -B -o -q spotless:apply", "spotless: sh mvnw -B -o -q spotless:check")
	if !strings.HasSuffix(c.Setup[len(c.Setup)-1], "--fail-never spotless:check") {
		t.Errorf("setup does not fetch the plugin: %q", c.Setup)
	}
}

func TestGradle(t *testing.T) {
	const flags = " --offline --continue --no-build-cache test"
	for name, c := range map[string]struct {
		files spectest.Files
		want  []string
	}{
		"wrapper": {
			spectest.Files{"build.gradle": "// id 'pmd'", "gradlew": "", "gradle/wrapper/gradle-wrapper.jar": ""}, []string{"test: sh gradlew" + flags},
		},
		"a wrapper without its jar": {spectest.Files{"build.gradle": "", "gradlew": ""}, []string{"test: gradle" + flags}},
		"plugins of a module": {
			spectest.Files{"settings.gradle.kts": "", "lib/build.gradle.kts": "plugins {\n  checkstyle\n  id(\"com.diffplug.spotless\")\n}"},
			[]string{
				"test: gradle" + flags, "format: gradle --offline -q spotlessApply",
				"spotless: gradle --offline -q spotlessCheck", "checkstyle: gradle --offline -q checkstyleMain checkstyleTest",
			},
		},
		"android": {spectest.Files{"build.gradle": "id 'com.android.application'"}, []string{"test: "}},
	} {
		t.Run(name, func(t *testing.T) {
			got, _ := detectGradle(spectest.Project(c.files))
			spectest.Expect(t, got, c.want...)
		})
	}
}
