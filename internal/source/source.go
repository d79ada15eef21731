// Package source tells from a file's path what part it plays in a project.
package source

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
		"**/*_test.*", "**/test_*.*", "**/*.{test,spec}.*", "**/{test,tests}.{py,js,mjs,cjs,ts,rs,sh}", "**/conftest.py", "**/*{Test,Tests}.{java,kt}",
		"**/{test,tests,testdata,__tests__,__snapshots__,__mocks__,__fixtures__}/**")
}

// IsProse reports whether a file is documentation, which no test can fault.
func IsProse(name string) bool {
	return matches(strings.ToLower(name), "**/*.{md,mdx,rst,adoc,txt}", "**/{readme,license,licence,notice,copying,authors,changelog}")
}

// IsLock reports whether a tool writes a file to pin dependencies.
func IsLock(name string) bool {
	return slices.Contains([]string{"go.sum", "go.work.sum", "package-lock.json", "npm-shrinkwrap.json", "yarn.lock", "pnpm-lock.yaml", "bun.lock",
		"Cargo.lock", "poetry.lock", "uv.lock", "pdm.lock", "Pipfile.lock", "Gemfile.lock", "composer.lock"}, path.Base(name))
}

// IsPaperwork reports whether a repository could hold a file before it holds any code.
func IsPaperwork(name string) bool {
	return IsProse(name) || IsLock(name) || matches(name, ".*", ".*/**", "*.{yaml,yml,toml,json,cfg}", "go.mod")
}
