package gate

import (
	"context"
	"slices"

	"bob/internal/base/text"
	"bob/internal/lang/testreport"
	"bob/internal/record/journal"
)

// minExpectedFailures is how many failures must be expected at the base before seeing none there counts against a change.
// With three expected, the chance of seeing none is 5%.
const minExpectedFailures = 3

const flakyAdvice = "Find the race, or the dependence on time, order, chance or what an earlier run left, and remove it."

// checkNewFlakes refuses a change that is to blame for a test that was flaky in the suite.
// It returns no check if no test was flaky.
func checkNewFlakes(ctx context.Context, c change, t *tester, s suites) (result, error) {
	var res result
	for _, f := range s.after.Flaky {
		res.flaky = append(res.flaky, f.ID)
	}
	blamed, err := blameFlakes(ctx, c, t, s)
	switch {
	case err != nil:
	case len(blamed) > 0:
		res.add(fail(journal.GateFlaky,
			"fails only sometimes, and did not before this change: %s\n%s", text.List(blamed, 10), flakyAdvice))
	case len(res.flaky) > 0:
		res.add(pass(journal.GateFlaky, "failed, and then passed when run again: %s", text.List(res.flaky, 10)))
	}
	return res, err
}

// blameFlakes returns the ids of the flaky tests that the change caused:
// new tests, and old tests that now fail so often that their clean runs at the base cannot be luck.
func blameFlakes(ctx context.Context, c change, t *tester, s suites) ([]string, error) {
	var blamed []string
	before := s.before.outcomes()
	failureRates := map[string]float64{}
	for _, f := range s.after.Flaky {
		if before[f.ID] == "" {
			blamed = append(blamed, f.ID)
		} else if f.Failures > 0 && !listsFlake(s.before.Flaky, f.ID) {
			failureRates[f.ID] = float64(f.Failures) / float64(f.Reruns)
		}
	}
	suspects := filter(s.before.Tests, func(test testreport.Test) bool { return failureRates[test.ID()] > 0 })
	if len(suspects) == 0 || len(blamed) > 0 {
		return blamed, nil
	}

	base := t.at(c.base)
	defer base.close()
	counts, err := base.countFailures(ctx, s.before, variant{only: suspects}, maxConfirmingRuns, failedOnce)
	for _, f := range counts {
		expectedFailures := float64(f.Reruns) * failureRates[f.ID]
		if f.Failures == 0 && expectedFailures >= minExpectedFailures {
			blamed = append(blamed, f.ID)
		}
	}
	return blamed, err
}

// checkNewTestsRepeat runs the tests that the sprint wrote once more, on the unaltered commit. It is the control for the gates
// after it: a test that fails merely because it is run again, or run alone, would seem to be red and to kill every mutant.
// It returns a check only if it fails.
func checkNewTestsRepeat(ctx context.Context, c change, t *tester, s suites) (result, error) {
	written := s.writtenTests(c.changed)
	if len(written) == 0 {
		return result{}, nil
	}
	// failuresAmong runs some tests, or all for nil, and returns the written tests that failed.
	failuresAmong := func(only []testreport.Test) ([]testreport.Test, error) {
		run, err := t.runVariant(ctx, variant{only: only, uncached: true, timeout: s.after.variantTimeout()})
		outcomes := run.outcomes()
		return filter(written, func(test testreport.Test) bool { return outcomes[test.ID()] == testreport.Failed }), err
	}
	failing, err := failuresAmong(written)
	if err != nil || len(failing) == 0 {
		return result{}, err
	}

	// A test that passes with the whole suite, and fails alone every time, is not flaky: it needs another test to run first.
	failWithAll, err := failuresAmong(nil)
	if err != nil {
		return result{}, err
	}
	failAloneAgain, err := failuresAmong(written)
	if err != nil {
		return result{}, err
	}
	t.testsNeedEachOther = true
	before := s.before.outcomes()
	blamed := filter(failing, func(test testreport.Test) bool {
		needsOthers := !slices.Contains(failWithAll, test) && slices.Contains(failAloneAgain, test)
		return before[test.ID()] == "" && !needsOthers
	})
	if len(blamed) == 0 {
		return result{}, nil
	}
	return resultOf(fail(journal.GateFlaky, "new, and failed when run again: %s\n%s", text.List(testIDs(blamed), 10), flakyAdvice)), nil
}
