package state

import (
	"bob/internal/config/board"
	"bob/internal/record/journal"
)

// Sprint is the state of one sprint: its entry on the board, and all that has happened to it.
// Folding events never changes a slice in place, so a copy of a Sprint is not affected by later events.
type Sprint struct {
	board.Sprint

	// ChangedAt is the sequence number of the last event that changed the sprint.
	// The result of a step that began before that event is discarded.
	ChangedAt int64
	// Final is set for the final review, a sprint whose only work is to repair what that review finds.
	Final bool
	// UserPaths is set only for the final review. It lists those of its paths that the user wrote, and not the conductor.
	UserPaths []string
	// CreatedFor is the id of the stuck sprint that the conductor added this one for, if any.
	CreatedFor string
	// Halt says why the sprint waits. It is nil while the sprint can go on.
	Halt *journal.SprintHalted

	// Each part has a file of its own, such as sprint_rounds.go.
	Rounds    Rounds
	Workspace Workspace
	Verdicts  Verdicts
	Advice    Advice
	Division  Division
	Steering  Steering
	Usage     Usage
}

// Active reports whether the sprint has a step to take, once its needs are met.
func (s Sprint) Active() bool { return !s.Verdicts.Published && !s.Steering.Dropped && s.Halt == nil }

// changesSprint reports whether an event is one that Sprint.apply folds in.
// Others, such as a warning or a model call, must not make a running step stale.
func changesSprint(event journal.Event) bool {
	switch event.(type) {
	case journal.BriefWritten, journal.SprintDivided, journal.ManagerReplied, journal.MoveDecided,
		journal.RoundStarted, journal.TasksJoined, journal.WorkSubmitted, journal.LaneRebased,
		journal.GatesRan, journal.Canary, journal.CommitAudited, journal.DisputesSettled, journal.BranchReviewed,
		journal.MergeRejected, journal.SprintMerged, journal.MergePublished,
		journal.SprintHalted, journal.AnswerGiven, journal.NoteAdded, journal.RetryRequested:
		return true
	default:
		return false
	}
}

// apply folds in one of the sprint's events. Each part changes only its own fields, and reads the
// other parts as they were before the event, so the order of the parts does not matter.
func (s *Sprint) apply(entry journal.Entry) {
	event := entry.Event
	if !changesSprint(event) {
		return
	}
	before := *s
	s.Rounds.apply(event, &before)
	s.Workspace.apply(event, &before)
	s.Verdicts.apply(event, &before)
	s.Advice.apply(event, &before)
	s.Division.apply(event)
	s.Steering.apply(entry, &before)
	s.Usage.apply(event)
	s.applyHalts(event)
	s.ChangedAt = entry.Seq
}

// applyHalts folds in the events that halt a sprint or let it go on, which affects several parts at once.
func (s *Sprint) applyHalts(event journal.Event) {
	switch e := event.(type) {
	case journal.SprintHalted:
		s.Halt = &e
	case journal.AnswerGiven:
		// An agent's answer adds no rounds, and overrules no finding.
		if e.By == journal.Agent {
			s.endHalt()
		} else {
			s.restart()
		}
	case journal.NoteAdded:
		// The worker must read the note before its work goes any further.
		if s.Halt == nil && s.Verdicts.Merged == nil && s.Rounds.Current > 0 {
			s.Verdicts.discardCommit()
			s.restart()
		}
	case journal.RetryRequested:
		// A stuck sprint starts over. One that only lacked money, a model or a working machine keeps its work.
		if s.Halt != nil && s.Halt.Why.NeedsAnswer() {
			s.Workspace.StartOver = true
			s.restart()
		}
		s.endHalt()
	}
}

// endHalt lets the sprint go on, if it is halted.
func (s *Sprint) endHalt() {
	if s.Halt != nil {
		s.Halt = nil
		s.Steering.Wakeups++
	}
}

// restart lets the sprint go on with new guidance from the user.
// That earns a new allowance of rounds, and lets the worker answer disputed findings again.
func (s *Sprint) restart() {
	s.endHalt()
	s.Rounds.renewAllowance()
	s.Verdicts.reopenDisputes()
}
