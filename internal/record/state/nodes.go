package state

import (
	"slices"
	"time"

	"bob/internal/config/board"
	"bob/internal/record/journal"
)

// Node is a machine that helps with a run. The process that runs the run itself is called its owner.
type Node struct {
	journal.NodeJoined
	// CooldownUntil is the time until which the node gets no sprint, after it has had a problem.
	CooldownUntil time.Time
}

// Placement says which node has a sprint.
type Placement struct {
	Node string
	// Seq is the sequence number of the SprintPlaced event. It tells this placement from an earlier one on
	// the same node.
	Seq   int64
	Since time.Time
}

// NodeCooldown is how long a node gets no sprint after it has had a problem.
const NodeCooldown = 10 * time.Minute

func (r *Run) applyNodeEvent(entry journal.Entry) {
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
		r.Placed[entry.Sprint] = Placement{Node: e.Node, Seq: entry.Seq, Since: entry.At}
	case journal.SprintReleased:
		delete(r.Placed, entry.Sprint)
		if i := r.nodeIndex(e.Node); i >= 0 && e.Trouble != "" {
			r.Nodes = slices.Clone(r.Nodes)
			r.Nodes[i].CooldownUntil = entry.At.Add(NodeCooldown)
		}
	}
}

func (r *Run) nodeIndex(id string) int {
	return slices.IndexFunc(r.Nodes, func(n Node) bool { return n.Node == id })
}

// HasNode reports whether a node serves the run.
func (r *Run) HasNode(node string) bool { return r.nodeIndex(node) >= 0 }

// Now returns the current time. While the run is open to nodes, it is in the owner's time zone.
func (r *Run) Now() time.Time {
	if r.Sharing {
		return time.Now().In(time.FixedZone("", r.Shared.Zone))
	}
	return time.Now()
}

// hasEnoughCritics reports whether a fleet has enough families of critics besides those of the authors.
func (r *Run) hasEnoughCritics(families journal.Families, authors []string) bool {
	independent := slices.DeleteFunc(slices.Clone(families.Critics), func(family string) bool { return slices.Contains(authors, family) })
	return len(independent) >= r.Shared.CriticFamilies
}

// CanServe reports whether a fleet could add to the work of some authors, and still have it judged:
// by its own critics, and in the final review by the owner's.
func (r *Run) CanServe(families journal.Families, authors []string) bool {
	authors = append(slices.Clip(authors), families.Worker)
	return r.hasEnoughCritics(families, authors) && r.hasEnoughCritics(r.Shared.Crew, authors)
}

// needsOwner reports whether a sprint needs something that only the owner has: the whole branch, or held-out files.
func (s Sprint) needsOwner() bool {
	return s.Final || slices.ContainsFunc(s.HeldOut, func(h board.HeldOut) bool { return h.Files != "" })
}

// eligibleMachines lists the nodes that may run a sprint, and then the owner if it may.
// If no node may, the owner is listed in any case, because it can tell the user what is lacking.
func (r *Run) eligibleMachines(s Sprint, now time.Time) []string {
	var machines []string
	for _, n := range r.Nodes {
		if r.Sharing && !s.needsOwner() && !now.Before(n.CooldownUntil) && r.CanServe(n.Crew, s.AuthorFamilies()) {
			machines = append(machines, n.Node)
		}
	}
	if len(machines) == 0 || r.CanServe(r.Shared.Crew, s.AuthorFamilies()) {
		machines = append(machines, owner)
	}
	return machines
}
