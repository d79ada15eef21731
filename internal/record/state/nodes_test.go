package state_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"bob/internal/base/llm"
	"bob/internal/config/board"
	"bob/internal/record/journal"
	"bob/internal/record/state"
)

func TestSprintsGoOnlyWhereThereIsRoomAndACritic(t *testing.T) {
	checks := setChecks(t, 300)
	families := rapid.SampledFrom([]string{"ash", "birch", "cedar"})
	fleets := rapid.Custom(func(t *rapid.T) journal.Families {
		return journal.Families{
			Worker:  families.Draw(t, "worker"),
			Critics: rapid.SliceOfNDistinct(families, 1, 3, rapid.ID).Draw(t, "critics"),
		}
	})
	placed := 0
	rapid.Check(t, func(t *rapid.T) {
		r := state.Fold("run", nil)
		now := time.Now()
		apply := func(sprint string, e journal.Event) {
			r.Apply(journal.Entry{Seq: r.Seq + 1, At: now, Sprint: sprint, Event: e})
		}
		b := board.Board{Sprints: []board.Sprint{{ID: "hidden", HeldOut: []board.HeldOut{{Files: "/checks"}}}}}
		for i := range 6 {
			b.Sprints = append(b.Sprints, board.Sprint{ID: fmt.Sprint(i)})
		}
		owner := fleets.Draw(t, "owner")
		apply("", journal.RunStarted{Board: b, Remote: "origin"})
		apply("", journal.SharingStarted{Crew: owner, CriticFamilies: 1})
		nodes := map[string]journal.NodeJoined{}
		running := map[string]state.Start{}
		coolingDown := map[string]bool{}
		for step := range 20 {
			sprint := rapid.SampledFrom(b.Sprints).Draw(t, "sprint").ID
			node := r.Placed[sprint].Node
			switch rapid.IntRange(0, 3).Draw(t, "what") {
			case 0:
				slots := rapid.IntRange(1, 2).Draw(t, "slots")
				joined := journal.NodeJoined{Node: fmt.Sprint("node", step), Lanes: slots, Crew: fleets.Draw(t, "fleet")}
				nodes[joined.Node] = joined
				apply("", joined)
			case 1:
				delete(nodes, node)
				apply("", journal.NodeLeft{Node: node})
			case 2:
				trouble := rapid.SampledFrom([]string{"", "no key"}).Draw(t, "trouble")
				coolingDown[node] = coolingDown[node] || trouble != ""
				delete(running, sprint)
				apply(sprint, journal.SprintReleased{Node: node, Trouble: trouble})
			case 3:
				apply(sprint, journal.CallStarted{Call: "c", Role: llm.Worker, ModelRef: journal.ModelRef{Family: families.Draw(t, "author")}})
				apply(sprint, journal.CallEnded{Call: "c"})
			}
			for _, start := range r.Starts(running, 1, now) {
				s := start.Sprint
				if _, twice := running[s.ID]; twice || r.Placed[s.ID].Node != "" {
					t.Fatalf("%s is started twice", s.ID)
				}
				if start.Node == "" {
					running[s.ID] = start
					continue
				}
				n, present := nodes[start.Node]
				independent := func(family string) bool {
					return family != n.Crew.Worker && !slices.Contains(s.AuthorFamilies(), family)
				}
				canJudge := slices.ContainsFunc(n.Crew.Critics, independent) && slices.ContainsFunc(owner.Critics, independent)
				if !present || coolingDown[n.Node] || s.ID == "hidden" || !canJudge {
					t.Fatalf("%s, by %v, went to %+v", s.ID, s.AuthorFamilies(), n)
				}
				placed++
				apply(s.ID, journal.SprintPlaced{Node: n.Node})
			}
			load := map[string]int{}
			for _, p := range r.Placed {
				load[p.Node]++
				if load[p.Node] > nodes[p.Node].Lanes {
					t.Fatalf("%s has too many sprints", p.Node)
				}
			}
			if len(running) > 1 || len(running)+len(r.Placed) == 0 {
				t.Fatalf("the owner runs %d sprints, and nodes %d", len(running), len(r.Placed))
			}
		}
	})
	if placed < checks {
		t.Errorf("only %d sprints were placed", placed)
	}
}
