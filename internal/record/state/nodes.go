package state

import (
	"slices"
	"time"

	"bob/internal/config/board"
	"bob/internal/record/journal"
)

// Node is a machine that serves a run.
type Node struct {
	journal.NodeJoined
	CooldownUntil time.Time // after trouble
}

// Placement is a sprint's stay on a node.
type Placement struct {
	Node  string
	Seq   int64 // of its event, which tells it from an earlier stay
	Since time.Time
}

// NodeCooldown is how long a node that has had trouble gets no sprint.
const NodeCooldown = 10 * time.Minute

func (r *Run) share(entry journal.Entry) {
	switch e := entry.Event.(type) {
	case journal.SharingStarted:
		r.Shared = e
		r.Sharing = true
	case journal.ProcessStarted, journal.SharingEnded, journal.ProcessEnded:
		r.Sharing = false
	case journal.NodeJoined:
		r.Nodes = append(slices.Clip(r.Nodes), Node{NodeJoined: e})
	case journal.NodeLeft:
		r.Nodes = slices.DeleteFunc(slices.Clone(r.Nodes), func(n Node) bool { return n.Node == e.Node })
		for id, p := range r.Placed {
			if p.Node == e.Node {
				delete(r.Placed, id)
			}
		}
	case journal.SprintPlaced:
		r.Placed[entry.Sprint] = Placement{e.Node, entry.Seq, entry.At}
	case journal.SprintReleased:
		delete(r.Placed, entry.Sprint)
		if i := r.node(e.Node); i >= 0 && e.Trouble != "" {
			r.Nodes = slices.Clone(r.Nodes)
			r.Nodes[i].CooldownUntil = entry.At.Add(NodeCooldown)
		}
	}
}

func (r *Run) node(id string) int {
	return slices.IndexFunc(r.Nodes, func(n Node) bool { return n.Node == id })
}

// HasNode reports whether a node serves the run.
func (r *Run) HasNode(node string) bool { return r.node(node) >= 0 }

// Now is the time where the run is held.
func (r *Run) Now() time.Time {
	if r.Sharing {
		return time.Now().In(time.FixedZone("", r.Shared.Zone))
	}
	return time.Now()
}

// judges reports whether a crew has enough critics outside some families.
func (r *Run) judges(crew journal.Families, authors []string) bool {
	outside := slices.DeleteFunc(slices.Clone(crew.Critics), func(family string) bool { return slices.Contains(authors, family) })
	return len(outside) >= r.Shared.CriticFamilies
}

// CanServe reports whether a crew could go on with the work of some authors, and have it
// judged: by its own critics, and in the final review by the holder's.
func (r *Run) CanServe(crew journal.Families, authors []string) bool {
	authors = append(slices.Clip(authors), crew.Worker)
	return r.judges(crew, authors) && r.judges(r.Shared.Crew, authors)
}

// homebound sprints need what only the holder has: the whole branch, or held-out files.
func (s Sprint) homebound() bool {
	return s.Final || slices.ContainsFunc(s.HeldOut, func(h board.HeldOut) bool { return h.Files != "" })
}

// able lists where a sprint may go. The holder is the last resort, since it can tell a person what is lacking.
func (r *Run) able(s Sprint, now time.Time) (nodes []string) {
	for _, n := range r.Nodes {
		if r.Sharing && !s.homebound() && !now.Before(n.CooldownUntil) && r.CanServe(n.Crew, s.AuthorFamilies()) {
			nodes = append(nodes, n.Node)
		}
	}
	if len(nodes) == 0 || r.CanServe(r.Shared.Crew, s.AuthorFamilies()) {
		nodes = append(nodes, "")
	}
	return nodes
}
