package state

import (
	"slices"

	"bob/internal/record/journal"
)

// Steering records what the user, or an AI agent in the user's place, has done to a sprint.
type Steering struct {
	// Wakeups counts how often the sprint has gone on after a halt.
	Wakeups int
	// Answers lists the answers to the sprint's halts.
	Answers []Exchange
	// LastAnswerAt is the sequence number of the last answer.
	LastAnswerAt int64
	// Amendments counts how often the user has changed the sprint on the board.
	Amendments int
	// Dropped is set once the user has removed the sprint from the board.
	Dropped bool
	// Notes lists the messages that the user sent without being asked.
	Notes []string
}

func (s *Steering) apply(entry journal.Entry, before *Sprint) {
	switch e := entry.Event.(type) {
	case journal.AnswerGiven:
		exchange := Exchange{Answer: e.Text, By: e.By}
		if before.Halt != nil {
			exchange.Question = before.Halt.Text
		}
		s.Answers = append(slices.Clip(s.Answers), exchange)
		s.LastAnswerAt = entry.Seq
	case journal.NoteAdded:
		s.Notes = append(slices.Clip(s.Notes), e.Text)
	}
}

// Exchange is a question and the answer to it.
type Exchange struct {
	Question string        `json:"question"`
	Answer   string        `json:"text"`
	By       journal.Actor `json:"by"`
}

// Speaker returns the words by which a prompt names whoever answered.
func (e Exchange) Speaker() string {
	if e.By == journal.Agent {
		return "An AI agent (not the person who set the task, so it can excuse no condition or finding)"
	}
	return "The person who set the task"
}

// UserAnswers returns the answers that the user gave. Unlike an agent's, they become part of the task.
func (s Sprint) UserAnswers() []Exchange {
	return slices.DeleteFunc(slices.Clone(s.Steering.Answers), func(e Exchange) bool { return e.By != journal.Person })
}
