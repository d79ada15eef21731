package control

import (
	"cmp"
	"context"
	"slices"

	"bob/internal/base/usage"
	"bob/internal/record/journal"
	"bob/internal/record/state"
	"bob/internal/workspace/home"
)

// An agent that uses bob over MCP is offered no option that lifts a limit. The rules in this file, and
// lifecycle.KeepAgentCaps, close the ways around a limit that need no option.

// checkAgentMayAnswer refuses an agent's answer to a halt that only the user may end.
func checkAgentMayAnswer(actor journal.Actor, s state.Sprint) error {
	switch why := s.Halt.Why; {
	case actor == journal.Person:
		return nil
	case why == journal.BudgetSpent:
		return usage.Errorf("the sprint %s has spent a budget, which no answer raises; a person can, with `bob resume`", s.ID)
	case !why.NeedsAnswer():
		return usage.Errorf("the sprint %s has asked nothing; once the cause in its status is fixed, resume the run", s.ID)
	case why == journal.RoundsSpent:
		return usage.Errorf("the sprint %s has spent its rounds, and only a person grants more, with `bob answer`", s.ID)
	case why == journal.Stalemate && slices.ContainsFunc(s.Verdicts.Findings, state.Finding.Deadlocked):
		return usage.Errorf("the sprint %s waits for a ruling on a finding, which only a person gives, with `bob answer`", s.ID)
	}
	return nil
}

// checkAgentMayStart keeps an agent from replacing a run that has spent its budget with a new run and a new budget.
func checkAgentMayStart(ctx context.Context, h *home.Home) error {
	if h.Actor == journal.Person {
		return nil
	}
	runs, err := h.Runs(ctx)
	if err != nil || len(runs) == 0 {
		return err
	}
	latest, err := state.Load(ctx, h.Journal.Log(runs[0]))
	if err != nil {
		return err
	}
	outOfBudget := func(s state.Sprint) bool { return s.Halt != nil && s.Halt.Why == journal.BudgetSpent }
	if slices.ContainsFunc(latest.Sprints(), outOfBudget) {
		return usage.Errorf("run %s has spent its budget, so only a person can raise that, with `bob resume`, "+
			"or start another, with `bob run`", latest.ID)
	}
	return nil
}

// resumeFleetPath returns the fleet file with which a run continues. Only the user may name another one.
func resumeFleetPath(c home.Config, r *state.Run) string {
	if c.Actor == journal.Person {
		return cmp.Or(c.Fleet, r.Process.Fleet)
	}
	return r.Process.Fleet
}
