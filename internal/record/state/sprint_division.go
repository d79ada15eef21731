package state

import "bob/internal/record/journal"

// Division describes how the coordinator split a sprint into tasks.
type Division struct {
	// Divided is the coordinator's decision for the current attempt. It is nil until the coordinator was asked.
	Divided *journal.SprintDivided
	// Results is nil until the tasks are joined.
	Results []journal.TaskResult
	// JoinNow is set if the sprint was changed while its tasks ran. They are then joined as they are.
	JoinNow bool
}

func (d *Division) apply(event journal.Event) {
	switch e := event.(type) {
	case journal.SprintDivided:
		d.Divided = &e
		d.JoinNow = false
	case journal.TasksJoined:
		d.Results = e.TaskResults
	case journal.WorkSubmitted:
		if e.TaskResults != nil {
			d.Results = e.TaskResults
		}
	case journal.LaneRebased:
		if startsNewAttempt(e) {
			d.Divided = nil
			d.Results = nil
		}
	}
}

// Tasks returns the tasks of a sprint that is divided and not yet joined, and otherwise nil.
func (s Sprint) Tasks() []journal.Task {
	if s.Division.Divided == nil || s.Division.Results != nil {
		return nil
	}
	return s.Division.Divided.Tasks
}
