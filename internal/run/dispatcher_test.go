package run

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"testing"

	"bob/internal/base/llm"
	"bob/internal/base/wait"
	"bob/internal/record/journal"
	"bob/internal/record/state"
	"bob/internal/run/sprint"
	"bob/internal/run/sprint/sprinttest"
)

func TestSprintIsMergedAndPublished(t *testing.T) {
	h := newDispatcherHarness(t)
	h.run("green alpha=green")
	h.Equal("the work", h.integrated("alpha/lib.sh"), "works\n")
	commits := h.history()
	h.Equal("commits, with the base", len(commits), 2)
	h.Contains(commits[0].Message, "alpha: Add alpha.", "Bob-Critic: reviewer (birch)", sprint.RecordTrailer)
	h.Equal("the lanes that are left", h.Lanes(), "[]")
	h.Equal("final reviews", len(sprinttest.Events[journal.BranchReviewed](h.Harness)), 1)
}

func TestLanesFirstCommitNamesItsAuthor(t *testing.T) {
	h := newDispatcherHarness(t)
	h.SetSprints(sprinttest.Sprint("submitted"), sprinttest.Sprint("unfinished"))
	h.setWorker("unfinished", askUntilAnswered)
	h.run("waiting submitted=green unfinished=waiting")
	for _, s := range h.Board.Sprints {
		head := h.Repo.Head(state.Branch(h.Log.Run, s.ID))
		h.Contains(h.Repo.Show(head).Message, "Bob-Author: author (ash)")
	}
}

func TestLongestPathStartsFirstAndNeedsAreInTheLane(t *testing.T) {
	h := newDispatcherHarness(t)
	h.Fleet.Limits.Parallel = 1
	h.SetSprints(sprinttest.Sprint("lone"), sprinttest.Sprint("last", "middle"), sprinttest.Sprint("middle", "first"), sprinttest.Sprint("first"))
	var lane, needs []string
	h.setWorker("last", func(t *sprinttest.Turn) {
		lane = t.Files.Paths()
		for _, need := range t.Needs {
			needs = append(needs, need.ID)
		}
		t.Build()
	})
	h.run("green lone=green last=green middle=green first=green")
	h.Equal("the first to start", h.startOrder()[:2], "[first middle]")
	h.Contains(fmt.Sprint(lane), "first/lib.sh", "middle/lib.sh")
	h.Equal("its direct and indirect needs", needs, "[middle first]")
}

// barrier returns a function that blocks until it has been called n times.
func barrier(n int) func() {
	var calls atomic.Int32
	open := make(chan struct{})
	return func() {
		if int(calls.Add(1)) == n {
			close(open)
		}
		<-open
	}
}

func TestSprintsWorkSideBySideUpToTheLimit(t *testing.T) {
	h := newDispatcherHarness(t)
	h.Fleet.Limits.Parallel = 2
	h.SetSprints(sprinttest.Sprint("a"), sprinttest.Sprint("b"), sprinttest.Sprint("c"))
	twoAreWorking := barrier(2)
	h.Worker = func(t *sprinttest.Turn) {
		twoAreWorking()
		t.Build()
	}
	h.run("green a=green b=green c=green")
	h.Equal("commits, with the base", len(h.history()), 4)

	entries, err := h.Log.Events(h.Context(), 0)
	h.Must(err)
	working, peak := 0, 0
	for _, entry := range entries {
		switch entry.Event.(type) {
		case journal.RoundStarted:
			working++
		case journal.CommitAudited:
			working--
		}
		peak = max(peak, working)
	}
	h.Equal("the most sprints at once", peak, 2)
}

func TestQuestionBlocksOnlyWhatNeedsIt(t *testing.T) {
	h := newDispatcherHarness(t)
	h.SetSprints(sprinttest.Sprint("alpha"), sprinttest.Sprint("beta", "alpha"), sprinttest.Sprint("gamma", "beta"), sprinttest.Sprint("lone"))
	h.setWorker("alpha", askUntilAnswered)
	const waiting = "waiting alpha=waiting beta=blocked gamma=blocked lone=green"
	h.run(waiting)
	h.Equal("the question", h.Halted("alpha", journal.Asked), "Round up or down?")

	calls := len(sprinttest.Events[journal.CallStarted](h.Harness))
	h.run(waiting)
	h.Equal("calls with no answer", len(sprinttest.Events[journal.CallStarted](h.Harness)), calls)

	h.Answer("alpha", "Down.")
	h.run("green alpha=green beta=green gamma=green lone=green")
	h.Equal("interventions", h.interventions(), "[resume answer resume]")
}

func TestWaitingRunTakesAnAnswer(t *testing.T) {
	h := newDispatcherHarness(t)
	h.waitForUser = true
	h.Worker = askUntilAnswered
	halted := func(r *state.Run) bool {
		s, _ := r.Sprint("alpha")
		return s.Halt != nil
	}
	var user sync.WaitGroup
	user.Go(func() {
		for wait.Sleep(h.Context(), pollInterval/10) == nil {
			if asked, _ := state.Read(h.Context(), h.State, halted); asked {
				h.Answer("alpha", "Down.")
				return
			}
		}
	})
	h.run("green alpha=green")
	user.Wait()
}

func TestManagersAnswerKeepsTheSprintGoing(t *testing.T) {
	h := newDispatcherHarness(t)
	h.Worker = askUntilAnswered
	h.AddAdvisor(llm.Manager, func(req llm.Request) (llm.ToolCall, error) {
		if req.Tools[0].Name == "brief" {
			return sprinttest.Use("brief", sprinttest.Args{"instructions": "Keep it short."}), nil
		}
		return sprinttest.Use("answer", sprinttest.Args{"answer": "Down.", "quote": "All rounding is towards zero.", "file": "STYLE.md"}), nil
	})
	h.run("green alpha=green")
	h.Equal("interventions", h.interventions(), "[]")
}

// blockingWorker is a worker that calls interrupt, and then works until its step is cancelled.
type blockingWorker struct {
	sprintLoop
	interrupt func()
}

func (w blockingWorker) Step(ctx context.Context, in sprint.Input) (journal.Event, error) {
	if in.Sprint.Stage() != state.Work {
		return w.sprintLoop.Step(ctx, in)
	}
	w.interrupt()
	<-ctx.Done()
	return nil, errors.New("the interruption made a command fail")
}

func TestStoppedStepIsNotRecorded(t *testing.T) {
	for _, how := range []string{"bob stop", "Ctrl-C"} {
		t.Run(how, func(t *testing.T) {
			h := newDispatcherHarness(t)
			ctx, interrupt := context.WithCancel(h.Context())
			defer interrupt()
			if how == "bob stop" {
				interrupt = func() { h.Record("", journal.StopRequested{}) }
			}
			l := h.start()
			l.sprints = blockingWorker{l.sprints, interrupt}
			if err := runUntilStopped(ctx, h.State, l.run); !errors.Is(err, ErrStopped) {
				t.Fatalf("got %v, want %v", err, ErrStopped)
			}
			h.Equal("halts", len(sprinttest.Events[journal.SprintHalted](h.Harness)), 0)
			h.run("green alpha=green")
			h.Equal("rounds", h.Sprint("alpha").Rounds.Current, 1)
		})
	}
}

func TestSpentBudgetHaltsUntilItIsRaised(t *testing.T) {
	h := newDispatcherHarness(t)
	// The cap has room for the worker's call, but not for the critic's.
	h.Caps.Run = journal.USD(0.0015)
	h.run("waiting alpha=waiting")
	h.Contains(h.Halted("alpha", journal.BudgetSpent), "--run-usd")
	h.Caps.Run = journal.USD(1)
	h.run("green alpha=green")
	h.Equal("the worker's calls", len(h.Requests("author")), 1)
}

func TestCriticThatMissesPlantedBugsIsDemoted(t *testing.T) {
	newMissingHarness := func(t *testing.T) *dispatcherHarness {
		h := newDispatcherHarness(t)
		h.Fleet.Limits.Canaries = 1
		h.Fleet.Limits.Parallel = 1
		h.SetSprints(sprinttest.Sprint("a"), sprinttest.Sprint("b"), sprinttest.Sprint("c"))
		return h
	}
	const cause = "demoted: it caught 0 of 3 planted bugs"
	t.Run("another takes its place", func(t *testing.T) {
		h := newMissingHarness(t)
		h.AddModel(llm.Critic, "second", "elm")
		h.run("green a=green b=green c=green")
		want := []journal.FallbackUsed{{Role: llm.Critic, From: "reviewer", To: "second", Cause: cause}}
		h.Equal("fallbacks", sprinttest.Events[journal.FallbackUsed](h.Harness), want)
		h.Equal("the last sprint's critic", h.Sprint("c").Verdicts.Audited.Critics[0].Model, "second")
	})
	t.Run("there is no other", func(t *testing.T) {
		h := newMissingHarness(t)
		h.run("green a=green b=green c=green")
		h.Contains(fmt.Sprint(sprinttest.Events[journal.Warned](h.Harness)), cause, "No other can take its place")
	})
}
