package receipts

import (
	"context"
	"path"
	"slices"

	"bob/internal/lang/testreport"
	"bob/internal/record/journal"
	"bob/internal/record/state"
)

// Tests sets the suite on the integration branch against the suite at the base.
// A count is nil where the suite names no tests.
type Tests struct {
	Before      *int     `json:"before"` // that pass
	After       *int     `json:"after"`
	Regressions *int     `json:"regressions"`
	Failing     []string `json:"failing_at_base"`
	Retired     []string `json:"retired"` // renamed, or removed by leave of changes_tests
	Flaky       []string `json:"flaky"`
}

// testsOf compares the two reports afresh, and so checks the gates' word.
func testsOf(ctx context.Context, log journal.Log, run *state.Run) (Tests, error) {
	t := Tests{Failing: []string{}, Retired: []string{}, Flaky: []string{}}
	if run.Baseline == nil {
		return t, nil
	}
	t.Failing = append(t.Failing, run.Baseline.Failing...)
	t.Flaky = append(t.Flaky, run.Baseline.Flaky...)
	before := run.Baseline.Suite
	after := run.Baseline.Suite
	for _, id := range run.Merges {
		s, _ := run.Sprint(id)
		after = s.Verdicts.Merged.Suite
		t.Retired = append(t.Retired, s.Verdicts.Merged.Retired...)
		for _, id := range slices.Concat(s.Verdicts.Gated.Flaky, s.Verdicts.Merged.Flaky) {
			t.Flaky = with(t.Flaky, id)
		}
	}
	t.Before = passed(before)
	t.After = passed(after)
	sameCommand := path.Base(before.Thread) == path.Base(after.Thread)
	if t.Before == nil || t.After == nil || !sameCommand {
		return t, nil
	}
	was, _, err := log.Suite(ctx, before.Thread)
	if err != nil {
		return t, err
	}
	is, _, err := log.Suite(ctx, after.Thread)
	delta := testreport.Compare(was.Tests, is.Tests)
	lost := slices.DeleteFunc(delta.Lost, func(test testreport.Test) bool { return slices.Contains(t.Retired, test.ID()) })
	t.Regressions = new(len(delta.Broken) + len(lost))
	return t, err
}

func passed(t journal.SuiteSummary) *int {
	if !t.PerTest {
		return nil
	}
	return &t.Passed
}
