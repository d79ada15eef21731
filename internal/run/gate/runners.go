package gate

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"bob/internal/config/board"
	"bob/internal/lang/testreport"
	"bob/internal/workspace/git"
)

var (
	identifier    = regexp.MustCompile(`^[\w.]+$`)
	scriptTest    = regexp.MustCompile(`\.(test|spec)\.[cm]?[jt]sx?$`)
	missingModule = regexp.MustCompile(`GOPROXY=off|missing go\.sum entry`)
	failureLine   = regexp.MustCompile(`FAIL|not ok|[●✕×✖]`)
)

const maxSelectedTests = 200

// noTestsCollected is pytest's exit code for a project that has no tests yet.
const noTestsCollected = 5

// selectionScript returns shell commands that narrow the board's own test command through the environment,
// where the runner allows that. Running more than was asked is always safe.
func (v variant) selectionScript() string {
	var names []string
	for _, t := range v.only {
		names = append(names, t.Func())
	}
	slices.Sort(names)
	names = slices.Compact(names)
	script := ""
	if v.uncached {
		script = `export GOFLAGS="$GOFLAGS -count=1"; `
	}
	if len(names) > 0 && len(names) <= maxSelectedTests && every(names, identifier.MatchString) {
		script += `export GOFLAGS="$GOFLAGS "'-run=^(` + strings.Join(names, "|") + `)$' ` +
			`PYTEST_ADDOPTS="$PYTEST_ADDOPTS -k '` + strings.Join(names, " or ") + `'"; `
	}
	return script
}

// unneededTestFiles returns the paths of the test files that the wanted tests surely do not need.
func unneededTestFiles(b board.Board, files []git.File, wanted []testreport.Test) []string {
	if len(wanted) == 0 {
		return nil
	}
	// A module's path need not end like its folder, so a file is left out only
	// where every wanted test has been placed in some other one.
	contains := func(f git.File, t testreport.Test) bool {
		if strings.HasSuffix(f.Path, "_test.go") {
			return strings.HasSuffix(t.Suite, "/"+path.Dir(b.ProjectPath(f.Path)))
		}
		return scriptTest.MatchString(f.Path) && strings.HasSuffix("/"+f.Path, "/"+t.Suite)
	}
	candidates := filter(files, func(f git.File) bool {
		return (strings.HasSuffix(f.Path, "_test.go") || scriptTest.MatchString(f.Path)) && !strings.Contains(b.ProjectPath(f.Path), "testdata/")
	})
	suites := slices.CompactFunc(slices.Clone(wanted), func(a, b testreport.Test) bool { return a.Suite == b.Suite })
	for _, t := range suites {
		if !slices.ContainsFunc(candidates, func(f git.File) bool { return contains(f, t) }) {
			return nil
		}
	}
	var others []string
	for _, f := range candidates {
		if !strings.Contains(b.Test, path.Base(f.Path)) && !slices.ContainsFunc(suites, func(t testreport.Test) bool { return contains(f, t) }) {
			others = append(others, f.Path)
		}
	}
	return others
}

// definesTest reports whether a file, named within the project, appears to define a test.
func definesTest(file, content string, test testreport.Test) bool {
	dir := path.Dir(file)
	if path.Ext(file) == ".go" && dir != "." && !strings.HasSuffix(test.Suite, "/"+path.Base(dir)) {
		return false
	}
	if test.Name == file || strings.HasPrefix(test.Name, file+" - ") { // the second is a doctest
		return true
	}
	if isSuiteFailure(test) || strings.HasSuffix(test.Suite, file) && path.Ext(file) != ".py" {
		return path.Ext(file) == ".go" || strings.Contains(test.Suite, strings.TrimSuffix(path.Base(file), path.Ext(file)))
	}
	return containsWord(content, test.Func())
}

func containsWord(text, word string) bool {
	return word != "" && strings.Contains(text, word) && regexp.MustCompile(`(^|\W)`+regexp.QuoteMeta(word)+`(\W|$)`).MatchString(text)
}

func isPackageScoped(name string) bool { return path.Ext(name) == ".go" }
