package lifecycle

import (
	"cmp"

	"bob/internal/config/fleet"
	"bob/internal/record/journal"
	"bob/internal/workspace/sandbox"
)

// Caps returns the fleet's budgets in the form that the journal records.
func Caps(f *fleet.Fleet) journal.Caps {
	return journal.Caps{Run: journal.USD(f.Budget.RunUSD), Sprint: journal.USD(f.Budget.SprintUSD), Day: journal.USD(f.Budget.DayUSD)}
}

// OverrideRunCap replaces the fleet's budget for a run with one that the user gave. Zero changes nothing.
func OverrideRunCap(f *fleet.Fleet, limit journal.Money) {
	f.Budget.RunUSD = cmp.Or(limit.USD(), f.Budget.RunUSD)
}

// KeepAgentCaps lowers the fleet's budgets to those that the work last had, if it is an agent that continues it.
// Otherwise an agent could raise a budget by editing the fleet file.
func KeepAgentCaps(actor journal.Actor, f *fleet.Fleet, last journal.Caps) {
	if actor == journal.Person {
		return
	}
	lower := func(usd *float64, limit journal.Money) {
		// Zero means no cap.
		if limit > 0 && (*usd == 0 || *usd > limit.USD()) {
			*usd = limit.USD()
		}
	}
	lower(&f.Budget.RunUSD, last.Run)
	lower(&f.Budget.SprintUSD, last.Sprint)
	lower(&f.Budget.DayUSD, last.Day)
}

// StartEvents returns the events that record the start of a process, and so put the fleet's caps in force.
// box is nil for a job that runs no commands. Such a job has no sprints either, so only its fleet and caps are recorded.
func StartEvents(f *fleet.Fleet, box *sandbox.Sandbox) []journal.Event {
	started := journal.ProcessStarted{Fleet: f.Path, Caps: Caps(f)}
	if box == nil {
		started.Caps.Sprint = 0
		return []journal.Event{started}
	}
	started.Sandbox = string(box.Backend())
	started.Gaps = box.Gaps()
	started.FrontierAudits = f.Limits.FrontierAudits
	started.Decisions = f.Limits.Decisions
	events := []journal.Event{started}
	for _, warning := range append(f.Warnings(), box.Warnings()...) {
		events = append(events, journal.Warned{Text: warning})
	}
	return events
}
