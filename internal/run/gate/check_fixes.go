package gate

import (
	"context"
	"slices"

	"bob/internal/lang"
	"bob/internal/record/journal"
	"bob/internal/record/state"
)

// fixedFindings returns the blocking findings that the worker says are fixed.
func fixedFindings(s state.Sprint) []state.Finding {
	return filter(s.Verdicts.Findings, func(f state.Finding) bool { return f.Blocks() && f.Response.Action == journal.Fixed })
}

// checkFixes requires, for each blocking finding that is said to be fixed,
// a test that passes now and fails on the code on which the finding was raised.
func checkFixes(ctx context.Context, c change, t *tester, s suites) (result, error) {
	var res result
	// Findings that were raised on the same commit share one run.
	redByCommit := map[string]redTests{}
	for _, finding := range fixedFindings(c.sprint) {
		changes, err := c.repo.Changes(ctx, finding.Commit, c.commit)
		if err != nil {
			return res, err
		}
		fix, err := classifyFiles(ctx, c.submission, changes)
		if err != nil {
			return res, err
		}
		switch {
		case len(fix) == 0:
			res.add(fail(journal.GateFix,
				"%s is said to be fixed, but nothing has changed\nFix it, or decline it with a reason.", finding.ID))
		case finding.Harness && finding.Repro != "":
			run, err := verifyScript(ctx, c, t, s, finding.Repro)
			if err != nil {
				return res, err
			}
			res.flaky = append(res.flaky, run.flaky...)
			if fault := scriptFault(finding.Repro, run.Result); fault != "" {
				res.add(fail(journal.GateFix, "%s is said to be fixed, but %s", finding.ID, fault))
			}
		case finding.Harness:
			// The rule that raised the finding runs again in the next audit.
		case !needsRegressionTest(c.submission, finding.File, fix):
			res.add(notApplicable(journal.GateFix, "%s is in a test, a manifest or a document, so no regression test applies", finding.ID))
		default:
			// A test that came with a merge since the finding is not the sprint's own work.
			bringsTest := slices.ContainsFunc(fix, func(f changedFile) bool { return f.changesTests() && c.changesPath(f.Path) })
			red, known := redByCommit[finding.Commit]
			if !known && bringsTest {
				red, err = runWithoutCode(ctx, t, s.withFlaky(res.flaky), fix)
				if err != nil {
					return res, err
				}
				redByCommit[finding.Commit] = red
			}
			res.add(judgeFix(finding.ID, red))
		}
	}
	return res, nil
}

// needsRegressionTest reports whether the fix of a finding in a file needs a test.
// The fix of a finding in a test file needs one only if it changes the product.
func needsRegressionTest(sub submission, file string, fix []changedFile) bool {
	if lang.IsProse(file) || lang.IsManifest(file) {
		return false
	}
	changesProduct := slices.ContainsFunc(fix, func(f changedFile) bool {
		return f.role == roleProduct && (f.changesCode() || !lang.IsSource(f.Path))
	})
	return changesProduct || !lang.IsTest(sub.board.ProjectPath(file))
}

func judgeFix(findingID string, red redTests) journal.Check {
	switch {
	case red.failed:
		return pass(journal.GateFix, "the fix of %s is proven: before it, %s failed", findingID, red)
	case red.found:
		return notApplicable(journal.GateFix,
			"the tests of the fix of %s do not build without it, which is weaker than failing", findingID)
	}
	return fail(journal.GateFix, "the fix of %s has no regression test\n"+
		"Add a test that the suite runs, that passes now and would fail on the code that the reviewer saw. "+
		"If no test can show this fault, decline the finding and say so.", findingID)
}

// rerunRepros runs the repros of the fixed findings again, so that the critic can be told what they do now.
// It returns no check, because a repro may itself be wrong.
func rerunRepros(ctx context.Context, t *tester, s state.Sprint) (result, error) {
	var res result
	for _, finding := range fixedFindings(s) {
		if finding.Reproduced != journal.ReproFails {
			continue
		}
		c, err := t.openClean(ctx)
		if err != nil {
			return res, err
		}
		outcome, _, err := c.Reproduce(ctx, finding.Repro)
		if err != nil {
			return res, err
		}
		if res.repros == nil {
			res.repros = map[string]journal.Repro{}
		}
		res.repros[finding.ID] = outcome
	}
	return res, nil
}
