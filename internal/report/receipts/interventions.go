package receipts

import (
	"strings"
	"time"

	"bob/internal/record/journal"
)

// Intervention is something that the user or an agent did to steer a run.
type Intervention struct {
	Kind   InterventionKind `json:"kind"`
	By     journal.Actor    `json:"by"`
	Sprint string           `json:"sprint,omitempty"`
	Detail string           `json:"detail,omitempty"`
	At     time.Time        `json:"at"`
}

// InterventionKind says what an intervention did.
type InterventionKind string

const (
	// Answer is an answer to a waiting sprint.
	Answer InterventionKind = "answer"
	// Resume is a resumption with the same caps.
	Resume InterventionKind = "resume"
	// Budget is a resumption with a changed cap.
	Budget InterventionKind = "budget"
	// BoardChange is a change to the board.
	BoardChange InterventionKind = "board"
	// Stop is a stop before the work was done.
	Stop InterventionKind = "stop"
	// Note is a message to a sprint that did not ask for one.
	Note InterventionKind = "note"
	// Retry is a request to try a halted sprint again.
	Retry InterventionKind = "retry"
)

// interventionOf returns the intervention that an entry records, if it records one.
// A stop is left to the caller, because it takes two events: the request and the end of the process.
func interventionOf(entry journal.Entry) (Intervention, bool) {
	i := Intervention{By: journal.Person, Sprint: entry.Sprint, At: entry.At}
	switch e := entry.Event.(type) {
	case journal.AnswerGiven:
		i.Kind = Answer
		i.By = e.By
		i.Detail = e.Text
		if len(e.Overrule) > 0 {
			i.Detail = "(overrules " + strings.Join(e.Overrule, ", ") + ") " + e.Text
		}
	case journal.BoardChanged:
		i.Kind = BoardChange
		i.Detail = e.Changes
	case journal.NoteAdded:
		i.Kind = Note
		i.Detail = e.Text
	case journal.RetryRequested:
		i.Kind = Retry
	case journal.RunResumed:
		i.Kind = Resume
		i.By = e.By
		if e.Caps != (journal.Caps{}) {
			i.Kind = Budget
			i.Detail = e.Caps.String()
		}
	default:
		return Intervention{}, false
	}
	return i, true
}
