// Package lang tells what part a file plays in a project, and what it defines.
package lang

import (
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

func matches(name string, patterns ...string) bool {
	return slices.ContainsFunc(patterns, func(p string) bool { return doublestar.MatchUnvalidated(p, name) })
}

// IsTest reports whether a file is a test, or a fixture or helper of tests.
func IsTest(name string) bool {
	return matches(name,
		"**/*{_test,_tests,_spec,-test}.*", "**/test_*.{py,sh,c,cc,cpp,rb}", "**/*.{test,spec,test-d}.*", "**/{test,tests}.{py,js,mjs,cjs,ts,rs,sh}",
		"**/conftest.py", "**/*{Test,Tests}.{java,kt}", "**/*.{snap,golden}",
		"**/{test,tests,testdata,test-data,test_data,fixtures,testutil,testutils,__tests__,__snapshots__,__mocks__,__fixtures__}/**",
		"spec/**/*.{js,mjs,cjs,ts,rb}") ||
		!IsSource(name) && matches(name, "**/{golden,goldens,snapshots,expected}/**", "**/*.{expected,approved}{,.*}")
}

// IsSource reports whether a file is written in a programming language.
func IsSource(name string) bool {
	return matches(name, "**/*.{go,py,js,jsx,mjs,cjs,ts,tsx,mts,cts,vue,svelte,rs,java,kt,scala,c,h,cc,cpp,hpp,cs,swift,rb,php,pl,lua,ex,exs,hs,ml,zig,dart,sh,bash}")
}

// IsCode reports whether a file is source that tests are expected to run.
func IsCode(name string) bool {
	return IsSource(name) && !matches(name, "**/*.d.{ts,mts,cts}", "**/*.config.{js,mjs,cjs,ts,mts}", "**/.*/**", "**/.*", "{docs,doc,examples,example,benches,benchmarks}/**", "{setup,noxfile}.py")
}

// IsProse reports whether a file is documentation, which no test can fault.
func IsProse(name string) bool {
	return matches(strings.ToLower(name), "**/*.{md,markdown,mdx,rst,adoc,txt}", "**/{readme,license,licence,notice,copying,authors,changelog}") && !IsManifest(name)
}

// IsLock reports whether a tool writes a file to pin dependencies.
func IsLock(name string) bool {
	return slices.Contains([]string{"go.sum", "go.work.sum", "package-lock.json", "npm-shrinkwrap.json", "yarn.lock", "pnpm-lock.yaml", "bun.lock",
		"Cargo.lock", "poetry.lock", "uv.lock", "pdm.lock", "Pipfile.lock", "Gemfile.lock", "composer.lock"}, path.Base(name))
}

// IsManifest reports whether a file names a project's dependencies.
func IsManifest(name string) bool {
	return IsLock(name) || matches(name, "**/{go.mod,go.work,package.json,pyproject.toml,setup.py,setup.cfg,requirements*.txt,Pipfile,Cargo.toml,pom.xml}")
}

// IsPaperwork reports whether a repository could hold a file before it holds any code.
func IsPaperwork(name string) bool {
	return IsProse(name) || IsLock(name) || matches(name, ".*", ".*/**", "*.{yaml,yml,toml,json,cfg,txt}", "go.mod")
}

// TestPlaces lists where the tests of a source file would usually go.
func TestPlaces(name string) []string {
	dir := path.Dir(name)
	ext := path.Ext(name)
	stem := strings.TrimSuffix(path.Base(name), ext)
	switch ext {
	case ".rs":
		return []string{name}
	case ".go":
		return []string{path.Join(dir, stem+"_test.go")}
	}
	var places []string
	for _, folder := range []string{dir, "tests", "test", path.Join(dir, "tests"), path.Join(dir, "__tests__"), strings.Replace(dir, "src/main", "src/test", 1)} {
		for _, file := range []string{"test_" + stem, stem + "_test", stem + ".test", stem + ".spec", stem + "Test"} {
			places = append(places, path.Join(folder, file+ext))
		}
	}
	return places
}
