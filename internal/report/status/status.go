// Package status says where a run stands, in the terms that people and scripts
// are promised.
package status

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"bob/internal/config/board"
	"bob/internal/record/journal"
	"bob/internal/record/state"
)

// State is the state of a run or of a sprint.
type State string

// The states. Pending and Blocked are a sprint's alone, and Interrupted a run's.
const (
	Pending     State = "pending"
	Running     State = "running"
	Green       State = "green"
	Waiting     State = "waiting"
	Failed      State = "failed"
	Blocked     State = "blocked"
	Interrupted State = "interrupted"
)

// Run is the status of a run.
type Run struct {
	ID         string          `json:"run"`
	State      State           `json:"state"`
	Reason     string          `json:"reason,omitempty"`
	Live       bool            `json:"live"` // a process holds it
	Repository string          `json:"repository"`
	Started    time.Time       `json:"started"`
	Base       string          `json:"base,omitempty"`
	Branch     string          `json:"integration_branch"`
	Tip        string          `json:"tip,omitempty"` // the commit that the branch has come to
	Metered    journal.Dollars `json:"metered_usd"`
	Budget     journal.Dollars `json:"budget_usd"`
	Sprints    []Sprint        `json:"sprints"` // as on the board, and then the conductor's
	Review     Sprint          `json:"review"`  // of the finished branch, with its repairs

	Decisions []Decision `json:"decisions"`

	Remote string `json:"remote,omitempty"` // if it is shared with nodes
	Nodes  []Node `json:"nodes,omitempty"`  // that serve it now
}

// Node is a machine that serves a run.
type Node struct {
	journal.NodeJoined
	Sprints []string `json:"sprints"`
	Resting bool     `json:"resting"` // after trouble, which the log tells
}

func nodesOf(r *state.Run) (nodes []Node) {
	for _, n := range r.Nodes {
		node := Node{NodeJoined: n.NodeJoined, Sprints: []string{}, Resting: time.Now().Before(n.CooldownUntil)}
		for id, p := range r.Placed {
			if p.Node == n.Node {
				node.Sprints = append(node.Sprints, id)
			}
		}
		slices.Sort(node.Sprints)
		nodes = append(nodes, node)
	}
	return nodes
}

// Decision is a move of the conductor's, or with the move "order" its choice among ready sprints.
type Decision struct {
	Sprint  string       `json:"sprint,omitempty"`
	Move    journal.Move `json:"move"`
	Model   string       `json:"model"`
	Reason  string       `json:"reason"`
	Sprints []string     `json:"sprints,omitempty"` // that it put in order, or made the sprint need
}

func decisionsOf(r *state.Run) []Decision {
	all := []Decision{}
	for _, c := range r.Choices {
		if c.By.Model != "" {
			all = append(all, Decision{Move: "order", Model: c.By.Model, Reason: c.Reason, Sprints: c.Order})
		}
	}
	for _, d := range r.Decisions {
		all = append(all, Decision{d.Sprint, d.Move, d.By.Model, d.Reason, d.Needs()})
	}
	return all
}

// All is the sprints, and then the final review unless it has yet to begin.
func (out Run) All() []Sprint {
	if out.Review.State == Pending && out.Review.Round == 0 || out.Review.State == Blocked {
		return out.Sprints
	}
	return append(slices.Clip(out.Sprints), out.Review)
}

// Sprint is the status of a sprint.
type Sprint struct {
	ID       string             `json:"id"`
	Goal     string             `json:"goal"`
	State    State              `json:"state"`
	Reason   string             `json:"reason"`
	WaitsFor journal.HaltReason `json:"waits_for,omitempty"`
	Raise    CapRaise           `json:"raise,omitzero"` // if it waits for a budget
	Stage    state.Stage        `json:"stage"`
	Round    int                `json:"round"`
	Model    string             `json:"model,omitempty"` // the one last called
	Metered  journal.Dollars    `json:"metered_usd"`
	Summary  string             `json:"summary,omitempty"`   // the worker's own words
	Commit   string             `json:"commit,omitempty"`    // on the integration branch
	For      string             `json:"added_for,omitempty"` // the sprint that the conductor made it for
	Paths    []string           `json:"paths"`
	Criteria []Criterion        `json:"criteria"`
	Findings []Finding          `json:"findings"`

	// Of the current commit: the gates in its lane and then at integration.
	Checks    []journal.Check  `json:"checks"`
	Survivors []journal.Mutant `json:"surviving_mutants"`
	Flaky     []string         `json:"flaky"`

	Answers  []state.Exchange         `json:"answers,omitempty"`
	Replies  []journal.ManagerReplied `json:"manager_answers,omitempty"`
	Tasks    []journal.TaskResult     `json:"tasks,omitempty"`
	Dictated []journal.Dictation      `json:"dictated,omitempty"`
}

// Criterion is one condition of a sprint, with its evidence.
type Criterion struct {
	board.Criterion
	State  journal.CriterionState `json:"state"`
	Reason string                 `json:"reason"`
	AtBase bool                   `json:"held_at_base,omitempty"`
}

// Finding is a critic's finding, with its fate.
type Finding struct {
	journal.Finding
	Fate   state.FindingStatus `json:"fate"`
	Reason string              `json:"reason,omitempty"` // the worker's
	Ruling journal.Ruling      `json:"ruling,omitzero"`
}

// Of returns the status of a run. live says whether a process holds it.
func Of(r *state.Run, live bool) Run {
	live = live && r.Ended == nil
	out := Run{ID: r.ID, Live: live, Repository: r.Repo, Started: r.Started, Base: r.Commit, Tip: r.Tip, Branch: state.Branch(r.ID, state.Integration),
		Metered: journal.Dollars(r.Spent), Budget: journal.Dollars(r.Caps().Run), Decisions: decisionsOf(r), Remote: r.Remote}
	if r.Baseline != nil {
		out.Base = r.Baseline.Base
	}
	if live {
		out.Nodes = nodesOf(r)
	} else {
		out.Metered += journal.Dollars(r.Reserved())
	}
	byID := map[string]Sprint{}
	for _, s := range r.Sprints() { // each after all that it needs
		one := sprintOf(s, byID, live)
		if one.State == Waiting {
			one.Raise = RaiseOf(r, *s.Halt)
		}
		byID[s.ID] = one
	}
	for _, s := range r.Board.Sprints {
		out.Sprints = append(out.Sprints, byID[s.ID])
	}
	out.Review = byID[state.FinalReview]
	if out.Review.State == Pending && live && out.Count(Green) == len(out.Sprints) {
		out.Review.State = Running
	}
	out.State, out.Reason = out.overall(r)
	return out
}

func (out Run) overall(r *state.Run) (State, string) {
	switch {
	case r.Green():
		return Green, ""
	case out.Live && (r.Baseline == nil || len(r.Ready()) > 0):
		return Running, ""
	case !out.Live && r.Ended == nil:
		return Interrupted, "its process was killed"
	case !out.Live && r.Ended.Error != "":
		return Failed, r.Ended.Error
	case !out.Live && r.Ended.Stopped && (r.Baseline == nil || len(r.Ready()) > 0):
		return Interrupted, "it was stopped"
	case out.Count(Failed) > 0 || out.Review.State == Failed:
		return Failed, ""
	default:
		return Waiting, ""
	}
}

// Count is the number of sprints in a state.
func (out Run) Count(state State) int {
	n := 0
	for _, s := range out.Sprints {
		if s.State == state {
			n++
		}
	}
	return n
}

func sprintOf(s state.Sprint, earlier map[string]Sprint, live bool) Sprint {
	out := Sprint{ID: s.ID, Goal: s.Goal, State: Pending, Stage: s.Stage(), Round: s.Rounds.Current, Model: s.Usage.LastModel,
		Metered: journal.Dollars(s.Usage.Spent), Summary: s.Verdicts.Summary, Criteria: []Criterion{}, Findings: []Finding{},
		Checks: []journal.Check{}, Survivors: []journal.Mutant{}, Flaky: []string{},
		For: s.CreatedFor, Paths: s.Paths, Answers: s.Steering.Answers, Replies: s.Advice.Replies, Tasks: s.Division.Results, Dictated: s.Advice.Dictated}
	for _, e := range s.Criteria() {
		if !s.Final { // whose criteria are the other sprints'
			out.Criteria = append(out.Criteria, Criterion{s.Done[e.Index], e.State, e.Reason, e.AtBase})
		}
	}
	for _, f := range s.Verdicts.Findings {
		out.Findings = append(out.Findings, Finding{f.Finding, f.Status(), f.Response.Reason, f.Ruling})
	}
	if g := s.Verdicts.Gated; g != nil {
		out.Checks = append(out.Checks, g.Checks...)
		out.Survivors = append(out.Survivors, g.Survivors...)
		out.Flaky = append(out.Flaky, g.Flaky...)
	} else if s.Verdicts.Submitted == nil { // it was sent back at integration
		out.Checks = append(out.Checks, s.Verdicts.Problems...)
	}
	if m := s.Verdicts.Merged; m != nil {
		out.Commit = m.Commit
		out.Checks = append(out.Checks, m.Checks...)
		out.Flaky = append(out.Flaky, m.Flaky...)
		slices.Sort(out.Flaky)
		out.Flaky = slices.Compact(out.Flaky)
	}
	held := slices.IndexFunc(s.Needs, func(id string) bool { return slices.Contains([]State{Waiting, Failed, Blocked}, earlier[id].State) })
	switch {
	case s.Verdicts.Published:
		out.State = Green
	case s.Halt != nil && s.Halt.Why == journal.Failure:
		out.State = Failed
		out.Reason = s.Halt.Text
	case s.Halt != nil:
		out.State = Waiting
		out.Reason = s.Halt.Text
		out.WaitsFor = s.Halt.Why
	case held >= 0:
		out.State = Blocked
		out.Reason = fmt.Sprintf("it needs %s, which is %s", s.Needs[held], earlier[s.Needs[held]].State)
	case (s.Rounds.Current > 0 || s.Usage.LastModel != "") && live && !slices.ContainsFunc(s.Needs, func(id string) bool { return earlier[id].State != Green }):
		out.State = Running
	case s.Workspace.Behind:
		out.Reason = "it goes on when " + strings.Join(s.Workspace.AddedNeeds, ", ") + " is green"
	case s.Rounds.Current > 0:
		out.Reason = fmt.Sprintf("it goes on from round %d at the next resume", s.Rounds.Current)
	}
	return out
}
