package state

import (
	"encoding/json"
)

// snapshot is all of a Run. Only the program that wrote one may read it, so its form can change freely.
type snapshot struct {
	Run     *Run
	Sprints map[string]*Sprint
	Order   []string
	Links   []link
}

// Snapshot returns the state in a form from which [Restore] goes on.
func (r *Run) Snapshot() ([]byte, error) {
	return json.Marshal(snapshot{r, r.sprints, r.order, r.links})
}

// Restore returns the state of which a snapshot was taken.
func Restore(data []byte) (*Run, error) {
	s := snapshot{Run: &Run{}}
	err := json.Unmarshal(data, &s)
	s.Run.sprints = s.Sprints
	s.Run.order = s.Order
	s.Run.links = s.Links
	return s.Run, err
}
