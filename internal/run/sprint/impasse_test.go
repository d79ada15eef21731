package sprint

import (
	"strings"
	"testing"

	"bob/internal/config/board"
	"bob/internal/record/journal"
	"bob/internal/record/state"
)

func TestImpasse(t *testing.T) {
	const maxRounds = 3
	// unchanged is a sprint whose first round changed nothing, and whose one run criterion passed at the base.
	unchanged := func(s *state.Sprint) {
		s.Rounds.Current = 1
		s.Done = []board.Criterion{{Means: board.Run}, {Means: board.Manual}}
		s.Workspace.CriteriaTrueAtBase = []int{0}
		s.Verdicts.Submitted = &journal.WorkSubmitted{Report: journal.WorkReport{Summary: "It is there."}}
		s.Verdicts.Problems = []journal.Check{{Gate: journal.GateChange}}
	}
	disputed := func(verdict journal.Verdict) func(*state.Sprint) {
		return func(s *state.Sprint) {
			s.Verdicts.Findings = []state.Finding{{
				Finding:  journal.Finding{ID: "F2", Severity: journal.Major, File: "a.go", Line: 7, Problem: "It leaks."},
				Declined: "It is short-lived.",
				Ruling:   journal.Ruling{ID: "F2", Verdict: verdict, Reason: "Hard to say."},
			}}
		}
	}
	rounds := func(r state.Rounds) func(*state.Sprint) { return func(s *state.Sprint) { s.Rounds = r } }
	type changes = []func(*state.Sprint)

	for name, c := range map[string]struct {
		changes changes
		why     journal.HaltReason
		says    string
	}{
		"a new sprint":               {},
		"a round is left":            {changes: changes{rounds(state.Rounds{Current: 2})}},
		"the rounds are spent":       {changes{rounds(state.Rounds{Current: 3})}, journal.RoundsSpent, "not converged in 3 rounds"},
		"an answer gave more rounds": {changes: changes{rounds(state.Rounds{Current: 5, AllowanceStart: 3})}},
		"those are spent too":        {changes{rounds(state.Rounds{Current: 6, AllowanceStart: 3})}, journal.RoundsSpent, "in 3 rounds"},
		"one idle round":             {changes: changes{rounds(state.Rounds{Current: 2, Idle: 1})}},
		"two idle rounds":            {changes{rounds(state.Rounds{Current: 3, Idle: 2})}, journal.Stalemate, "changed nothing in 2 rounds"},
		"an upheld finding":          {changes: changes{disputed(journal.Upheld)}},
		"an undecided finding": {
			changes{disputed(journal.Undecided)}, journal.Stalemate,
			"- The critic's F2 (major), at a.go:7: It leaks.\n  The worker declined it: It is short-lived.\n  F2 is undecided: Hard to say.\n",
		},
		"a dispute in the last round": {
			changes{disputed(journal.Undecided), rounds(state.Rounds{Current: 3})}, journal.Stalemate, "`--overrule F2`",
		},
		"nothing to do":                        {changes{unchanged}, journal.NothingToDo, "It says: It is there."},
		"nothing to do, but the user answered": {changes: changes{unchanged, rounds(state.Rounds{Current: 1, AllowanceStart: 1})}},
		"nothing to do, but an agent answered": {changes: changes{unchanged, rounds(state.Rounds{Current: 1, LastAgentAnswer: 1})}},
		"nothing changed, but a criterion is false": {
			changes: changes{unchanged, func(s *state.Sprint) { s.Workspace.CriteriaTrueAtBase = nil }},
		},
		"nothing changed, but a claim is unchecked": {
			changes: changes{unchanged, func(s *state.Sprint) { s.Done[1].Means = board.Claim }},
		},
	} {
		var s state.Sprint
		for _, change := range c.changes {
			change(&s)
		}
		halt, stuck := impasse(s, maxRounds)
		if stuck != (c.why != "") || halt.Why != c.why || !strings.Contains(halt.Text, c.says) {
			t.Errorf("%s: got %v and %+v, want %q with %q", name, stuck, halt, c.why, c.says)
		}
	}
}
