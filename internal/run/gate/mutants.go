package gate

import (
	"context"
	"hash/fnv"
	"slices"
	"strings"
	"time"

	"bob/internal/base/text"
	"bob/internal/lang"
	"bob/internal/lang/mutate"
	"bob/internal/lang/testreport"
	"bob/internal/record/journal"
	"bob/internal/workspace/git"
)

// maxExtraMutants limits the mutants that are tried when no kill is required, or no longer is.
const maxExtraMutants = 4

// makeMutants returns at most limit mutants of the targets.
// They are seeded by the commit's tree, so that anyone who repeats the gate gets the same ones.
func makeMutants(ctx context.Context, sub submission, targets []mutate.File, limit int) ([]mutate.Mutant, error) {
	tree, err := sub.repo.Tree(ctx, sub.commit)
	if err != nil {
		return nil, err
	}
	seed := fnv.New64a()
	_, _ = seed.Write([]byte(tree))
	return mutate.Plant(targets, seed.Sum64(), limit), nil
}

// storeMutant returns the edit that applies a mutant.
func storeMutant(ctx context.Context, sub submission, m mutate.Mutant) (git.File, error) {
	return sub.repo.WithContent(ctx, findFile(sub.files, m.Path), m.Content)
}

func journalMutant(m mutate.Mutant) journal.Mutant {
	return journal.Mutant{File: m.Path, Line: m.Line, Was: text.Line(m.Was, 200), Now: text.Line(m.Now, 200)}
}

// hasTimeForExtraMutant reports whether one more mutant fits into half of the suite's time, or one second if that is more.
// The first mutant always fits.
func hasTimeForExtraMutant(tried int, spent, suiteTook time.Duration) bool {
	if tried == 0 {
		return true
	}
	perMutant := spent / time.Duration(tried)
	return tried < maxExtraMutants && spent+perMutant <= max(suiteTook/2, time.Second)
}

// catchingTests returns the failures, in a run on a mutant, of tests that pass without it.
// If among is not empty, only those tests count. Without per-test results, one entry stands for the whole suite.
func catchingTests(run suiteRun, s suites, among []testreport.Test) []testreport.Test {
	if !s.after.PerTest {
		if run.ok() || testreport.DidNotBuild(run.Output) {
			return nil
		}
		return []testreport.Test{{Name: "suite", Outcome: testreport.Failed, Output: run.Output}}
	}
	unmutated := s.after.outcomes()
	counts := setOf(testIDs(among))
	return filter(run.failures(), func(test testreport.Test) bool {
		return unmutated[test.ID()] == testreport.Passed && !s.isFlaky(test) && (len(among) == 0 || counts[test.ID()])
	})
}

// calledFunctions returns the lines of the functions that some test code calls.
// It looks only in the product files that the test files are named after.
func calledFunctions(ctx context.Context, sub submission, testPaths []string, testCode string) ([]mutate.File, error) {
	var targets []mutate.File
	for _, f := range sub.files {
		hasTestFile := slices.ContainsFunc(testPaths, func(testPath string) bool { return lang.IsNamedAfter(testPath, f.Path) })
		if !hasTestFile || !f.Mode.Regular() || !mutate.Supports(f.Path) || lang.IsTest(sub.board.ProjectPath(f.Path)) {
			continue
		}
		content, err := sub.repo.Read(ctx, f)
		if err != nil {
			return nil, err
		}
		target := mutate.File{Path: f.Path, Content: content}
		for _, function := range lang.Functions(f.Path, content) {
			if !strings.Contains(testCode, function.Name+"(") {
				continue
			}
			for line := function.Start; line <= function.End; line++ {
				target.Lines = append(target.Lines, line)
			}
		}
		targets = append(targets, target)
	}
	return targets, nil
}

// describeMissingMutants says that bob has no mutants for the languages of some files. It returns "" if it has them for all.
func describeMissingMutants(files []changedFile) string {
	var names []string
	for _, f := range filter(files, changedFile.lacksMutants) {
		names = append(names, lang.Of(f.name).Name)
	}
	if len(names) == 0 {
		return ""
	}
	slices.Sort(names)
	return "bob has no mutants for " + strings.Join(slices.Compact(names), ", ")
}
