package lang

import (
	"path"
	"regexp"
	"slices"
	"sync"

	"bob/internal/lang/spec"
)

// DiagnosisPattern returns a function that gives a pattern for any of the shared patterns, and any that field gives for a language.
// It is compiled at the first call. Empty patterns are left out, and ^ and $ match at each line.
func DiagnosisPattern(field func(spec.Diagnosis) []string, shared ...string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp {
		patterns := collect(func(l *spec.Language) []string { return field(l.Diagnosis) })
		return RunnerPattern(func(spec.Runner) []string { return nil }, slices.Concat(shared, patterns)...)
	})
}

var (
	notATest        = DiagnosisPattern(func(d spec.Diagnosis) []string { return []string{d.NotATest} })
	logins          = DiagnosisPattern(func(d spec.Diagnosis) []string { return []string{d.Logins} })
	matchesSettings = matcher(func(l *spec.Language) []string { return l.Diagnosis.Settings }, "**/{Makefile,.envrc,.env.example,.env.sample}")
)

// MayDefineTests reports whether a file is named and placed like one whose tests the project's suite should run.
func MayDefineTests(name string) bool {
	return Of(name).TestHeading != "" && IsTest(name) && IsCode(name) && !IsTestHelper(name) && !IsForeign(name)
}

// CountTests returns about how many tests a file defines.
func CountTests(content string) int {
	return len(testHeading().FindAllStringIndex(content, -1)) - len(notATest().FindAllStringIndex(content, -1))
}

// IsSettings reports whether a file is one in which tools may read variables by name.
func IsSettings(name string) bool {
	return (matchesSettings(name) || matchesManifest(name)) && !IsForeign(name)
}

// IsRegistryLogin reports whether a variable is one from which a package manager takes a login.
func IsRegistryLogin(variable string) bool { return logins().MatchString(variable) }

// ModuleFile returns the file, such as a go.mod, of the nearest module around a source file, or "" if it is in none.
func ModuleFile(source string, exists func(name string) bool) string {
	names := Of(source).Diagnosis.ModuleFiles
	for dir := path.Dir(source); len(names) > 0; dir = path.Dir(dir) {
		for _, name := range names {
			if exists(path.Join(dir, name)) {
				return path.Join(dir, name)
			}
		}
		if dir == "." || dir == "/" {
			break
		}
	}
	return ""
}
