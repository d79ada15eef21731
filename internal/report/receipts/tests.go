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
	if run.Prepared == nil {
		return t, nil
	}
	t.Failing = append(t.Failing, run.Prepared.Failing...)
	t.Flaky = append(t.Flaky, run.Prepared.Flaky...)
	before := run.Prepared.Suite
	after := run.Prepared.Suite
	for _, id := range run.Merges {
		s, _ := run.Sprint(id)
		after = s.Merged.Suite
		t.Retired = append(t.Retired, s.Merged.Retired...)
		for _, id := range slices.Concat(s.Gated.Flaky, s.Merged.Flaky) {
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

func passed(t journal.Tally) *int {
	if !t.Named {
		return nil
	}
	return &t.Passed
}
