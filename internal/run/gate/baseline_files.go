package gate

import (
	"context"
	"path"
	"regexp"
	"slices"
	"strings"

	"bob/internal/lang"
	"bob/internal/lang/testreport"
	"bob/internal/workspace/git"
)

// maxTestFilesRead limits the test files that are read. Any further one is assumed to be collected.
const maxTestFilesRead = 1500

// testFile is a file that defines tests, related to the results of one run of the suite.
type testFile struct {
	git.File
	// name is the file's path within the project's folder.
	name string
	// suites lists the suites of the run that are named after the file, or after its package.
	suites []string
	// content is set only if the file had to be read.
	content   string
	collected bool
}

type testFiles []testFile

// readTestFiles returns the commit's test files, and whether a run reported a test from each.
// It returns none if the run shows nothing either way, as with only an exit code.
func (t *tester) readTestFiles(ctx context.Context, run suiteRun) (testFiles, error) {
	// A long output may have lost the lines that show tests running.
	ranNothing := len(run.Output) < maxOutputBytes && testreport.RanNoTests(run.Output)
	if !run.PerTest && !ranNothing {
		return nil, nil
	}
	all, err := t.projectFiles(ctx)
	if err != nil {
		return nil, err
	}
	var files testFiles
	for _, f := range all {
		if name := t.board.ProjectPath(f.Path); f.Mode.Regular() && lang.MayDefineTests(name) {
			files = append(files, testFile{File: f, name: name})
		}
	}
	reported := indexReport(run.Tests)
	files.assignSuites(reported.suites)

	var defining testFiles
	read := 0
	for _, f := range files {
		failed := slices.ContainsFunc(f.suites, func(suite string) bool { return reported.failedSuites[suite] })
		settled := len(f.suites) > 0 && !lang.PackageIsFolder(f.name) && !failed
		f.collected = true
		if !settled && read < maxTestFilesRead {
			read++
			if f.content, err = t.runner.repo.Read(ctx, f.File); err != nil {
				return nil, err
			}
			if len(f.content) > maxContentBytes || lang.CountTests(f.content) == 0 {
				continue
			}
			f.collected = reported.hasTestOf(f)
		}
		defining = append(defining, f)
	}
	return defining, nil
}

var nameSeparators = regexp.MustCompile(`[/.$:]+| > `)

func nameParts(name string) []string { return nameSeparators.Split(strings.Trim(name, "./"), -1) }

// assignSuites gives each suite to the files that it is named after. Runners write a path in many ways: with dots for
// slashes, from another folder, or with a class after it. So the longest start of a suite's name that ends a path wins.
// A package is named the other way round, by a name that ends in its folder.
func (files testFiles) assignSuites(suites []string) {
	byPath := map[string][]int{}
	byEnding := map[string][]int{}
	byFolder := map[string][]int{}
	for i, f := range files {
		if lang.PackageIsFolder(f.name) {
			byFolder[path.Dir(f.name)] = append(byFolder[path.Dir(f.name)], i)
			continue
		}
		parts := nameParts(strings.TrimSuffix(f.name, path.Ext(f.name)))
		whole := strings.Join(parts, ".")
		byPath[whole] = append(byPath[whole], i)
		for start := range len(nameParts(path.Dir(f.name))) {
			ending := strings.Join(parts[min(start+1, len(parts)-1):], ".")
			byEnding[ending] = append(byEnding[ending], i)
		}
	}
	for _, suite := range suites {
		var matched []int
		parts := nameParts(suite)
		for end := len(parts); end > 0 && matched == nil; end-- {
			start := strings.Join(parts[:end], ".")
			if matched = byPath[start]; matched == nil {
				matched = byEnding[start]
			}
		}
		for rest, more := suite, true; more && matched == nil; _, rest, more = strings.Cut(rest, "/") {
			matched = byFolder[rest]
		}
		if matched == nil {
			matched = byFolder["."]
		}
		for _, i := range matched {
			files[i].suites = append(files[i].suites, suite)
		}
	}
}

// reportIndex has the names in a report, for looking them up.
type reportIndex struct {
	suites []string
	// names has each test's function and each ending of its title, and then the suites that have such a test.
	names map[string][]string
	// failedSuites has the suites with any failure, and brokenSuites those that failed as a whole or crashed.
	failedSuites, brokenSuites map[string]bool
}

func indexReport(tests testreport.Report) reportIndex {
	index := reportIndex{names: map[string][]string{}, failedSuites: map[string]bool{}, brokenSuites: map[string]bool{}}
	for _, test := range tests {
		index.suites = append(index.suites, test.Suite)
		if test.Outcome == testreport.Failed {
			index.failedSuites[test.Suite] = true
		}
		if isSuiteFailure(test) || test.EndedItsPackage() {
			index.brokenSuites[test.Suite] = true
		}
		words := strings.Split(test.Name, " ")
		names := []string{test.Func()}
		for i := range words {
			names = append(names, strings.Join(words[i:], " "))
		}
		for _, name := range names {
			if !slices.Contains(index.names[name], test.Suite) {
				index.names[name] = append(index.names[name], test.Suite)
			}
		}
	}
	slices.Sort(index.suites)
	index.suites = slices.Compact(index.suites)
	return index
}

// hasTestOf reports whether the report has a test that a file defines, or says that its suite broke.
func (index reportIndex) hasTestOf(f testFile) bool {
	isPackage := lang.PackageIsFolder(f.name)
	if slices.ContainsFunc(f.suites, func(suite string) bool { return !isPackage || index.brokenSuites[suite] }) {
		return true
	}
	// The name of a test program says nothing about the files that it is built from.
	if lang.Of(f.name).TestsArePrograms {
		return len(index.suites) > 0
	}
	functions := lang.Functions(f.name, f.content)
	if len(functions) == 0 {
		// bob cannot read the language, so any word may be a test's name.
		return slices.ContainsFunc(identifier.FindAllString(f.content, -1), func(word string) bool { return index.names[word] != nil })
	}
	// The package at the top of a module need not be named after its folder.
	folder := path.Dir(f.name)
	fits := func(suite string) bool {
		return !isPackage || folder == "." || slices.Contains(f.suites, suite) || strings.Contains(suite, path.Base(folder))
	}
	return slices.ContainsFunc(functions, func(function lang.Function) bool { return slices.ContainsFunc(index.names[function.Name], fits) })
}

var identifier = regexp.MustCompile(`\w+`)

func (files testFiles) uncollected() testFiles {
	return filter(files, func(f testFile) bool { return !f.collected })
}

func (files testFiles) paths() (paths []string) {
	for _, f := range files {
		paths = append(paths, f.Path)
	}
	return paths
}

// defining returns the source of the files that some failed tests are in.
func (files testFiles) defining(failures []testreport.Test) string {
	suites := map[string]bool{}
	for _, test := range failures {
		suites[test.Suite] = true
	}
	var source strings.Builder
	for _, f := range files {
		if source.Len() < maxScriptOutputBytes && slices.ContainsFunc(f.suites, func(suite string) bool { return suites[suite] }) {
			source.WriteString(f.content)
		}
	}
	return source.String()
}

// unreportedIn returns how many of the tests in the files of a failed suite have no result in a run.
func (files testFiles) unreportedIn(suite string, run suiteRun) int {
	defined := 0
	for _, f := range files {
		if slices.Contains(f.suites, suite) {
			defined += lang.CountTests(f.content)
		}
	}
	reported := map[string]bool{}
	for _, test := range run.Tests {
		if test.Suite == suite && !isSuiteFailure(test) {
			reported[test.Func()] = true
		}
	}
	return max(defined-len(reported), 0)
}
