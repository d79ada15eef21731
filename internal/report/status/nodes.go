package status

import (
	"slices"
	"time"

	"bob/internal/record/journal"
	"bob/internal/record/state"
)

// Node is another machine that works on a run.
type Node struct {
	journal.NodeJoined
	// Sprints lists the ids of the sprints that the node is running.
	Sprints []string `json:"sprints"`
	// Resting is set while the node gets no new sprints, because it had a problem. The event log names the problem.
	Resting bool `json:"resting"`
}

func nodesOf(run *state.Run) []Node {
	var nodes []Node
	for _, n := range run.Nodes {
		node := Node{NodeJoined: n.NodeJoined, Sprints: []string{}, Resting: time.Now().Before(n.CooldownUntil)}
		for id, placement := range run.Placed {
			if placement.Node == n.Node {
				node.Sprints = append(node.Sprints, id)
			}
		}
		slices.Sort(node.Sprints)
		nodes = append(nodes, node)
	}
	return nodes
}
