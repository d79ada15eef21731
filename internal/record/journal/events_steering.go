package journal

import "bob/internal/config/board"

// This file holds the event by which a sprint waits for the user, and those by which the user steers a run.

// HaltReason says why a sprint has halted.
type HaltReason string

const (
	// Asked means that the worker has a question.
	Asked HaltReason = "question"
	// Stalemate means that rounds no longer change anything, or that a dispute needs the user.
	Stalemate HaltReason = "stalemate"
	// NothingToDo means that the worker changed nothing, and the criteria already pass.
	NothingToDo HaltReason = "nothing_to_do"
	// RoundsSpent means that the sprint has reached its limit on rounds.
	RoundsSpent HaltReason = "rounds"
	// BudgetSpent means that the next call could pass a cap.
	BudgetSpent HaltReason = "budget"
	// NoModel means that no model is left for a role that the sprint needs.
	NoModel HaltReason = "no_model"
	// Failure means that something failed on this machine. The work is not at fault.
	Failure HaltReason = "failure"
)

// NeedsAnswer reports whether the halt lasts until someone answers it. Any other halt ends when the run is resumed.
func (r HaltReason) NeedsAnswer() bool { return r != BudgetSpent && r != NoModel && r != Failure }

// SprintHalted records that a sprint cannot go on by itself.
type SprintHalted struct {
	// Why is the kind of halt.
	Why HaltReason `json:"why"`
	// Text is the question or explanation that the user is shown.
	Text string `json:"text"`
	// Used is how much of the cap is spent, if a cap halted the sprint.
	Used Money `json:"used,omitempty"`
	// Next is the highest cost of the call that the cap refused.
	Next Money `json:"next,omitempty"`
}

// AnswerGiven records an answer to a halted sprint.
type AnswerGiven struct {
	// Text is the answer.
	Text string `json:"text"`
	// Overrule lists the ids of the findings on which the user sides with the worker.
	Overrule []string `json:"overrule,omitempty"`
	// By says who answered.
	By Actor `json:"by,omitempty"`
}

// NoteAdded records a message from the user to a sprint that did not ask for one.
type NoteAdded struct {
	// Text is the message.
	Text string `json:"text"`
}

// RetryRequested records that the user wants one halted sprint to be tried again.
type RetryRequested struct{}

// RunResumed records a request to go on with every sprint whose halt needs no answer.
type RunResumed struct {
	// Caps holds the caps that change for this run. One that is zero stays as it was.
	Caps Caps `json:"caps,omitzero"`
	// By says who resumed the run.
	By Actor `json:"by,omitempty"`
}

// BoardChanged records that the user gave the run a changed board.
type BoardChanged struct {
	// Board is the whole new board.
	Board board.Board `json:"board"`
	// Path is the file that the board was read from.
	Path string `json:"path"`
	// Changes describes in words how the board differs from the one before.
	Changes string `json:"changes,omitempty"`
	// CommandsFrom says for the user where the board's commands came from.
	CommandsFrom string `json:"commands_from,omitempty"`
}

// StopRequested asks the process that owns the run to stop.
type StopRequested struct {
	// By says who asked.
	By Actor `json:"by,omitempty"`
}

// Kind implements Event.
func (SprintHalted) Kind() Kind   { return "halted" }
func (AnswerGiven) Kind() Kind    { return "answered" }
func (NoteAdded) Kind() Kind      { return "noted" }
func (RetryRequested) Kind() Kind { return "retried" }
func (RunResumed) Kind() Kind     { return "resumed" }
func (BoardChanged) Kind() Kind   { return "board_changed" }
func (StopRequested) Kind() Kind  { return "stop_asked" }

func init() {
	register[SprintHalted]()
	register[AnswerGiven]()
	register[NoteAdded]()
	register[RetryRequested]()
	register[RunResumed]()
	register[BoardChanged]()
	register[StopRequested]()
}
