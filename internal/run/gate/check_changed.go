package gate

import (
	"context"
	"slices"

	"bob/internal/base/text"
	"bob/internal/config/board"
	"bob/internal/record/journal"
)

// checkChanged refuses a commit that changes nothing, so that a criterion that was already true cannot pass for work.
// The final review may change nothing, because all of its findings may be declined. It returns a check only if it fails.
func checkChanged(_ context.Context, sub submission) (result, error) {
	s := sub.sprint
	if len(sub.changes) > 0 || s.Final {
		return result{}, nil
	}
	consequence := ""
	for i, criterion := range s.Done {
		// After the user has amended the sprint, the indexes in CriteriaTrueAtBase may be out of date.
		if criterion.Means == board.Run && !slices.Contains(s.Workspace.CriteriaTrueAtBase, i) && s.Steering.Amendments == 0 {
			consequence = ", so the check `" + text.Line(criterion.Text, 200) + "` still fails"
		}
	}
	return resultOf(fail(journal.GateChange, "nothing was changed%s\nDo the task, with write and edit.%s",
		consequence, sub.askAdvice("If it is already done, call ask and say so."))), nil
}
