package gate

import (
	"slices"

	"bob/internal/config/board"
	"bob/internal/lang/testreport"
)

// allowedTestChanges is what a sprint's changes_tests lets it do to existing tests.
type allowedTestChanges struct {
	// patterns match the names of tests or of files.
	patterns []string
	// files lists the changed files that the patterns match.
	files []changedFile
}

func newAllowedTestChanges(patterns []string, changed []changedFile) allowedTestChanges {
	matched := filter(changed, func(f changedFile) bool { return board.Match(patterns, f.name) })
	return allowedTestChanges{patterns: patterns, files: matched}
}

// coversFile reports whether a file, named within the project, may change.
func (a allowedTestChanges) coversFile(name string) bool { return board.Match(a.patterns, name) }

// coversTest reports whether a test may change, because a pattern matches its name or a changed file that defined it.
func (a allowedTestChanges) coversTest(test testreport.Test) bool {
	return board.Match(a.patterns, test.ID()) ||
		board.Match(a.patterns, test.Name) ||
		board.Match(a.patterns, test.Func()) ||
		slices.ContainsFunc(a.files, func(f changedFile) bool { return f.definedTest(test) })
}
