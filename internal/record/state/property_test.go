package state_test

import (
	"errors"
	"flag"
	"fmt"
	"reflect"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"pgregory.net/rapid"

	"bob/internal/base/llm"
	"bob/internal/config/board"
	"bob/internal/record/journal"
	"bob/internal/record/state"
)

// facts are what has happened to one sprint, kept apart from the state under test.
type facts struct {
	commit          string
	gated, audited  bool // that commit, and with success
	authors, judges []string
	serious         map[string]bool // findings that no audit has let go, and nobody has overruled
	answered        map[string]bool
	overruled       map[string]bool
}

// game gives a run events at random, wanted or not.
type game struct {
	*rapid.T
	run   *state.Run
	facts map[string]*facts
	calls int
}

func (g *game) apply(sprint string, events ...journal.Event) {
	for _, e := range events {
		g.run.Apply(journal.Entry{Sprint: sprint, Event: e})
	}
}

// restore goes on from a snapshot, which must have lost nothing.
func (g *game) restore() {
	data, err := g.run.Snapshot()
	restored, unreadable := state.Restore(data)
	if err != nil || unreadable != nil {
		g.Fatal(err, unreadable)
	}
	if diff := cmp.Diff(g.run, restored, cmpopts.EquateEmpty(), cmp.Exporter(func(reflect.Type) bool { return true })); diff != "" {
		g.Fatal(diff)
	}
	g.run = restored
}

func (g *game) rarely(label string) bool { return rapid.IntRange(0, 5).Draw(g.T, label) == 5 }

func (g *game) who(usual string) journal.ModelRef {
	if g.rarely("another family") {
		return journal.ModelRef{Family: rapid.SampledFrom([]string{"ash", "birch", "cedar"}).Draw(g.T, "family")}
	}
	return journal.ModelRef{Family: usual}
}

// commit is the sprint's own, or now and then a stale one.
func (g *game) commit(f *facts) string {
	if g.rarely("stale") {
		return "stale"
	}
	return f.commit
}

func truth(ok bool) journal.CriterionState {
	return map[bool]journal.CriterionState{true: journal.Verified, false: journal.False}[ok]
}

func (g *game) work(s state.Sprint, f *facts) {
	g.calls++
	id := fmt.Sprint(g.calls)
	author := g.who("ash")
	f.commit = id
	f.gated = false
	f.audited = false
	f.authors = append(f.authors, author.Family)
	var account journal.WorkReport
	for _, finding := range s.Verdicts.Findings {
		if !finding.Closed && !g.rarely("unanswered") {
			action := rapid.SampledFrom([]journal.Action{journal.Fixed, journal.Declined}).Draw(g.T, "action")
			account.Findings = append(account.Findings, journal.Response{ID: finding.ID, Action: action, Reason: "because"})
			f.answered[finding.ID] = true
		}
	}
	g.apply(s.ID, journal.CallStarted{Call: id, ModelRef: author, Role: llm.Worker}, journal.CallEnded{Call: id}, journal.WorkSubmitted{Commit: id, Tree: id, Report: account})
}

func (g *game) audit(s state.Sprint, f *facts) {
	claim := !g.rarely("refuted")
	critic := g.who("birch")
	e := journal.CommitAudited{Commit: g.commit(f), Critics: []journal.ModelRef{critic}, Criteria: []journal.Evidence{{Index: 1, State: truth(claim)}}}
	for _, id := range []string{"F1", "F2"} {
		if g.rarely("finding") {
			e.Findings = append(e.Findings, journal.Finding{ID: id, Severity: rapid.SampledFrom([]journal.Severity{journal.Major, journal.Minor}).Draw(g.T, "severity")})
		}
	}
	g.apply(s.ID, e)
	if e.Commit != f.commit {
		return
	}
	f.audited = claim
	f.judges = []string{critic.Family}
	for id := range f.answered {
		delete(f.serious, id)
	}
	clear(f.answered)
	for _, raised := range e.Findings {
		f.serious[raised.ID] = !f.overruled[raised.ID] && (f.serious[raised.ID] || raised.Severity.Serious())
	}
}

func (g *game) step(s state.Sprint) {
	f := g.facts[s.ID]
	switch s.Stage() {
	case state.Brief:
		if slices.ContainsFunc(s.Verdicts.Findings, state.Finding.Deadlocked) {
			g.apply(s.ID, journal.SprintHalted{Why: journal.Stalemate}, journal.AnswerGiven{Text: "Go on."})
		}
		g.apply(s.ID, journal.RoundStarted{Round: s.Rounds.Current + 1, Base: g.run.Tip})
	case state.Work:
		g.work(s, f)
	case state.Gates:
		check := !g.rarely("gate fails")
		criterion := !g.rarely("criterion fails")
		e := journal.GatesRan{Commit: g.commit(f), Checks: []journal.Check{{Passed: check}}, Criteria: []journal.Evidence{{State: truth(criterion)}}}
		f.gated = e.Commit == f.commit && check && criterion
		g.apply(s.ID, e)
	case state.Audit:
		g.audit(s, f)
	case state.Settle:
		id := s.Verdicts.Findings[slices.IndexFunc(s.Verdicts.Findings, state.Finding.Disputed)].ID
		verdict := rapid.SampledFrom([]journal.Verdict{journal.Upheld, journal.Overruled, journal.Undecided}).Draw(g.T, "ruling")
		if verdict == journal.Overruled {
			f.overruled[id], f.serious[id] = true, false
		}
		g.apply(s.ID, journal.DisputesSettled{Rulings: []journal.Ruling{{ID: id, Verdict: verdict}}})
	case state.Merge:
		if !f.gated || !f.audited || slices.Contains(f.authors, f.judges[0]) || f.serious["F1"] || f.serious["F2"] {
			g.Fatalf("%s may merge, although: %+v", s.ID, *f)
		}
		g.apply(s.ID, journal.SprintMerged{Commit: "merge of " + f.commit}, journal.MergePublished{})
	default:
		g.Fatalf("%s is at the stage %s", s.ID, s.Stage())
	}
}

func TestOnlyEarnedWorkMerges(t *testing.T) {
	if err := errors.Join(flag.Set("rapid.seed", "1"), flag.Set("rapid.checks", "500"), flag.Set("rapid.nofailfile", "true")); err != nil {
		t.Fatal(err)
	}
	greens := 0
	rapid.Check(t, func(t *rapid.T) {
		g := &game{T: t, run: state.Fold("run", nil), facts: map[string]*facts{}}
		var b board.Board
		for i := range rapid.IntRange(1, 3).Draw(t, "sprints") {
			s := board.Sprint{ID: fmt.Sprint("s", i), Done: []board.Criterion{{Means: board.Run}, {Means: board.Claim}}}
			if i > 0 && rapid.Bool().Draw(t, "needs") {
				s.Needs = []string{fmt.Sprint("s", i-1)}
			}
			b.Sprints = append(b.Sprints, s)
			g.facts[s.ID] = &facts{serious: map[string]bool{}, answered: map[string]bool{}, overruled: map[string]bool{}}
		}
		g.apply("", journal.RunStarted{Board: b}, journal.BaselineRecorded{Base: "base"})

		for range 150 {
			if g.run.Green() {
				t.Fatal("the run is green before its final review")
			}
			s := rapid.SampledFrom(g.run.Ready()).Draw(t, "next")
			for _, id := range s.Needs {
				if need, _ := g.run.Sprint(id); !need.Verdicts.Published {
					t.Fatalf("%s is ready before %s", s.ID, id)
				}
			}
			if !s.Final {
				g.step(s)
				if g.rarely("a snapshot") {
					g.restore()
				}
				continue
			}
			review := journal.CommitAudited{Commit: g.run.Tip, Critics: []journal.ModelRef{{Family: "elm"}}}
			if g.rarely("a last finding") {
				review.Findings = []journal.Finding{{ID: "F1", Severity: journal.Major}}
			}
			g.apply(s.ID, journal.BranchReviewed{CommitAudited: review})
			if g.run.Green() != (review.Findings == nil) {
				t.Fatalf("green is %v after %+v", g.run.Green(), review)
			}
			greens++
			return
		}
	})
	if greens == 0 {
		t.Error("no run ever got to its end, so nothing was shown")
	}
}
