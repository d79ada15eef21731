package state

import (
	"slices"
	"time"

	"bob/internal/base/llm"
	"bob/internal/config/fleet"
	"bob/internal/record/journal"
)

// Call is a model call that has not ended. It is either in flight, or was lost in a crash.
type Call struct {
	// Sprint is the sprint under which the call was recorded, if any.
	Sprint string
	journal.CallStarted
}

// Owner returns the id of the sprint that a call counts for, or "" if there is none.
// The audit of the whole branch is recorded under no sprint, but counts for the final review.
func (c Call) Owner() string {
	if c.Sprint == "" && c.Role == llm.Critic && c.Task != journal.PlanTask {
		return FinalReview
	}
	return c.Sprint
}

// LastCall says how the last call to a model went.
type LastCall struct {
	journal.ModelRef
	At      time.Time `json:"at"`
	Failure string    `json:"failure,omitempty"`
}

func (r *Run) startCall(c Call) {
	r.OpenCalls[c.Call] = c
	if s := r.sprints[c.Owner()]; s != nil {
		s.Usage.LastModel = c.Model
	}
}

func (r *Run) endCall(e journal.CallEnded, at time.Time) {
	c := r.OpenCalls[e.Call]
	delete(r.OpenCalls, e.Call)
	// A call that bob itself cut short says nothing about the model.
	if e.Failure != journal.Killed && e.Failure != journal.Stopped {
		r.LastCalls[c.Model] = LastCall{ModelRef: c.ModelRef, At: at, Failure: e.Failure}
	}
	if c.Billing == journal.Metered {
		r.Spent += e.Cost
	}
	if s := r.sprints[c.Owner()]; s != nil {
		s.Usage.endCall(c.CallStarted, e)
	}
	frontierAudit := c.Role == llm.Critic && c.Tier == fleet.Frontier && e.Failure == ""
	if frontierAudit && !slices.Contains(r.FrontierAudits, c.Task) {
		r.FrontierAudits = append(r.FrontierAudits, c.Task)
	}
}

// Reserved returns the most that the open calls can add to Spent.
func (r *Run) Reserved() journal.Money {
	var sum journal.Money
	for _, c := range r.OpenCalls {
		if c.Billing == journal.Metered {
			sum += c.Worst
		}
	}
	return sum
}
