package state_test

import (
	"encoding/json"
	"reflect"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"bob/internal/config/board"
	"bob/internal/record/journal"
	"bob/internal/record/state"
)

func TestNoMoveWeakensTheBoard(t *testing.T) {
	setChecks(t, 300)
	ids := rapid.SampledFrom([]string{"a", "b", "c", "d", "e", "f", "g", "A", state.FinalReview})
	some := func(of ...string) *rapid.Generator[[]string] { return rapid.SliceOfN(rapid.SampledFrom(of), 0, 1) }
	sprints := rapid.Custom(func(t *rapid.T) board.Sprint {
		id := ids.Draw(t, "id")
		return board.Sprint{
			ID:           id,
			Kind:         rapid.SampledFrom([]board.Kind{board.Feature, board.Feature, board.Docs}).Draw(t, "kind"),
			Paths:        append(some("**", "a/*", "b").Draw(t, "paths"), "a/x"),
			ChangesTests: some("a/old", "b/old").Draw(t, "tests"),
			Done:         []board.Criterion{{Means: board.Run, Text: id}},
		}
	})
	made := map[journal.Move]int{}
	rapid.Check(t, func(t *rapid.T) {
		written := board.Board{Sprints: []board.Sprint{
			{ID: "a", Kind: board.Feature, Paths: []string{"a"}, ChangesTests: []string{"a/old"},
				Done: []board.Criterion{{Means: board.Run, Text: "a"}}},
			{ID: "b", Kind: board.Feature, Paths: []string{"b"}, Needs: []string{"a"},
				Done: []board.Criterion{{Means: board.Claim, Text: "b"}}},
		}}
		r := state.Fold("run", nil)
		caps := journal.Caps{Run: 5}
		limit := rapid.IntRange(0, 8).Draw(t, "limit")
		r.Apply(journal.Entry{Event: journal.RunStarted{Board: written}})
		r.Apply(journal.Entry{Event: journal.ProcessStarted{Decisions: limit, Caps: caps}})
		for range 30 {
			id := rapid.SampledFrom(r.Sprints()).Draw(t, "stuck").ID
			d := journal.MoveDecided{
				Why:      journal.RoundsSpent,
				Reason:   "Why not.",
				Guidance: "Go on.",
				Sprints:  rapid.SliceOfN(sprints, 0, 2).Draw(t, "sprints"),
				Move:     rapid.SampledFrom([]journal.Move{journal.Retry, journal.Split, journal.Prerequisite, "drop"}).Draw(t, "move"),
			}
			if rapid.IntRange(0, 3).Draw(t, "a need") == 0 {
				d.Need = ids.Draw(t, "need")
			}
			if r.CheckMove(id, d) == nil {
				made[d.Move]++
				r.Apply(journal.Entry{Sprint: id, Event: d})
			}
		}
		if final, _ := r.Sprint(state.FinalReview); !slices.Equal(final.UserPaths, []string{"a", "b"}) {
			t.Fatalf("the final review takes %q for the user's paths", final.UserPaths)
		}
		if !r.Board.CanOrder() || len(r.Decisions) > limit || r.Caps() != caps || r.CheckBoardChange(written) != nil {
			t.Fatalf("after %+v, the board is %+v", r.Decisions, r.Board)
		}
		for _, s := range r.Board.Sprints {
			root, _ := written.Sprint(r.Root(s.ID))
			widened := slices.ContainsFunc(s.ChangesTests, func(test string) bool { return !slices.Contains(root.ChangesTests, test) })
			if widened || s.Kind != board.Feature {
				t.Fatalf("%+v is allowed more than %+v", s, root)
			}
			s.Needs = root.Needs
			if s.ID == root.ID && !reflect.DeepEqual(s, root) {
				t.Fatalf("%+v has become %+v", root, s)
			}
		}
	})
	if len(made) != 3 {
		t.Errorf("the moves made were %v", made)
	}
}

func startRun(sprints ...board.Sprint) (*state.Run, func(sprint string, events ...journal.Event)) {
	r := state.Fold("run", nil)
	apply := func(sprint string, events ...journal.Event) {
		for _, e := range events {
			r.Apply(journal.Entry{Seq: r.Seq + 1, Sprint: sprint, Event: e})
		}
	}
	apply("", journal.RunStarted{Board: board.Board{Sprints: sprints}}, journal.ProcessStarted{Decisions: 5},
		journal.BaselineRecorded{Base: "base"})
	return r, apply
}

func TestNoMoveSetsARulingAside(t *testing.T) {
	for _, d := range []journal.MoveDecided{{Move: journal.Retry}, {Move: journal.Split, Sprints: []board.Sprint{{ID: "part"}}}} {
		r, apply := startRun(board.Sprint{ID: "a"})
		apply("a", journal.RoundStarted{Round: 1}, journal.WorkSubmitted{Commit: "one"},
			journal.CommitAudited{Commit: "one", Findings: []journal.Finding{{ID: "F1", Severity: journal.Major}}},
			journal.DisputesSettled{Rulings: []journal.Ruling{{ID: "F1", Verdict: journal.Upheld, By: "third"}}},
			d, journal.LaneRebased{Base: "base"}, journal.RoundStarted{Round: 2},
			journal.WorkSubmitted{Commit: "two", Report: journal.WorkReport{Findings: []journal.Response{{ID: "F1", Action: journal.Declined}}}})
		if s, _ := r.Sprint("a"); !s.Verdicts.Findings[0].Deadlocked() {
			t.Errorf("after a %s, the worker may decline an upheld finding: %+v", d.Move, s.Verdicts.Findings[0])
		}
	}
}

func TestOnlyTheUsersAnswerSetsARulingAside(t *testing.T) {
	for stored, stands := range map[string]bool{`{"text": "Let it go."}`: false, `{"text": "Let it go.", "by": "agent"}`: true} {
		var answer journal.AnswerGiven
		if err := json.Unmarshal([]byte(stored), &answer); err != nil {
			t.Fatal(err)
		}
		r, apply := startRun(board.Sprint{ID: "a"})
		apply("a", journal.RoundStarted{Round: 1}, journal.WorkSubmitted{Commit: "one"},
			journal.CommitAudited{Commit: "one", Findings: []journal.Finding{{ID: "F1", Severity: journal.Major}}},
			journal.DisputesSettled{Rulings: []journal.Ruling{{ID: "F1", Verdict: journal.Upheld, By: "third"}}},
			journal.RoundStarted{Round: 2}, journal.SprintHalted{Why: journal.Asked}, answer,
			journal.WorkSubmitted{Commit: "two", Report: journal.WorkReport{Findings: []journal.Response{{ID: "F1", Action: journal.Declined}}}})
		if s, _ := r.Sprint("a"); s.Verdicts.Findings[0].Deadlocked() != stands {
			t.Errorf("after %s, the finding is %+v", stored, s.Verdicts.Findings[0])
		}
	}
}

func TestAChoiceDoesNotStarveTheLongestPath(t *testing.T) {
	r, apply := startRun(board.Sprint{ID: "leaf"}, board.Sprint{ID: "twig"}, board.Sprint{ID: "root"},
		board.Sprint{ID: "trunk", Needs: []string{"root"}}, board.Sprint{ID: "crown", Needs: []string{"trunk"}})
	apply("", journal.OrderChosen{Order: []string{"root", "twig", "leaf"}})
	apply("root", journal.SprintMerged{}, journal.MergePublished{})
	var order []string
	for _, s := range r.Ready() {
		order = append(order, s.ID)
	}
	if !slices.Equal(order, []string{"trunk", "twig", "leaf"}) || !r.NeedsOrdering(r.Ready()) {
		t.Errorf("the order is %v", order)
	}
}

func TestLastRepairsFollowALateSprint(t *testing.T) {
	a := board.Sprint{ID: "a", Done: []board.Criterion{{Means: board.Run, Text: "a"}}}
	late := board.Sprint{ID: "late", Done: []board.Criterion{{Means: board.Run, Text: "late"}}}
	r, apply := startRun(a)
	review := journal.CommitAudited{
		Critics:  []journal.ModelRef{{Family: "elm"}},
		Findings: []journal.Finding{{ID: "F1", Severity: journal.Major}},
	}
	apply("a", journal.SprintMerged{}, journal.MergePublished{})
	apply(state.FinalReview, journal.BranchReviewed{CommitAudited: review}, journal.RoundStarted{Round: 1, CriteriaTrueAtBase: []int{0}},
		journal.WorkSubmitted{Tree: "fixed", Report: journal.WorkReport{Findings: []journal.Response{{ID: "F1", Action: journal.Fixed}}}})
	apply("", journal.BoardChanged{Board: board.Board{Sprints: []board.Sprint{a, late}}})
	apply("late", journal.SprintMerged{}, journal.MergePublished{})
	review.Findings = nil
	apply(state.FinalReview, journal.BranchReviewed{CommitAudited: review})
	if s, _ := r.Sprint(state.FinalReview); !s.Verdicts.Findings[0].Blocks() || s.Stage() != state.Rebase {
		t.Fatalf("the stage is %s, and the finding %+v", s.Stage(), s.Verdicts.Findings[0])
	}
	apply(state.FinalReview, journal.LaneRebased{Tree: "joined"})
	if s, _ := r.Sprint(state.FinalReview); len(s.Workspace.CriteriaTrueAtBase) != 2 {
		t.Errorf("the repairs must meet only the criteria %v", s.Workspace.CriteriaTrueAtBase)
	}
}
