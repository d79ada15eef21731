package web

import (
	"cmp"
	"fmt"
	"slices"

	"bob/internal/report/dashboard"
	"bob/internal/report/preview"
	"bob/internal/report/status"
)

// graph is the layout of the drawing of a run's sprints. Each sprint is to the right of all that it needs.
type graph struct {
	Width, Height, NodeWidth, NodeHeight int
	Dense                                bool
	// Nodes are ordered from right to left, so that no edge is drawn over a node.
	Nodes []*node
}

type node struct {
	status.Sprint
	X, Y int
	// Edges holds an SVG path from each of the sprint's needs.
	Edges []string

	needs []*node
}

func graphOf(run dashboard.Run) graph {
	g := graph{NodeWidth: 168, NodeHeight: 52}
	gap := 48
	maxColumn := 6
	g.Dense = len(run.Status.Sprints) > 16
	if g.Dense {
		g.NodeWidth = 132
		g.NodeHeight = 26
		gap = 24
		maxColumn = 16
	}
	x := 0
	pitch := g.NodeHeight + g.NodeHeight/4
	all := waves(run)
	for _, wave := range all {
		g.Height = max(g.Height, pitch*min(len(wave), maxColumn))
	}
	for _, wave := range all {
		slices.SortStableFunc(wave, func(a, b *node) int { return cmp.Compare(a.meanNeedY(), b.meanNeedY()) })
		for column := range slices.Chunk(wave, maxColumn) {
			for i, n := range column {
				n.X = x
				n.Y = (g.Height-pitch*min(len(wave), maxColumn))/2 + i*pitch + g.NodeHeight/8
				for _, need := range n.needs {
					fromX := need.X + g.NodeWidth
					fromY := need.Y + g.NodeHeight/2
					y := n.Y + g.NodeHeight/2
					n.Edges = append(n.Edges, fmt.Sprintf("M%d %dC%d %[2]d %[4]d %[5]d %[6]d %[5]d", fromX, fromY, fromX+gap*2/3, x-gap*2/3, y, x))
				}
			}
			g.Nodes = append(g.Nodes, column...)
			g.Width = x + g.NodeWidth
			x += g.NodeWidth + 8
		}
		x += gap - 8
	}
	slices.Reverse(g.Nodes)
	return g
}

// meanNeedY returns the mean height of the nodes that n needs.
func (n *node) meanNeedY() (y int) {
	for _, need := range n.needs {
		y += need.Y
	}
	return y / max(len(n.needs), 1)
}

// waves groups the sprints by their wave. The final review needs the sprints that nothing else needs.
func waves(run dashboard.Run) (all [][]*node) {
	review := run.Status.Review.ID
	needs := map[string][]string{}
	needed := map[string]bool{}
	for _, s := range run.Status.Sprints {
		needs[s.ID] = run.Needs[s.ID]
		for _, id := range needs[s.ID] {
			needed[id] = true
		}
	}
	byID := map[string]*node{}
	sprints := append(slices.Clone(run.Status.Sprints), run.Status.Review)
	for _, s := range sprints {
		byID[s.ID] = &node{Sprint: s}
		if s.ID != review && !needed[s.ID] {
			needs[review] = append(needs[review], s.ID)
		}
	}
	waveOf := preview.Waves(needs)
	all = make([][]*node, waveOf[review])
	// So many edges to the final review would hide the edges that matter.
	if len(needs[review]) > 8 {
		needs[review] = nil
	}
	for _, s := range sprints {
		n := byID[s.ID]
		for _, id := range needs[s.ID] {
			n.needs = append(n.needs, byID[id])
		}
		all[waveOf[s.ID]-1] = append(all[waveOf[s.ID]-1], n)
	}
	return all
}
