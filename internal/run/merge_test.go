package run

import (
	"errors"
	"fmt"
	"testing"

	"bob/internal/record/journal"
	"bob/internal/record/state"
	"bob/internal/run/sprint"
	"bob/internal/run/sprint/sprinttest"
)

// newRivalsHarness returns a harness in which alpha and beta start from the same tip, and may change any file.
func newRivalsHarness(t *testing.T, worker func(*sprinttest.Turn)) *dispatcherHarness {
	h := newDispatcherHarness(t)
	h.SetSprints(sprinttest.Sprint("alpha"), sprinttest.Sprint("beta"))
	for i := range h.Board.Sprints {
		h.Board.Sprints[i].Paths = []string{"**"}
	}
	bothHaveBegun := barrier(2)
	h.Worker = func(t *sprinttest.Turn) {
		bothHaveBegun()
		t.Build()
		worker(t)
	}
	return h
}

func TestConflictGoesBackToTheWorker(t *testing.T) {
	var told, conflicted string
	h := newRivalsHarness(t, func(t *sprinttest.Turn) {
		if t.Sprint.Rounds.Current == 1 {
			t.Files["LIST"] = t.Sprint.ID + "\n"
			return
		}
		told = fmt.Sprint(t.Sprint.Verdicts.Problems)
		conflicted = t.Files["LIST"]
		t.Files["LIST"] = "alpha\nbeta\n"
	})
	h.run("green alpha=green beta=green")
	h.Contains(told, "conflicts in LIST", "was finished meanwhile")
	h.Contains(conflicted, "<<<<<<<", "alpha", "beta")
	h.Equal("the list", h.integrated("LIST"), "alpha\nbeta\n")
	h.Equal("audits of sprints, with that of the resolution", len(sprinttest.Events[journal.CommitAudited](h.Harness)), 3)
}

func TestLanesThatBreakOnlyTogether(t *testing.T) {
	var told string
	h := newRivalsHarness(t, func(t *sprinttest.Turn) {
		port := t.Sprint.ID + "/port"
		if t.Sprint.Rounds.Current == 1 {
			t.Files[port] = "80"
			return
		}
		told = fmt.Sprint(t.Sprint.Verdicts.Problems)
		delete(t.Files, port)
	})
	h.Suite = func(files sprinttest.Files) error {
		if files["alpha/port"] != "" && files["beta/port"] != "" {
			return errors.New("two modules use one port")
		}
		return nil
	}
	h.run("green alpha=green beta=green")
	h.Contains(told, "two modules use one port", "fails together with it")
	for _, commit := range h.history() {
		if h.Suite(commit.Files) != nil {
			t.Errorf("a broken merge reached the branch: %s", commit.Message)
		}
	}
}

func TestFailedPublicationKeepsTheWork(t *testing.T) {
	for _, how := range []string{"resume", "retry"} {
		t.Run(how, func(t *testing.T) {
			h := newDispatcherHarness(t)
			h.Worker = func(t *sprinttest.Turn) {
				t.Build()
				h.Repo.FailPublishing(errors.New("the branch is checked out"))
			}
			h.run("failed alpha=failed")
			h.Contains(h.Halted("alpha", journal.Failure), "the branch is checked out")
			h.Equal("the work", h.integrated("alpha/lib.sh"), "absent")

			h.Repo.FailPublishing(nil)
			if how == "retry" {
				h.Record("alpha", journal.RetryRequested{})
			}
			h.run("green alpha=green")
			h.Equal("the worker's calls", len(h.Requests("author")), 1)
		})
	}
}

// faultBranchOnce is a critic that passes every sprint, and raises one finding in the final review.
func faultBranchOnce(in sprint.Input) []journal.Finding {
	if in.Sprint.Stage() != state.Review {
		return nil
	}
	return []journal.Finding{{File: "beta/lib.sh", Line: 1, Severity: journal.Major, Problem: "It repeats alpha."}}
}

func TestFinalReviewsFindingIsFixed(t *testing.T) {
	h := newDispatcherHarness(t)
	h.SetSprints(sprinttest.Sprint("alpha"), sprinttest.Sprint("beta"))
	h.Critic = faultBranchOnce
	var in sprint.Input
	h.setWorker(state.FinalReview, func(t *sprinttest.Turn) {
		in = t.Input
		t.Files["beta/lib.sh"] = "calls alpha\n"
		t.Respond(journal.Fixed, "It calls alpha.")
	})
	h.run("green alpha=green beta=green")
	h.Equal("the repair", h.integrated("beta/lib.sh"), "calls alpha\n")
	h.Equal("commits, with the base", len(h.history()), 4)
	h.Equal("the sprint that the finding concerns comes first", in.Needs[0].ID, "beta")
	h.Contains(in.Sprint.Goal, "The task beta, already built, still holds: Add beta.", "The task alpha")
}

func TestFinalReviewThatChangesNothingAddsNoCommit(t *testing.T) {
	h := newDispatcherHarness(t)
	h.Critic = faultBranchOnce
	h.setWorker(state.FinalReview, func(t *sprinttest.Turn) { t.Respond(journal.Declined, "That is intended.") })
	h.run("green alpha=green")
	h.Equal("commits, with the base", len(h.history()), 2)
	h.Equal("status", h.Sprint(state.FinalReview).Verdicts.Findings[0].Status(), state.Declined)
}

func TestFinalReviewRestoresABrokenCriterion(t *testing.T) {
	h := newDispatcherHarness(t)
	h.SetSprints(sprinttest.Sprint("alpha"), sprinttest.Sprint("beta", "alpha"))
	h.Board.Sprints[1].Paths = []string{"**"}
	h.setWorker("beta", func(t *sprinttest.Turn) {
		t.Build()
		delete(t.Files, "alpha/lib.sh")
	})
	h.setWorker(state.FinalReview, func(t *sprinttest.Turn) {
		t.Files["alpha/lib.sh"] = "restored\n"
		t.Respond(journal.Fixed, "It is back.")
	})
	h.run("green alpha=green beta=green")
	h.Equal("the finding", h.Sprint(state.FinalReview).Verdicts.Findings[0].Repro, "test -e alpha/lib.sh")
	h.Equal("the repair", h.integrated("alpha/lib.sh"), "restored\n")
}
