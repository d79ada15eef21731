package state_test

import (
	"slices"
	"testing"

	"bob/internal/base/llm"
	"bob/internal/config/board"
	"bob/internal/record/journal"
	"bob/internal/record/state"
)

// sprintA returns the sprint whose id is a.
func sprintA(t *testing.T, r *state.Run) state.Sprint {
	t.Helper()
	s, ok := r.Sprint("a")
	if !ok {
		t.Fatal("there is no sprint a")
	}
	return s
}

func TestStagesOfASprint(t *testing.T) {
	r, apply := startRun(board.Sprint{ID: "a", Done: []board.Criterion{{Means: board.Run}}})
	passed := func(commit string) journal.GatesRan {
		return journal.GatesRan{Commit: commit, Checks: []journal.Check{{Passed: true}}, Criteria: []journal.Evidence{{State: journal.Verified}}}
	}
	approved := journal.CommitAudited{Commit: "two", Critics: []journal.ModelRef{{Family: "birch"}}}
	for i, step := range []struct {
		event journal.Event
		next  state.Stage
	}{
		{journal.BriefWritten{}, state.StartRound},
		{journal.RoundStarted{Round: 1}, state.Work},
		{journal.WorkSubmitted{Commit: "one"}, state.Gates},
		{journal.GatesRan{Commit: "one", Checks: []journal.Check{{Passed: false}}}, state.StartRound},
		{journal.RoundStarted{Round: 2}, state.Work},
		{journal.WorkSubmitted{Commit: "two"}, state.Gates},
		{passed("one"), state.Gates},
		{passed("two"), state.Audit},
		{approved, state.Merge},
		{journal.NoteAdded{Text: "Wait."}, state.StartRound},
		{journal.WorkSubmitted{Commit: "two"}, state.Gates},
		{passed("two"), state.Audit},
		{approved, state.Merge},
		{journal.SprintMerged{Commit: "merge"}, state.Publish},
		{journal.MergePublished{}, state.Done},
	} {
		apply("a", step.event)
		if got := sprintA(t, r).Stage(); got != step.next {
			t.Fatalf("after event %d, a %T, the stage is %s, want %s", i, step.event, got, step.next)
		}
	}
}

func TestRetryStartsOverOnlyIfTheSprintWasStuck(t *testing.T) {
	for why, want := range map[journal.HaltReason]state.Stage{journal.Stalemate: state.Rebase, journal.BudgetSpent: state.Work} {
		r, apply := startRun(board.Sprint{ID: "a"})
		apply("a", journal.RoundStarted{Round: 1}, journal.SprintHalted{Why: why}, journal.RetryRequested{})
		if s := sprintA(t, r); s.Stage() != want || !s.Active() {
			t.Errorf("after a halt for %s, the stage is %s and the halt %v", why, s.Stage(), s.Halt)
		}
	}
}

func TestNewAttemptKeepsAuthorsAndFindings(t *testing.T) {
	r, apply := startRun(board.Sprint{ID: "a"})
	fixed := journal.WorkReport{Summary: "Built.", Findings: []journal.Response{{ID: "F1", Action: journal.Fixed}}}
	apply("a", journal.BriefWritten{Text: "Go."}, journal.RoundStarted{Round: 1},
		journal.CallStarted{Call: "c", Role: llm.Worker, ModelRef: journal.ModelRef{Family: "ash"}}, journal.CallEnded{Call: "c"},
		journal.WorkSubmitted{Commit: "one", Tree: "one", Dictated: []journal.Dictation{{By: journal.ModelRef{Family: "elm"}}}},
		journal.CommitAudited{Commit: "one", Findings: []journal.Finding{{ID: "F1", Severity: journal.Major}}},
		journal.RoundStarted{Round: 2}, journal.WorkSubmitted{Commit: "two", Tree: "two", Report: fixed},
		journal.LaneRebased{Base: "tip"})
	s := sprintA(t, r)
	if !s.BeforeFirstRound() || s.Rounds.Attempt != 1 || s.Advice.Briefed != nil || s.Verdicts.Summary != "" || s.Verdicts.Submitted != nil {
		t.Errorf("the earlier attempt is still there: %+v", s)
	}
	if !slices.Equal(s.AuthorFamilies(), []string{"ash", "elm"}) || !s.Verdicts.Findings[0].Unanswered() {
		t.Errorf("the authors are %v, and the findings %+v", s.AuthorFamilies(), s.Verdicts.Findings)
	}
}

func TestCallsAndWarningsLeaveARunningStepValid(t *testing.T) {
	r, apply := startRun(board.Sprint{ID: "a"})
	apply("a", journal.RoundStarted{Round: 1})
	started := r.Seq
	apply("a", journal.CallStarted{Call: "c", Billing: journal.Metered}, journal.CallEnded{Call: "c", Cost: 7}, journal.Warned{})
	if s := sprintA(t, r); s.ChangedAt != started || s.Usage.Spent != 7 {
		t.Errorf("the sprint changed at %d, want %d, and spent %d", s.ChangedAt, started, s.Usage.Spent)
	}
}
