package state

import (
	"slices"
	"time"
)

// owner stands for the process that owns the run, wherever a node's id is expected.
const owner = ""

// Ready lists the sprints that can take a step. Those that have begun come first.
// The rest follow in the conductor's order, or else by the longest chain of sprints that waits for each.
func (r *Run) Ready() []Sprint { return r.byPriority(r.CanStep) }

// byPriority returns the sprints that match, in the order that Ready describes.
func (r *Run) byPriority(match func(Sprint) bool) []Sprint {
	var begun, fresh []Sprint
	for _, id := range r.order {
		s := *r.sprints[id]
		if !match(s) {
			continue
		}
		if s.Rounds.Current > 0 {
			begun = append(begun, s)
		} else {
			fresh = append(fresh, s)
		}
	}
	r.sortByChosenOrder(fresh)
	return append(begun, fresh...)
}

// chosenOrder returns the conductor's last choice of order, if any.
func (r *Run) chosenOrder() []string {
	if len(r.Choices) == 0 {
		return nil
	}
	return r.Choices[len(r.Choices)-1].Order
}

// sortByChosenOrder reorders the sprints that the conductor has ordered, among the positions that they have.
// A sprint that has become ready since keeps its position, so that the longest chain is not starved.
func (r *Run) sortByChosenOrder(sprints []Sprint) {
	order := r.chosenOrder()
	var positions []int
	var chosen []Sprint
	for i, s := range sprints {
		if slices.Contains(order, s.ID) {
			positions = append(positions, i)
			chosen = append(chosen, s)
		}
	}
	slices.SortFunc(chosen, func(a, b Sprint) int { return slices.Index(order, a.ID) - slices.Index(order, b.ID) })
	for i, position := range positions {
		sprints[position] = chosen[i]
	}
}

// NeedsOrdering reports whether the conductor has yet to order some of the sprints, and has a choice left.
func (r *Run) NeedsOrdering(sprints []Sprint) bool {
	unordered := func(s Sprint) bool { return !slices.Contains(r.chosenOrder(), s.ID) }
	return len(r.Choices) < r.Process.Decisions && slices.ContainsFunc(sprints, unordered)
}

// CanStep reports whether a sprint is ready: it is active, and all of its needs are published.
func (r *Run) CanStep(s Sprint) bool { return s.Active() && r.allPublished(s.Needs) }

// readySoon reports whether a sprint is ready, or waits only for needs that are being merged.
func (r *Run) readySoon(s Sprint) bool {
	if !s.Active() {
		return false
	}
	for _, id := range s.Needs {
		need := *r.sprints[id]
		if need.Verdicts.Published {
			continue
		}
		merging := need.Stage() == Merge || need.Stage() == Publish
		if !merging || !r.CanStep(need) {
			return false
		}
	}
	return true
}

// Start says which sprint to start, and where.
type Start struct {
	Sprint Sprint
	// Node is the node that gets the sprint. It is empty for the run's owner.
	Node string
	// IntegrationOnly is set if the sprint has no slot, and may take only the stages that use the integration branch.
	IntegrationOnly bool
}

// Starts assigns the ready sprints to the free slots of all machines.
// running holds the sprints that the owner runs now, by id, and ownerSlots is how many it may run at once.
func (r *Run) Starts(running map[string]Start, ownerSlots int, now time.Time) []Start {
	free := map[string]int{owner: ownerSlots}
	totalSlots := ownerSlots
	integrating := 0
	for _, start := range running {
		if start.IntegrationOnly {
			integrating++
		} else {
			free[owner]--
		}
	}
	for _, n := range r.Nodes {
		free[n.Node] = n.Lanes
		totalSlots += n.Lanes
	}
	for _, p := range r.Placed {
		free[p.Node]--
	}

	var starts []Start
	var needSlot []Sprint
	for _, s := range r.byPriority(r.readySoon) {
		if _, isRunning := running[s.ID]; isRunning || r.Placed[s.ID].Node != "" {
			continue
		}
		if s.Stage().UsesIntegrationBranch() && r.CanStep(s) {
			starts = append(starts, Start{Sprint: s, IntegrationOnly: true})
			integrating++
		} else {
			needSlot = append(needSlot, s)
		}
	}
	// Work that runs far ahead of the merges is built on a stale tip. So only totalSlots-1 sprints may
	// integrate without using up a slot, and with a single slot, no work starts until the merge is done.
	free[owner] -= max(0, integrating-(totalSlots-1))

	for _, s := range needSlot {
		machine := slices.MaxFunc(r.eligibleMachines(s, now), func(a, b string) int { return free[a] - free[b] })
		if free[machine] <= 0 {
			continue
		}
		// The slot is reserved even if the sprint is only about to be ready.
		// Otherwise the longest chain would have to wait behind a whole other sprint.
		free[machine]--
		if r.CanStep(s) {
			starts = append(starts, Start{Sprint: s, Node: machine})
		}
	}
	return starts
}
