package status

import (
	"bob/internal/record/journal"
	"bob/internal/record/state"
)

// Decision is one decision of the conductor: a move for a stuck sprint, or an order for the ready sprints.
type Decision struct {
	// Sprint is the stuck sprint. It is empty for an order.
	Sprint string       `json:"sprint,omitempty"`
	Move   journal.Move `json:"move"`
	Model  string       `json:"model"`
	Reason string       `json:"reason"`
	// Sprints lists the sprints that the conductor put in order, or that it made the stuck sprint wait for.
	Sprints []string `json:"sprints,omitempty"`
}

// orderMove is the Move of a Decision that puts the ready sprints in order.
const orderMove journal.Move = "order"

func decisionsOf(run *state.Run) []Decision {
	all := []Decision{}
	for _, c := range run.Choices {
		if c.By.Model != "" {
			all = append(all, Decision{Move: orderMove, Model: c.By.Model, Reason: c.Reason, Sprints: c.Order})
		}
	}
	for _, d := range run.Decisions {
		all = append(all, Decision{Sprint: d.Sprint, Move: d.Move, Model: d.By.Model, Reason: d.Reason, Sprints: d.Needs()})
	}
	return all
}
