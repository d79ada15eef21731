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

// facts records what has happened to one sprint, independently of the state under test.
type facts struct {
	commit string
	// gated and audited are set if commit has passed the gates and the audit.
	gated, audited   bool
	authors, critics []string
	// serious holds the serious findings that no audit has closed, and nobody has overruled.
	serious   map[string]bool
	answered  map[string]bool
	overruled map[string]bool
}

// simulation gives a run random events, some of which it should ignore.
type simulation struct {
	*rapid.T
	run   *state.Run
	facts map[string]*facts
	calls int
}

func (sim *simulation) apply(sprint string, events ...journal.Event) {
	for _, e := range events {
		sim.run.Apply(journal.Entry{Sprint: sprint, Event: e})
	}
}

// restore replaces the run with its snapshot, and checks that nothing was lost.
func (sim *simulation) restore() {
	data, err := sim.run.Snapshot()
	restored, unreadable := state.Restore(data)
	if err != nil || unreadable != nil {
		sim.Fatal(err, unreadable)
	}
	if diff := cmp.Diff(sim.run, restored, cmpopts.EquateEmpty(), cmp.Exporter(func(reflect.Type) bool { return true })); diff != "" {
		sim.Fatal(diff)
	}
	sim.run = restored
}

func (sim *simulation) rarely(label string) bool { return rapid.IntRange(0, 5).Draw(sim.T, label) == 5 }

func (sim *simulation) model(usual string) journal.ModelRef {
	if sim.rarely("another family") {
		return journal.ModelRef{Family: rapid.SampledFrom([]string{"ash", "birch", "cedar"}).Draw(sim.T, "family")}
	}
	return journal.ModelRef{Family: usual}
}

// commit returns the sprint's current commit, or rarely a stale one.
func (sim *simulation) commit(f *facts) string {
	if sim.rarely("stale") {
		return "stale"
	}
	return f.commit
}

func criterionState(ok bool) journal.CriterionState {
	if ok {
		return journal.Verified
	}
	return journal.False
}

func (sim *simulation) work(s state.Sprint, f *facts) {
	sim.calls++
	id := fmt.Sprint(sim.calls)
	author := sim.model("ash")
	f.commit = id
	f.gated = false
	f.audited = false
	f.authors = append(f.authors, author.Family)
	var report journal.WorkReport
	for _, finding := range s.Verdicts.Findings {
		if !finding.Closed && !sim.rarely("unanswered") {
			action := rapid.SampledFrom([]journal.Action{journal.Fixed, journal.Declined}).Draw(sim.T, "action")
			report.Findings = append(report.Findings, journal.Response{ID: finding.ID, Action: action, Reason: "because"})
			f.answered[finding.ID] = true
		}
	}
	sim.apply(s.ID, journal.CallStarted{Call: id, ModelRef: author, Role: llm.Worker}, journal.CallEnded{Call: id},
		journal.WorkSubmitted{Commit: id, Tree: id, Report: report})
}

func (sim *simulation) audit(s state.Sprint, f *facts) {
	claim := !sim.rarely("refuted")
	critic := sim.model("birch")
	e := journal.CommitAudited{
		Commit:   sim.commit(f),
		Critics:  []journal.ModelRef{critic},
		Criteria: []journal.Evidence{{Index: 1, State: criterionState(claim)}},
	}
	for _, id := range []string{"F1", "F2"} {
		if sim.rarely("finding") {
			severity := rapid.SampledFrom([]journal.Severity{journal.Major, journal.Minor}).Draw(sim.T, "severity")
			e.Findings = append(e.Findings, journal.Finding{ID: id, Severity: severity})
		}
	}
	sim.apply(s.ID, e)
	if e.Commit != f.commit {
		return
	}
	f.audited = claim
	f.critics = []string{critic.Family}
	for id := range f.answered {
		delete(f.serious, id)
	}
	clear(f.answered)
	for _, raised := range e.Findings {
		f.serious[raised.ID] = !f.overruled[raised.ID] && (f.serious[raised.ID] || raised.Severity.Serious())
	}
}

func (sim *simulation) step(s state.Sprint) {
	f := sim.facts[s.ID]
	switch s.Stage() {
	case state.StartRound:
		if slices.ContainsFunc(s.Verdicts.Findings, state.Finding.Deadlocked) {
			sim.apply(s.ID, journal.SprintHalted{Why: journal.Stalemate}, journal.AnswerGiven{Text: "Go on."})
		}
		sim.apply(s.ID, journal.RoundStarted{Round: s.Rounds.Current + 1, Base: sim.run.Tip})
	case state.Work:
		sim.work(s, f)
	case state.Gates:
		check := !sim.rarely("gate fails")
		criterion := !sim.rarely("criterion fails")
		e := journal.GatesRan{
			Commit:   sim.commit(f),
			Checks:   []journal.Check{{Passed: check}},
			Criteria: []journal.Evidence{{State: criterionState(criterion)}},
		}
		f.gated = e.Commit == f.commit && check && criterion
		sim.apply(s.ID, e)
	case state.Audit:
		sim.audit(s, f)
	case state.Settle:
		id := s.Verdicts.Findings[slices.IndexFunc(s.Verdicts.Findings, state.Finding.Disputed)].ID
		verdict := rapid.SampledFrom([]journal.Verdict{journal.Upheld, journal.Overruled, journal.Undecided}).Draw(sim.T, "ruling")
		if verdict == journal.Overruled {
			f.overruled[id] = true
			f.serious[id] = false
		}
		sim.apply(s.ID, journal.DisputesSettled{Rulings: []journal.Ruling{{ID: id, Verdict: verdict}}})
	case state.Merge:
		if !f.gated || !f.audited || slices.Contains(f.authors, f.critics[0]) || f.serious["F1"] || f.serious["F2"] {
			sim.Fatalf("%s may merge, although: %+v", s.ID, *f)
		}
		sim.apply(s.ID, journal.SprintMerged{Commit: "merge of " + f.commit}, journal.MergePublished{})
	default:
		sim.Fatalf("%s is at the stage %s", s.ID, s.Stage())
	}
}

// setChecks makes a property test repeatable, and sets how many cases it tries. It returns the number that will be tried.
func setChecks(t *testing.T, checks int) int {
	err := errors.Join(flag.Set("rapid.seed", "1"), flag.Set("rapid.checks", fmt.Sprint(checks)), flag.Set("rapid.nofailfile", "true"))
	if err != nil {
		t.Fatal(err)
	}
	// Under -short, rapid tries a fifth of the cases.
	if testing.Short() {
		return checks / 5
	}
	return checks
}

func TestOnlyEarnedWorkMerges(t *testing.T) {
	setChecks(t, 500)
	greens := 0
	rapid.Check(t, func(t *rapid.T) {
		sim := &simulation{T: t, run: state.Fold("run", nil), facts: map[string]*facts{}}
		var b board.Board
		for i := range rapid.IntRange(1, 3).Draw(t, "sprints") {
			s := board.Sprint{ID: fmt.Sprint("s", i), Done: []board.Criterion{{Means: board.Run}, {Means: board.Claim}}}
			if i > 0 && rapid.Bool().Draw(t, "needs") {
				s.Needs = []string{fmt.Sprint("s", i-1)}
			}
			b.Sprints = append(b.Sprints, s)
			sim.facts[s.ID] = &facts{serious: map[string]bool{}, answered: map[string]bool{}, overruled: map[string]bool{}}
		}
		sim.apply("", journal.RunStarted{Board: b}, journal.BaselineRecorded{Base: "base"})

		for range 150 {
			if sim.run.Green() {
				t.Fatal("the run is green before its final review")
			}
			s := rapid.SampledFrom(sim.run.Ready()).Draw(t, "next")
			for _, id := range s.Needs {
				if need, _ := sim.run.Sprint(id); !need.Verdicts.Published {
					t.Fatalf("%s is ready before %s", s.ID, id)
				}
			}
			if !s.Final {
				sim.step(s)
				if sim.rarely("a snapshot") {
					sim.restore()
				}
				continue
			}
			review := journal.CommitAudited{Commit: sim.run.Tip, Critics: []journal.ModelRef{{Family: "elm"}}}
			if sim.rarely("a last finding") {
				review.Findings = []journal.Finding{{ID: "F1", Severity: journal.Major}}
			}
			sim.apply(s.ID, journal.BranchReviewed{CommitAudited: review})
			if sim.run.Green() != (review.Findings == nil) {
				t.Fatalf("green is %v after %+v", sim.run.Green(), review)
			}
			greens++
			return
		}
	})
	if greens == 0 {
		t.Error("no run ever got to its end, so nothing was shown")
	}
}
