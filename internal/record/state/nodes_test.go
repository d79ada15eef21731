package state_test

import (
	"errors"
	"flag"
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
	if err := errors.Join(flag.Set("rapid.seed", "1"), flag.Set("rapid.checks", "300"), flag.Set("rapid.nofailfile", "true")); err != nil {
		t.Fatal(err)
	}
	families := rapid.SampledFrom([]string{"ash", "birch", "cedar"})
	crews := rapid.Custom(func(t *rapid.T) journal.Families {
		return journal.Families{Worker: families.Draw(t, "worker"), Critics: rapid.SliceOfNDistinct(families, 1, 3, rapid.ID).Draw(t, "critics")}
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
		home := crews.Draw(t, "home")
		apply("", journal.RunStarted{Board: b, Remote: "origin"})
		apply("", journal.SharingStarted{Crew: home, CriticFamilies: 1})
		nodes := map[string]journal.NodeJoined{}
		here := map[string]state.Start{}
		resting := map[string]bool{}
		for step := range 20 {
			sprint := rapid.SampledFrom(b.Sprints).Draw(t, "sprint").ID
			node := r.Placed[sprint].Node
			switch rapid.IntRange(0, 3).Draw(t, "what") {
			case 0:
				joined := journal.NodeJoined{Node: fmt.Sprint("node", step), Lanes: rapid.IntRange(1, 2).Draw(t, "lanes"), Crew: crews.Draw(t, "crew")}
				nodes[joined.Node] = joined
				apply("", joined)
			case 1:
				delete(nodes, node)
				apply("", journal.NodeLeft{Node: node})
			case 2:
				trouble := rapid.SampledFrom([]string{"", "no key"}).Draw(t, "trouble")
				resting[node] = resting[node] || trouble != ""
				delete(here, sprint)
				apply(sprint, journal.SprintReleased{Node: node, Trouble: trouble})
			case 3:
				apply(sprint, journal.CallStarted{Call: "c", Role: llm.Worker, ModelRef: journal.ModelRef{Family: families.Draw(t, "author")}})
				apply(sprint, journal.CallEnded{Call: "c"})
			}
			for _, start := range r.Starts(here, 1, now) {
				s := start.Sprint
				if _, twice := here[s.ID]; twice || r.Placed[s.ID].Node != "" {
					t.Fatalf("%s is started twice", s.ID)
				}
				if start.Node == "" {
					here[s.ID] = start
					continue
				}
				n, present := nodes[start.Node]
				stranger := func(family string) bool {
					return family != n.Crew.Worker && !slices.Contains(s.AuthorFamilies(), family)
				}
				if !present || resting[n.Node] || s.ID == "hidden" || !slices.ContainsFunc(n.Crew.Critics, stranger) || !slices.ContainsFunc(home.Critics, stranger) {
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
			if len(here) > 1 || len(here)+len(r.Placed) == 0 {
				t.Fatalf("the holder runs %d sprints, and nodes %d", len(here), len(r.Placed))
			}
		}
	})
	if placed < 300 {
		t.Errorf("only %d sprints were placed", placed)
	}
}
