package run

import (
	"fmt"
	"sync"
	"testing"

	"bob/internal/record/journal"
	"bob/internal/record/state"
	"bob/internal/run/sprint"
	"bob/internal/run/sprint/sprinttest"
)

// These tests steer a run from inside a fake, so the change arrives at a known point in the middle of a step.

// duringFirst makes the critic call steer the first time that it judges a sprint in the given stage.
func (h *dispatcherHarness) duringFirst(stage state.Stage, steer func()) {
	once := sync.OnceFunc(steer)
	h.Critic = func(in sprint.Input) []journal.Finding {
		if in.Sprint.Stage() == stage {
			once()
		}
		return nil
	}
}

func TestApprovalOfAChangedSprintIsDiscarded(t *testing.T) {
	h := newDispatcherHarness(t)
	h.SetSprints(sprinttest.Sprint("alpha"), sprinttest.Sprint("gone", "alpha"))
	stricter := sprinttest.Sprint("alpha")
	stricter.Done = sprinttest.Exists("alpha/lib.sh", "alpha/NOTES.md")
	h.duringFirst(state.Audit, func() { h.Amend(stricter, sprinttest.Sprint("more")) })
	h.setWorker("alpha", func(t *sprinttest.Turn) {
		t.Build()
		if len(t.Sprint.Done) > 1 {
			t.Files["alpha/NOTES.md"] = "Doubles."
		}
	})
	h.run("green alpha=green more=green")
	h.Equal("what the new criterion asks for", h.integrated("alpha/NOTES.md"), "Doubles.")
	h.Equal("the dropped sprint's work", h.integrated("gone/lib.sh"), "absent")
	h.Equal("recorded audits", len(sprinttest.Events[journal.CommitAudited](h.Harness)), 2)
}

func TestSprintDroppedDuringItsMergeStaysOut(t *testing.T) {
	h := newDispatcherHarness(t)
	// The suite runs first in alpha's gates, and then in its merge.
	runs := 0
	h.Suite = func(files sprinttest.Files) error {
		if files["alpha/lib.sh"] != "" {
			runs++
			if runs == 2 {
				h.Amend(sprinttest.Sprint("beta"))
			}
		}
		return nil
	}
	h.run("green beta=green")
	h.Equal("where alpha was dropped", h.Sprint("alpha").Stage(), state.Merge)
	h.Equal("the dropped sprint's work", h.integrated("alpha/lib.sh"), "absent")
}

func TestSprintAddedDuringTheFinalReviewIsReviewed(t *testing.T) {
	h := newDispatcherHarness(t)
	h.duringFirst(state.Review, func() { h.Amend(sprinttest.Sprint("alpha"), sprinttest.Sprint("late")) })
	h.run("green alpha=green late=green")
	reviewed := h.Sprint(state.FinalReview).Verdicts.Reviewed.Commit
	h.Equal("the late work in the reviewed commit", h.Repo.Show(reviewed).Files["late/lib.sh"], "works\n")
}

func TestNoteIsReadBeforeTheWorkMerges(t *testing.T) {
	const note = "Describe it in NOTES.md."
	for _, busy := range []string{"worker", "critic"} {
		t.Run("while the "+busy+" is at work", func(t *testing.T) {
			h := newDispatcherHarness(t)
			addNote := func() { h.Record("alpha", journal.NoteAdded{Text: note}) }
			if busy == "critic" {
				h.duringFirst(state.Audit, addNote)
			}
			h.Worker = func(t *sprinttest.Turn) {
				t.Build()
				if len(t.Sprint.Steering.Notes) > 0 {
					t.Files["alpha/NOTES.md"] = "Doubles."
				} else if busy == "worker" {
					addNote()
					h.Equal("the worker's next call without the note went through", t.CallModel(), false)
				}
			}
			h.run("green alpha=green")
			h.Equal("what the note asks for", h.integrated("alpha/NOTES.md"), "Doubles.")
			h.Equal("interventions", h.interventions(), "[note]")
			h.Equal("money in doubt", h.Receipts().InDoubt, journal.Dollars(0))
		})
	}
}

func TestStuckSprintIsRetriedAfresh(t *testing.T) {
	h := newDispatcherHarness(t)
	h.Fleet.Limits.Rounds = 1
	h.Worker = func(t *sprinttest.Turn) { t.Files["alpha/junk"] = "junk" }
	h.run("waiting alpha=waiting")
	h.Worker = (*sprinttest.Turn).Build
	h.Record("alpha", journal.RetryRequested{})
	h.run("green alpha=green")
	h.Equal("the first attempt's file", h.integrated("alpha/junk"), "absent")
	h.Equal("where it is kept", h.Branch("alpha.attempt1")["alpha/junk"], "junk")
}

// askForGamma is a worker that writes half of alpha, and finishes only once gamma's work is in its lane beside that half.
func askForGamma(t *sprinttest.Turn) {
	if t.Files["gamma/lib.sh"] != "" && t.Files["alpha/half"] != "" {
		t.Build()
		return
	}
	t.Files["alpha/half"] = fmt.Sprint("from round ", t.Sprint.Rounds.Current)
	t.Question = "Where is gamma?"
}

func TestBegunSprintGainsANeed(t *testing.T) {
	h := newDispatcherHarness(t)
	h.setWorker("alpha", askForGamma)
	h.run("waiting alpha=waiting")
	h.Amend(sprinttest.Sprint("alpha", "gamma"), sprinttest.Sprint("gamma"))
	h.run("green alpha=green gamma=green")
	h.Equal("the work from before the need", h.integrated("alpha/half"), "from round 1")
}

func TestChangedCommandsJudgeWhatIsMerged(t *testing.T) {
	const command = "test ! -e alpha/junk"
	for _, field := range []string{"test", "e2e"} {
		t.Run(field, func(t *testing.T) {
			h := newDispatcherHarness(t)
			h.SetSprints(sprinttest.Sprint("alpha"), sprinttest.Sprint("beta"))
			h.setWorker("alpha", func(t *sprinttest.Turn) {
				t.Build()
				t.Files["alpha/junk"] = "junk"
			})
			h.setWorker("beta", askUntilAnswered)
			h.setWorker(state.FinalReview, func(t *sprinttest.Turn) {
				delete(t.Files, "alpha/junk")
				t.Respond(journal.Fixed, "Tidied.")
			})
			h.run("waiting alpha=green beta=waiting")

			if field == "test" {
				h.Board.Test = command
			} else {
				h.Board.E2E = command
			}
			h.Amend(sprinttest.Sprint("alpha"))
			h.run("green alpha=green")
			h.Equal("the finding", h.Sprint(state.FinalReview).Verdicts.Findings[0].Repro, command)
			h.Equal("what the new command forbids", h.integrated("alpha/junk"), "absent")
		})
	}
}
