// Package status describes the state of a run and its sprints. Its types are the JSON of `bob status --json`.
//
// Scripts rely on that JSON, so a field may be added but never renamed or removed. The reasons are part of it:
// the tests of stored homes compare them word for word.
package status

import (
	"slices"
	"time"

	"bob/internal/record/journal"
	"bob/internal/record/state"
)

// State is the state of a run or of a sprint.
type State string

const (
	// Pending means that a sprint has not started, or will continue when the run is resumed.
	Pending State = "pending"
	// Running means that a live process is working on the run or sprint.
	Running State = "running"
	// Green means that a sprint is on the integration branch, or that all sprints and the final review are green.
	Green State = "green"
	// Waiting means that the user must answer, raise a cap, or make a model available.
	Waiting State = "waiting"
	// Failed means that something failed on the machine. The work is not at fault.
	Failed State = "failed"
	// Blocked means that a sprint needs another that is waiting, failed or blocked.
	Blocked State = "blocked"
	// Interrupted means that a run's process was stopped or killed while there was work to do.
	Interrupted State = "interrupted"
)

// Run is the status of a run.
type Run struct {
	ID    string `json:"run"`
	State State  `json:"state"`
	// Reason says why the run itself failed or was interrupted. A sprint's problem is in the sprint's Reason.
	Reason string `json:"reason,omitempty"`
	// Live is set if a process is executing the run.
	Live       bool      `json:"live"`
	Repository string    `json:"repository"`
	Started    time.Time `json:"started"`
	Base       string    `json:"base,omitempty"`
	Branch     string    `json:"integration_branch"`
	// Tip is the latest commit of the integration branch.
	Tip string `json:"tip,omitempty"`
	// Metered is the cost of the metered calls. If the run is not live, calls that never ended count at their worst case.
	Metered journal.Dollars `json:"metered_usd"`
	Budget  journal.Dollars `json:"budget_usd"`
	// Sprints lists the sprints in the board's order, followed by those that the conductor added.
	Sprints []Sprint `json:"sprints"`
	// Review is the final review, including its repairs.
	Review    Sprint     `json:"review"`
	Decisions []Decision `json:"decisions"`
	// Unguarded lists what the project's suite and checks could not have caught.
	Unguarded []journal.Gap `json:"unguarded,omitempty"`

	// Remote is the git remote through which the run is shared with nodes, if it is shared.
	Remote string `json:"remote,omitempty"`
	// Nodes lists the nodes that are working on the run. It is empty unless the run is live.
	Nodes []Node `json:"nodes,omitempty"`
}

// Of returns the status of a run. live says whether a process is executing it.
func Of(run *state.Run, live bool) Run {
	r := Run{
		ID:         run.ID,
		Live:       live && run.Ended == nil,
		Repository: run.Repo,
		Started:    run.Started,
		Base:       run.Commit,
		Branch:     state.Branch(run.ID, state.Integration),
		Tip:        run.Tip,
		Metered:    journal.Dollars(run.Spent),
		Budget:     journal.Dollars(run.Caps().Run),
		Decisions:  decisionsOf(run),
		Remote:     run.Remote,
	}
	if run.Baseline != nil {
		r.Base = run.Baseline.Base
		r.Unguarded = run.Baseline.Unguarded()
	}
	if r.Live {
		r.Nodes = nodesOf(run)
	} else {
		r.Metered += journal.Dollars(run.Reserved())
	}

	// Sprints returns each sprint after all that it needs, so their states are known when it is reached.
	byID := map[string]Sprint{}
	for _, s := range run.Sprints() {
		sprint := sprintOf(s, byID, r.Live)
		if sprint.State == Waiting {
			sprint.Raise = SuggestRaise(run, *s.Halt)
		}
		byID[s.ID] = sprint
	}
	for _, s := range run.Board.Sprints {
		r.Sprints = append(r.Sprints, byID[s.ID])
	}
	r.Review = byID[state.FinalReview]
	if r.Review.State == Pending && r.Live && r.Count(Green) == len(r.Sprints) {
		r.Review.State = Running
	}
	r.State, r.Reason = r.overallState(run)
	return r
}

// overallState returns the state of the whole run, and the reason for it. The sprints must already be set.
func (r Run) overallState(run *state.Run) (State, string) {
	hasWork := run.Baseline == nil || len(run.Ready()) > 0
	switch {
	case run.Green():
		return Green, ""
	case r.Live && hasWork:
		return Running, ""
	case !r.Live && run.Ended == nil:
		return Interrupted, "its process was killed"
	case !r.Live && run.Ended.Error != "":
		return Failed, run.Ended.Error
	case !r.Live && run.Ended.Stopped && hasWork:
		return Interrupted, "it was stopped"
	case r.Count(Failed) > 0 || r.Review.State == Failed:
		return Failed, ""
	default:
		return Waiting, ""
	}
}

// All returns the sprints, followed by the final review once that has started.
func (r Run) All() []Sprint {
	notStarted := r.Review.State == Pending && r.Review.Round == 0
	if notStarted || r.Review.State == Blocked {
		return r.Sprints
	}
	return append(slices.Clip(r.Sprints), r.Review)
}

// Count returns the number of sprints in a state. The final review is not counted.
func (r Run) Count(state State) int {
	n := 0
	for _, s := range r.Sprints {
		if s.State == state {
			n++
		}
	}
	return n
}
