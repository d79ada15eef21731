package state

import "encoding/json"

// snapshot holds all of a Run, including its unexported fields.
// Only the binary that wrote a snapshot may read it, so this is not a stored format, and can change freely.
type snapshot struct {
	Run        *Run
	Sprints    map[string]*Sprint
	Order      []string
	AddedNeeds []addedNeed
}

// Snapshot returns the state in a form that [Restore] reads.
func (r *Run) Snapshot() ([]byte, error) {
	return json.Marshal(snapshot{Run: r, Sprints: r.sprints, Order: r.order, AddedNeeds: r.addedNeeds})
}

// Restore returns the state of which a snapshot was taken. Later entries can be applied to it.
func Restore(data []byte) (*Run, error) {
	s := snapshot{Run: &Run{}}
	err := json.Unmarshal(data, &s)
	s.Run.sprints = s.Sprints
	s.Run.order = s.Order
	s.Run.addedNeeds = s.AddedNeeds
	return s.Run, err
}
