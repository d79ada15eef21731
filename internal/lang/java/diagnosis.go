package java

import "bob/internal/lang/spec"

var diagnosis = spec.Diagnosis{
	Cures: []spec.Cure{
		{
			Pattern: `in offline mode|available for offline mode`,
			Advice:  "Only `setup` has the network, so it must download all that the tests need, plugins included.",
		},
		{
			Pattern: `release version \d+ not supported|invalid (?:target|source) release|UnsupportedClassVersionError`,
			Advice:  "Install the JDK that the project asks for, and set JAVA_HOME to it.",
		},
	},
	Aborts:      []string{`The forked VM terminated without properly saying goodbye.*`, `Process 'Gradle Test Executor \d+' finished with non-zero.*`},
	Uncollected: "Check that the build has the engine for those tests (JUnit 5 needs Surefire 2.22, or useJUnitPlatform()), and skips none.",
	ModuleFiles: []string{"pom.xml", "build.gradle", "build.gradle.kts"},
	Unbuilt:     "List %s in the parent's <modules> or in settings.gradle, or build it too in `test`.",
	Settings:    []string{"**/{settings.xml,gradle.properties,settings.gradle,settings.gradle.kts}"},
	Logins:      `^ORG_GRADLE_PROJECT_\w+$`,
}
