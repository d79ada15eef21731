package lang

import (
	"path"
	"slices"
	"strings"

	"bob/internal/base/text"
	"bob/internal/lang/spec"
)

// These match the globs of every language, and the conventions that are not tied to one.
var (
	matchesTest = matcher(func(l *spec.Language) []string { return l.Tests },
		"**/*{_test,_tests,_spec,-test}.*", "**/*.{test,spec}.*", "**/*.{snap,golden}",
		"**/{test,tests,testdata,test-data,test_data,fixtures,testutil,testutils}/**")
	matchesExpectedOutput = matcher(func(*spec.Language) []string { return nil },
		"**/{golden,goldens,snapshots,expected}/**", "**/*.{expected,approved}{,.*}")
	matchesTestHelper = matcher(func(l *spec.Language) []string { return l.TestHelpers },
		"**/{test,tests}/{common,helper,helpers,util,utils}.*")
	matchesNotCode = matcher(func(l *spec.Language) []string { return l.NotCode },
		"**/.*/**", "**/.*", "{docs,doc,examples,example,benches,benchmarks}/**")
	matchesManifest    = matcher(func(l *spec.Language) []string { return l.Manifests })
	matchesStarterFile = matcher(func(l *spec.Language) []string { return l.StarterFiles },
		".*", ".*/**", "*.{yaml,yml,toml,json,cfg,txt}")
)

// IsTest reports whether a file is a test, or a fixture or helper of tests.
func IsTest(name string) bool {
	return matchesTest(name) || !IsSource(name) && matchesExpectedOutput(name)
}

// IsTestHelper reports whether a file contains helpers that tests share.
func IsTestHelper(name string) bool { return matchesTestHelper(name) }

// IsSource reports whether a file is written in a programming language.
func IsSource(name string) bool { return Of(name) != unknown }

// IsCode reports whether a file is source that tests are expected to run.
func IsCode(name string) bool { return IsSource(name) && !matchesNotCode(name) }

// IsProse reports whether a file is documentation, which no test checks.
// A text file that steers a build is not, and a language says so by listing it among its manifests.
func IsProse(name string) bool {
	const documents, paperwork = "**/*.{md,markdown,mdx,rst,adoc,txt}", "**/{readme,license,licence,notice,copying,authors,changelog}"
	return matches(strings.ToLower(name), documents, paperwork) && !IsManifest(name)
}

// IsLock reports whether a file is one that a tool writes to pin dependencies.
func IsLock(name string) bool {
	return slices.ContainsFunc(all, func(l *spec.Language) bool { return slices.Contains(l.Locks, path.Base(name)) })
}

// IsManifest reports whether a file names a project's dependencies or describes its build.
func IsManifest(name string) bool { return IsLock(name) || matchesManifest(name) }

// IsStarterFile reports whether a repository could have a file before it has any code.
func IsStarterFile(name string) bool {
	return IsProse(name) || IsLock(name) || matchesStarterFile(name)
}

// IsDependencyFolder reports whether a folder of this name contains installed packages, as node_modules does.
func IsDependencyFolder(name string) bool {
	return slices.ContainsFunc(all, func(l *spec.Language) bool { return slices.Contains(l.DependencyFolders, name) })
}

// IsForeign reports whether a file belongs to a dependency, or to a sample project that tests use as data.
func IsForeign(name string) bool {
	return slices.ContainsFunc(strings.Split(path.Dir(name), "/"), func(folder string) bool {
		foreign := []string{"vendor", "third_party", "testdata", "test-data", "test_data", "fixtures", "__fixtures__"}
		return slices.Contains(foreign, folder) || IsDependencyFolder(folder)
	})
}

// Artifacts returns gitignore patterns for the build artifacts of every language, in a repository whose project is in dir.
func Artifacts(dir string) []string {
	patterns := collect(func(l *spec.Language) []string { return l.Artifacts })
	for _, name := range collect(func(l *spec.Language) []string { return l.TopArtifacts }) {
		for _, pattern := range []string{"/" + name + "/", path.Join("/", dir, name) + "/"} {
			if !slices.Contains(patterns, pattern) {
				patterns = append(patterns, pattern)
			}
		}
	}
	return patterns
}

// PackageIsFolder reports whether a file is compiled with the others of its folder, even if none imports it.
func PackageIsFolder(name string) bool { return Of(name).PackageIsFolder }

func stem(name string) string { return strings.TrimSuffix(path.Base(name), path.Ext(name)) }

// IsNamedAfter reports whether a test file is named after a source file, and is in a place from which it can test it.
func IsNamedAfter(test, source string) bool {
	return strings.Contains(path.Base(test), stem(source)) && (!PackageIsFolder(test) || path.Dir(test) == path.Dir(source))
}

// TestPlaces returns the paths where the tests of a source file would usually go.
func TestPlaces(name string) (places []string) {
	if ownPlaces := Of(name).TestPlaces; ownPlaces != nil {
		return ownPlaces(name)
	}
	dir := path.Dir(name)
	folders := []string{dir, "tests", "test", "spec", path.Join(dir, "tests"), path.Join(dir, "__tests__"), strings.Replace(dir, "src/main", "src/test", 1)}
	base := stem(name)
	for _, folder := range folders {
		for _, file := range []string{"test_" + base, base + "_test", base + "_spec", base + ".test", base + ".spec", base + "Test"} {
			places = append(places, path.Join(folder, file+path.Ext(name)))
		}
	}
	return places
}

// MayConfigureTests reports whether a file of this name can have a [RunnerPart].
func MayConfigureTests(name string) bool {
	_, found := runnerConfigOf(name)
	return found
}

// RunnerPart returns the part of a file that decides which tests run and how
// they are judged, or "" if it has none. A manifest's dependencies are not in it.
func RunnerPart(name, content string) string {
	config, found := runnerConfigOf(name)
	switch {
	case !found || content == "":
		return ""
	case config.Part == nil:
		return content
	}
	return config.Part(text.Decode([]byte(content)))
}

// runnerConfigOf prefers a configuration that covers the whole file to one that covers a part.
func runnerConfigOf(name string) (config spec.RunnerConfig, found bool) {
	for _, c := range collect(func(l *spec.Language) []spec.RunnerConfig { return l.RunnerConfigs }) {
		if (!found || c.Part == nil) && matches(name, c.Glob) {
			config, found = c, true
		}
	}
	return config, found
}
