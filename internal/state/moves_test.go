package state_test

import (
	"errors"
	"flag"
	"reflect"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"bob/internal/board"
	"bob/internal/journal"
	"bob/internal/state"
)

func TestNoMoveWeakensTheBoard(t *testing.T) {
	if err := errors.Join(flag.Set("rapid.seed", "1"), flag.Set("rapid.checks", "300"), flag.Set("rapid.nofailfile", "true")); err != nil {
		t.Fatal(err)
	}
	ids := rapid.SampledFrom([]string{"a", "b", "c", "d", "e", "f", "g", "A", state.FinalReview})
	some := func(of ...string) *rapid.Generator[[]string] { return rapid.SliceOfN(rapid.SampledFrom(of), 0, 1) }
	sprints := rapid.Custom(func(t *rapid.T) board.Sprint {
		id := ids.Draw(t, "id")
		return board.Sprint{ID: id, Kind: rapid.SampledFrom([]board.Kind{board.Feature, board.Feature, board.Docs}).Draw(t, "kind"),
			Paths: append(some("**", "a/*", "b").Draw(t, "paths"), "a/x"), ChangesTests: some("a/old", "b/old").Draw(t, "tests"), Done: []board.Criterion{{Means: board.Run, Text: id}}}
	})
	made := map[journal.Move]int{}
	rapid.Check(t, func(t *rapid.T) {
		written := board.Board{Sprints: []board.Sprint{
			{ID: "a", Kind: board.Feature, Paths: []string{"a"}, ChangesTests: []string{"a/old"}, Done: []board.Criterion{{Means: board.Run, Text: "a"}}},
			{ID: "b", Kind: board.Feature, Paths: []string{"b"}, Needs: []string{"a"}, Done: []board.Criterion{{Means: board.Claim, Text: "b"}}}}}
		r, caps, limit := state.Fold("run", nil), journal.Caps{Run: 5}, rapid.IntRange(0, 8).Draw(t, "limit")
		r.Apply(journal.Entry{Event: journal.RunStarted{Board: written}})
		r.Apply(journal.Entry{Event: journal.Launched{Decisions: limit, Caps: caps}})
		for range 30 {
			id := rapid.SampledFrom(r.Sprints()).Draw(t, "stuck").ID
			d := journal.Decided{Why: journal.RoundsSpent, Reason: "Why not.", Guidance: "Go on.", Sprints: rapid.SliceOfN(sprints, 0, 2).Draw(t, "sprints"),
				Move: rapid.SampledFrom([]journal.Move{journal.Retry, journal.Split, journal.Prerequisite, "drop"}).Draw(t, "move")}
			if rapid.IntRange(0, 3).Draw(t, "a need") == 0 {
				d.Need = ids.Draw(t, "need")
			}
			if r.Permits(id, d) == nil {
				made[d.Move]++
				r.Apply(journal.Entry{Sprint: id, Event: d})
			}
		}
		if !r.Board.Sound() || len(r.Decisions) > limit || r.Caps() != caps || r.Admits(written) != nil {
			t.Fatalf("after %+v, the board is %+v", r.Decisions, r.Board)
		}
		for _, s := range r.Board.Sprints {
			root, _ := written.Sprint(r.Root(s.ID))
			if slices.ContainsFunc(s.ChangesTests, func(test string) bool { return !slices.Contains(root.ChangesTests, test) }) || s.Kind != board.Feature {
				t.Fatalf("%+v has more leave than %+v", s, root)
			}
			if s.Needs = root.Needs; s.ID == root.ID && !reflect.DeepEqual(s, root) {
				t.Fatalf("%+v has become %+v", root, s)
			}
		}
	})
	if len(made) != 3 {
		t.Errorf("the moves made were %v", made)
	}
}
