package state

import "bob/internal/record/journal"

// Rounds counts a sprint's rounds. A round is one turn of the worker, with the gates and the audit of its commit.
type Rounds struct {
	// Current is the number of the latest round, from 1. It is 0 before the first.
	Current int
	// Working is set from the start of a round until the worker submits its work.
	Working bool
	// Idle counts the latest rounds in a row that changed nothing.
	Idle int
	// Attempt counts how often the sprint's work was set aside for a fresh start.
	Attempt int
	// AttemptStart is the round after which the current attempt began.
	AttemptStart int
	// AllowanceStart is the round from which the limit on rounds is counted.
	AllowanceStart int
	// LastAgentAnswer is the round in which an AI agent last answered the sprint.
	LastAgentAnswer int
	// LastCanary is the last round that was drawn for a canary.
	LastCanary int
}

func (r *Rounds) apply(event journal.Event, before *Sprint) {
	switch e := event.(type) {
	case journal.RoundStarted:
		r.Current = e.Round
		r.Working = true
	case journal.WorkSubmitted:
		r.Working = false
		if e.Tree == before.Workspace.Tree {
			r.Idle++
		} else {
			r.Idle = 0
		}
	case journal.TasksJoined:
		r.Working = false
		// Nothing was judged in this round, so it does not count against the limit.
		r.AllowanceStart = r.Current
	case journal.LaneRebased:
		r.Working = false
		if startsNewAttempt(e) {
			r.Attempt++
			r.AttemptStart = r.Current
		}
	case journal.AnswerGiven:
		if e.By == journal.Agent {
			r.LastAgentAnswer = r.Current
			r.Idle = 0
		}
	case journal.Canary:
		r.LastCanary = e.Round
	}
}

// renewAllowance makes the limit on rounds count from the current round.
func (r *Rounds) renewAllowance() {
	r.AllowanceStart = r.Current
	r.Idle = 0
}

// startsNewAttempt reports whether a rebase left the lane's work behind.
func startsNewAttempt(e journal.LaneRebased) bool { return e.Tree == "" }

// BeforeFirstRound reports whether the current attempt has yet to begin its first round.
func (s Sprint) BeforeFirstRound() bool { return s.Rounds.Current == s.Rounds.AttemptStart }
