// Package reporttest builds the events of made-up runs, for the tests of the reports.
package reporttest

import (
	"path/filepath"
	"testing"
	"time"

	"bob/internal/base/llm"
	"bob/internal/config/board"
	"bob/internal/config/fleet"
	"bob/internal/record/journal"
	"bob/internal/record/state"
)

// These models have three different families.
var (
	Worker   = journal.ModelRef{Model: "author", Family: "ash", Tier: fleet.Commodity}
	Critic   = journal.ModelRef{Model: "reviewer", Family: "birch", Tier: fleet.Commodity}
	Frontier = journal.ModelRef{Model: "maestro", Family: "cedar", Tier: fleet.Frontier}
)

// Run holds the events of a run with the id "r". Its clock advances only in [Run.Wait].
type Run struct {
	Entries []journal.Entry
	now     time.Time
}

// Sprint returns a sprint with one criterion.
func Sprint(id string, needs ...string) board.Sprint {
	done := []board.Criterion{{Means: board.Run, Text: "test " + id}}
	return board.Sprint{ID: id, Goal: "Add " + id + ".", Needs: needs, Paths: []string{id}, Done: done}
}

// Start returns a run in /repo that has recorded its baseline. Its caps are $5 for the run and $1 for a sprint.
func Start(sprints ...board.Sprint) *Run {
	r := &Run{now: time.Date(2026, time.January, 1, 0, 0, 0, 0, time.UTC)}
	r.Add("",
		journal.RunStarted{Repo: "/repo", Commit: "base", Board: board.Board{Sprints: sprints}},
		journal.ProcessStarted{Sandbox: "bwrap", Caps: journal.Caps{Run: journal.USD(5), Sprint: journal.USD(1)}},
		journal.BaselineRecorded{Base: "base"},
	)
	return r
}

// Add appends events of a sprint, or of the whole run if sprint is empty.
func (r *Run) Add(sprint string, events ...journal.Event) {
	for _, e := range events {
		entry := journal.Entry{Seq: int64(len(r.Entries) + 1), At: r.now, Sprint: sprint, Kind: e.Kind(), Event: e}
		r.Entries = append(r.Entries, entry)
	}
}

// Wait advances the clock.
func (r *Run) Wait(d time.Duration) { r.now = r.now.Add(d) }

// Call appends a metered call that succeeds.
func (r *Run) Call(sprint string, role llm.Role, model journal.ModelRef, usd float64) {
	r.Add(sprint,
		journal.CallStarted{Call: "call", ModelRef: model, Role: role, Billing: journal.Metered},
		journal.CallEnded{Call: "call", Cost: journal.USD(usd), Usage: &llm.Usage{Input: 100, Cached: 20, Output: 10}},
	)
}

// Audit appends a first round whose commit passes the gates, and gets the given findings.
func (r *Run) Audit(sprint string, findings ...journal.Finding) {
	r.Add(sprint,
		journal.RoundStarted{Round: 1, Base: "base"},
		journal.WorkSubmitted{Commit: "work", Tree: "tree", Report: journal.WorkReport{Summary: "Added " + sprint + "."}},
		journal.GatesRan{
			Commit:   "work",
			Checks:   []journal.Check{{Gate: journal.GateSuite, Passed: true}},
			Criteria: []journal.Evidence{{State: journal.Verified, Reason: "exited 0"}},
		},
		journal.CommitAudited{Commit: "work", Critics: []journal.ModelRef{Critic}, Findings: findings},
	)
}

// Green appends the events of a sprint that is merged after one round. The findings must be minor.
func (r *Run) Green(sprint string, findings ...journal.Finding) {
	r.Audit(sprint, findings...)
	r.Add(sprint, journal.SprintMerged{Commit: "tip"}, journal.MergePublished{})
}

// PassFinalReview appends a final review with no findings.
func (r *Run) PassFinalReview() {
	audit := journal.CommitAudited{Commit: "tip", Critics: []journal.ModelRef{Critic}}
	r.Add(state.FinalReview, journal.BranchReviewed{CommitAudited: audit})
}

// State returns the state after all events.
func (r *Run) State() *state.Run { return state.Fold("r", r.Entries) }

// Log writes the events to a temporary journal, and returns the run's log. The journal gives them the real time.
func (r *Run) Log(t testing.TB) journal.Log {
	t.Helper()
	j, err := journal.Open(t.Context(), filepath.Join(t.TempDir(), "journal.db"))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = j.Close() })
	started, _ := r.Entries[0].Event.(journal.RunStarted)
	log, err := j.Begin(t.Context(), "r", started, nil)
	if err != nil {
		t.Fatal(err)
	}
	for _, entry := range r.Entries[1:] {
		if err := log.For(entry.Sprint).Append(t.Context(), entry.Event); err != nil {
			t.Fatal(err)
		}
	}
	return log
}

// Equal fails the test if got is not want. what names the value in the failure.
func Equal[T comparable](t testing.TB, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s:\n got %+v\nwant %+v", what, got, want)
	}
}
