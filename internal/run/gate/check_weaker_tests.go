package gate

import (
	"context"
	"slices"
	"strings"
	"time"

	"bob/internal/base/text"
	"bob/internal/lang/mutate"
	"bob/internal/lang/testreport"
	"bob/internal/record/journal"
	"bob/internal/workspace/git"
)

// maxWeakerMutants limits the mutants on which edited tests are compared with their old versions.
const maxWeakerMutants = 8

// checkWeakerTests requires the tests to catch the mutants that the old version of an edited test caught.
// Otherwise one sprint could empty a test, and the next could break its code. It is part of the gate old-tests.
func checkWeakerTests(ctx context.Context, c change, t *tester, s suites, touched []changedFile) (result, error) {
	oldFuncs, newFuncs := changedTestFuncs(touched)
	editedFuncs := oldFuncs.notIn(newFuncs)
	edited := filter(s.before.Tests, func(test testreport.Test) bool {
		return test.Outcome == testreport.Passed && len(editedFuncs.matching(test)) > 0 && !c.allowed.coversTest(test) && !s.isFlaky(test)
	})
	if len(edited) == 0 {
		return result{}, nil
	}

	var oldText strings.Builder
	for _, f := range editedFuncs.matching(edited...) {
		oldText.WriteString(f.text)
	}
	var testPaths []string
	for _, f := range touched {
		testPaths = append(testPaths, f.Path)
	}
	targets, err := calledFunctions(ctx, c.submission, testPaths, oldText.String())
	if err != nil {
		return result{}, err
	}
	mutants, err := makeMutants(ctx, c.submission, targets, maxWeakerMutants)
	if err != nil {
		return result{}, err
	}

	elapsed := t.stopwatch()
	anyKilled := false
	for i, m := range mutants {
		if anyKilled && !hasTimeForExtraMutant(i, elapsed(), s.after.Took) || elapsed() > max(s.after.Took, time.Minute) {
			break
		}
		compare := mutantComparison{change: c, tester: t, suites: s, touched: touched, mutant: m}
		killed, missed, err := compare.run(ctx, edited, true)
		if err == nil && len(missed) > 0 {
			// Another test may have taken over from the edited one, so run them all.
			killed, missed, err = compare.run(ctx, missed, false)
		}
		if err != nil {
			return result{}, err
		}
		if len(missed) > 0 {
			check := fail(journal.GateOldTests,
				"an existing test was made weaker: %s caught this planted fault, and now no test does\n%s\n%s",
				text.List(testIDs(missed), 3), text.Line(journalMutant(m).String(), 300), c.oldTestsRule())
			check.File = m.Path
			check.Line = m.Line
			return resultOf(check), nil
		}
		anyKilled = anyKilled || killed
	}
	return result{}, nil
}

// mutantComparison runs the new tests and the old tests on one mutant.
type mutantComparison struct {
	change change
	tester *tester
	suites suites
	// touched lists the files whose tests are reverted to get the old tests.
	touched []changedFile
	mutant  mutate.Mutant
}

// run reports whether an assertion of the new tests kills the mutant. If no new test fails at all,
// it returns those of oldTests that fail in their old version. With narrow set, it runs only the tests in question.
func (m mutantComparison) run(
	ctx context.Context, oldTests []testreport.Test, narrow bool,
) (killed bool, missed []testreport.Test, err error) {
	mutated, err := storeMutant(ctx, m.change.submission, m.mutant)
	if err != nil {
		return false, nil, err
	}
	withNew := variant{edits: []git.File{mutated}, timeout: m.suites.after.variantTimeout()}
	withOld := withNew
	if narrow {
		withNew.only = m.suites.affectedTests(m.change.changed)
		withOld.only = oldTests
	}
	run, err := m.tester.runVariant(ctx, withNew)
	caught := catchingTests(run, m.suites, nil)
	if err != nil || run.TimedOut || len(caught) > 0 {
		return !every(caught, testreport.Test.Crashed), nil, err
	}

	touched := slices.Clone(m.touched)
	if i := slices.IndexFunc(touched, func(f changedFile) bool { return f.Path == m.mutant.Path }); i >= 0 {
		// The mutated file has its tests inline, so one edit must bring both the mutant and the old tests.
		touched[i].new = m.mutant.Content
		withOld.edits = nil
	}
	reverted, err := revertTests(ctx, m.change.repo, touched)
	if err != nil {
		return false, nil, err
	}
	withOld.edits = slices.Concat(withOld.edits, reverted)
	run, err = m.tester.runVariant(ctx, withOld)
	outcomes := run.outcomes()
	return false, filter(oldTests, func(test testreport.Test) bool { return outcomes[test.ID()] == testreport.Failed }), err
}
