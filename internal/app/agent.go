package app

import (
	"cmp"
	"context"
	"slices"

	"bob/internal/config/fleet"
	"bob/internal/record/journal"
	"bob/internal/record/state"
)

// An agent is offered no option that lifts a limit. These rules close the ways that need no option.

// mayAnswer refuses an agent the halts that are a person's to end.
func (a *App) mayAnswer(s state.Sprint) error {
	switch why := s.Halt.Why; {
	case a.Actor == journal.Person:
		return nil
	case why == journal.BudgetSpent:
		return misuse("the sprint %s has spent a budget, which no answer raises; a person can, with `bob resume`", s.ID)
	case !why.NeedsAnswer():
		return misuse("the sprint %s has asked nothing; once the cause in its status is mended, resume the run", s.ID)
	case why == journal.RoundsSpent:
		return misuse("the sprint %s has spent its rounds, and only a person grants more, with `bob answer`", s.ID)
	case why == journal.Stalemate && slices.ContainsFunc(s.Verdicts.Findings, state.Finding.Deadlocked):
		return misuse("the sprint %s waits for a ruling on a finding, which only a person gives, with `bob answer`", s.ID)
	}
	return nil
}

// mayStart keeps an agent from getting round a spent budget with a new run, which would have a new one.
func (a *App) mayStart(ctx context.Context) error {
	if a.Actor == journal.Person {
		return nil
	}
	runs, err := a.Runs(ctx)
	if err != nil || len(runs) == 0 {
		return err
	}
	r, err := state.Load(ctx, a.journal.Log(runs[0]))
	if err == nil && slices.ContainsFunc(r.Sprints(), func(s state.Sprint) bool { return s.Halt != nil && s.Halt.Why == journal.BudgetSpent }) {
		return misuse("run %s has spent its budget, so only a person can raise that, with `bob resume`, or start another, with `bob run`", r.ID)
	}
	return err
}

// fleetOf is the fleet file with which a run goes on. Only a person changes it for another.
func (a *App) fleetOf(r *state.Run) string {
	if a.Actor == journal.Person {
		return cmp.Or(a.Fleet, r.Process.Fleet)
	}
	return r.Process.Fleet
}

// holdTo keeps work that an agent takes up within the budgets that it last had, whatever the fleet file says now.
func (a *App) holdTo(f *fleet.Fleet, last journal.ProcessStarted) {
	if a.Actor == journal.Person {
		return
	}
	lower := func(usd *float64, was journal.Money) {
		if was > 0 && (*usd == 0 || *usd > was.USD()) { // zero is no cap
			*usd = was.USD()
		}
	}
	lower(&f.Budget.RunUSD, last.Caps.Run)
	lower(&f.Budget.SprintUSD, last.Caps.Sprint)
	lower(&f.Budget.DayUSD, last.Caps.Day)
}
