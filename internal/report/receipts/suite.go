package receipts

import (
	"context"
	"path"
	"slices"

	"bob/internal/lang/testreport"
	"bob/internal/record/journal"
	"bob/internal/record/state"
)

// Tests compares the suite on the integration branch with the suite at the base.
// A count is nil if it is unknown, as it is without per-test results.
type Tests struct {
	// Before and After count the tests that pass.
	Before *int `json:"before"`
	After  *int `json:"after"`
	// Regressions counts the tests that passed at the base, and now fail or are missing without being Retired.
	Regressions *int     `json:"regressions"`
	Failing     []string `json:"failing_at_base"`
	// Retired lists the tests that a sprint renamed, or that changes_tests allowed it to remove.
	Retired []string `json:"retired"`
	Flaky   []string `json:"flaky"`
	// Unguarded lists what the suite and the checks could not have caught. It has no details, which may name paths of this machine.
	Unguarded []journal.Gap `json:"unguarded,omitempty"`
}

// compareTests compares the stored results of the two suites itself, so that it does not depend on the gates' verdict.
func compareTests(ctx context.Context, log journal.Log, run *state.Run) (Tests, error) {
	t := Tests{Failing: []string{}, Retired: []string{}, Flaky: []string{}}
	if run.Baseline == nil {
		return t, nil
	}
	t.Failing = append(t.Failing, run.Baseline.Failing...)
	t.Flaky = append(t.Flaky, run.Baseline.Flaky...)
	for _, gap := range run.Baseline.Unguarded() {
		t.Unguarded = append(t.Unguarded, journal.Gap{Kind: gap.Kind, Text: gap.Text})
	}
	before := run.Baseline.Suite
	after := run.Baseline.Suite
	for _, id := range run.Merges {
		s, _ := run.Sprint(id)
		after = s.Verdicts.Merged.Suite
		t.Retired = append(t.Retired, s.Verdicts.Merged.Retired...)
		for _, test := range slices.Concat(s.Verdicts.Gated.Flaky, s.Verdicts.Merged.Flaky) {
			t.Flaky = appendUnique(t.Flaky, test)
		}
	}
	t.Before = passedCount(before)
	t.After = passedCount(after)
	// The last part of a thread's name identifies the board's commands. Results of different commands are not comparable.
	sameCommands := path.Base(before.Thread) == path.Base(after.Thread)
	if t.Before == nil || t.After == nil || !sameCommands {
		return t, nil
	}

	atBase, _, err := log.Suite(ctx, before.Thread)
	if err != nil {
		return t, err
	}
	atTip, _, err := log.Suite(ctx, after.Thread)
	if err != nil {
		return t, err
	}
	delta := testreport.Compare(atBase.Tests, atTip.Tests)
	lost := slices.DeleteFunc(delta.Lost, func(test testreport.Test) bool { return slices.Contains(t.Retired, test.ID()) })
	t.Regressions = new(len(delta.Broken) + len(lost))
	return t, nil
}

// passedCount returns the number of tests that passed, or nil if there are no per-test results.
func passedCount(suite journal.SuiteSummary) *int {
	if !suite.PerTest {
		return nil
	}
	return &suite.Passed
}
