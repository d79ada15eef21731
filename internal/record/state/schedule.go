package state

import (
	"slices"
	"time"
)

// Ready lists the sprints that can take a step: those under way first, then
// the rest as the conductor chose, or by the longest path that waits on them.
func (r *Run) Ready() []Sprint { return r.inTurn(r.CanStep) }

func (r *Run) inTurn(wanted func(Sprint) bool) []Sprint {
	var underWay, fresh []Sprint
	for _, id := range r.order {
		s := r.sprints[id]
		switch {
		case !wanted(*s):
		case s.Rounds.Current > 0:
			underWay = append(underWay, *s)
		default:
			fresh = append(fresh, *s)
		}
	}
	r.rank(fresh)
	return append(underWay, fresh...)
}

// CanStep reports whether a sprint is ready.
func (r *Run) CanStep(s Sprint) bool {
	return s.Active() && !slices.ContainsFunc(s.Needs, func(need string) bool { return !r.sprints[need].Verdicts.Published })
}

// due reports whether a sprint is ready, or waits only for merges.
func (r *Run) due(s Sprint) bool {
	return s.Active() && !slices.ContainsFunc(s.Needs, func(id string) bool {
		need := r.sprints[id]
		return !need.Verdicts.Published && (!r.CanStep(*need) || need.Stage() != Merge && need.Stage() != Publish)
	})
}

// UsesIntegrationBranch reports whether a stage works on the integration branch, and so is the holder's and takes no lane.
func (s Stage) UsesIntegrationBranch() bool { return s == Rebase || s == Merge || s == Publish }

// Start is a sprint to start, and where.
type Start struct {
	Sprint          Sprint
	Node            string // "" is the holder
	IntegrationOnly bool   // only its central stages
}

// Starts shares the ready sprints out among free lanes. The holder has some lanes, and runs the sprints in here.
func (r *Run) Starts(here map[string]Start, lanes int, now time.Time) (starts []Start) {
	free := map[string]int{"": lanes}
	all := lanes
	errands := 0
	for _, running := range here {
		if running.IntegrationOnly {
			errands++
		} else {
			free[""]--
		}
	}
	for _, n := range r.Nodes {
		free[n.Node] = n.Lanes
		all = all + n.Lanes
	}
	for _, p := range r.Placed {
		free[p.Node]--
	}
	var queue []Sprint
	for _, s := range r.inTurn(r.due) {
		if _, running := here[s.ID]; running || r.Placed[s.ID].Node != "" {
			continue
		}
		if s.Stage().UsesIntegrationBranch() && r.CanStep(s) {
			starts = append(starts, Start{Sprint: s, IntegrationOnly: true})
		} else {
			queue = append(queue, s)
		}
	}
	// Work that runs far ahead of the merges is built on a stale tip. One lane never runs ahead.
	free[""] -= max(0, errands+len(starts)-(all-1))

	for _, s := range queue {
		best := slices.MaxFunc(r.able(s, now), func(a, b string) int { return free[a] - free[b] })
		if free[best] <= 0 {
			continue
		}
		// The lane is kept for one that is about to be ready, or the longest path would wait behind a whole sprint.
		free[best]--
		if r.CanStep(s) {
			starts = append(starts, Start{Sprint: s, Node: best})
		}
	}
	return starts
}
