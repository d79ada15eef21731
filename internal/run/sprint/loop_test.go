package sprint_test

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"bob/internal/base/llm"
	"bob/internal/config/board"
	"bob/internal/record/journal"
	"bob/internal/record/state"
	"bob/internal/run/sprint"
	"bob/internal/run/sprint/sprinttest"
)

// harness stands in for the scheduler. It takes the steps of the sprint alpha, and records them.
type harness struct {
	*sprinttest.Harness
	loop    sprint.Loop
	started bool
}

func newHarness(t *testing.T) *harness { return &harness{Harness: sprinttest.New(t)} }

// input returns the input for alpha's next step. The first call starts the run.
func (h *harness) input() sprint.Input {
	h.Helper()
	if !h.started {
		h.started = true
		h.loop = h.Start()
		base, err := h.Repo.Base(h.Context(), time.Time{})
		h.Must(err)
		h.Record("", journal.BaselineRecorded{Base: base})
	}
	in, err := state.Read(h.Context(), h.State, func(r *state.Run) sprint.Input {
		s, _ := r.Sprint("alpha")
		return sprint.InputFor(r, s)
	})
	h.Must(err)
	in.CheckCurrent = func(context.Context) error { return nil }
	in.CurrentAuthors = func(context.Context) ([]journal.ModelRef, error) { return h.Sprint("alpha").Usage.Authors, nil }
	return in
}

// run takes steps until alpha halts or is ready to merge, and returns their stages.
func (h *harness) run() string {
	h.Helper()
	var stages []string
	for in := h.input(); in.Sprint.Halt == nil && in.Sprint.Stage() != state.Merge; in = h.input() {
		event, err := h.loop.Step(h.Context(), in)
		h.Must(err)
		h.Record("alpha", event)
		stages = append(stages, string(in.Sprint.Stage()))
	}
	return strings.Join(stages, " ")
}

// converge runs alpha, and checks that it is then ready to merge.
func (h *harness) converge() state.Sprint {
	h.Helper()
	h.run()
	s := h.Sprint("alpha")
	if s.Stage() != state.Merge {
		h.Fatalf("alpha has not converged: %+v", s.Halt)
	}
	return s
}

// failUntil returns a worker whose work fails the suite, each time differently, before the given round.
func failUntil(round int) func(*sprinttest.Turn) {
	return func(t *sprinttest.Turn) {
		t.Build()
		if t.Sprint.Rounds.Current < round {
			t.Files["alpha/lib.sh"] = fmt.Sprint(sprinttest.Broken, t.Sprint.Rounds.Current)
		}
	}
}

func TestGoodWorkConvergesInOneRound(t *testing.T) {
	h := newHarness(t)
	h.Equal("stages", h.run(), "brief work gates audit")
	h.Equal("the lane's branch", h.Branch("alpha")["alpha/lib.sh"], "works\n")

	commit := h.converge().Verdicts.Submitted.Commit
	h.Contains(h.Repo.Show(commit).Message, "alpha: round 1, not yet accepted", "Bob-Author: author (ash)")
	saved, err := journal.All[journal.CommitSaved](h.Context(), h.Log, journal.SavedCommitsThread)
	h.Must(err)
	if len(saved) != 1 || string(saved[0].Pack) != commit {
		t.Errorf("the journal should have saved the commit that passed, and has %v", saved)
	}
}

func TestFailedGateGoesBackToTheWorkerBeforeAnyAudit(t *testing.T) {
	h := newHarness(t)
	var problems []journal.Check
	h.Worker = func(t *sprinttest.Turn) {
		problems = t.Sprint.Verdicts.Problems
		failUntil(2)(t)
	}
	h.Equal("stages", h.run(), "brief work gates brief work gates audit")
	h.Contains(fmt.Sprint(problems), "the suite fails in alpha/lib.sh")
	h.Equal("audits paid for", len(h.Requests("reviewer")), 1)
}

func TestSpentRoundsEndInAQuestion(t *testing.T) {
	h := newHarness(t)
	h.Worker = failUntil(4)
	h.run()
	h.Contains(h.Halted("alpha", journal.RoundsSpent), "has not converged in 3 rounds", "the suite fails in alpha/lib.sh")
	h.Answer("alpha", "Multiply.")
	h.Equal("rounds", h.converge().Rounds.Current, 4)
}

func TestRoundsThatChangeNothingEndInAStalemate(t *testing.T) {
	h := newHarness(t)
	h.Fleet.Limits.Rounds = 10
	h.Worker = func(t *sprinttest.Turn) { t.Files["alpha/lib.sh"] = sprinttest.Broken }
	h.run()
	h.Contains(h.Halted("alpha", journal.Stalemate), "changed nothing in 2 rounds")
	h.Equal("rounds", h.Sprint("alpha").Rounds.Current, 3)
}

func TestSprintWithNothingToDoHaltsAfterOneRound(t *testing.T) {
	h := newHarness(t)
	h.Board.Sprints[0].Done = sprinttest.Exists("base/lib.sh")
	h.Worker = func(*sprinttest.Turn) {}
	h.Equal("stages", h.run(), "brief work gates brief")
	h.Halted("alpha", journal.NothingToDo)
}

func TestQuestionKeepsTheUnfinishedWork(t *testing.T) {
	h := newHarness(t)
	h.Worker = func(t *sprinttest.Turn) {
		if len(t.Sprint.Steering.Answers) == 0 {
			t.Files["alpha/half"] = "half"
			t.Question = "Round up or down?"
		} else {
			t.Build()
		}
	}
	h.run()
	h.Equal("the question", h.Halted("alpha", journal.Asked), "Round up or down?")
	h.Equal("the saved work", h.Branch("alpha")["alpha/half"], "half")
	h.Answer("alpha", "Down.")
	h.Equal("stages after the answer", h.run(), "work gates audit")
	h.Equal("the earlier work", h.Branch("alpha")["alpha/half"], "half")
}

func TestLaneWithASecretIsNotPublished(t *testing.T) {
	h := newHarness(t)
	h.Worker = func(t *sprinttest.Turn) { t.Files["alpha/lib.sh"] = sprinttest.Secret }
	h.run()
	h.Equal("files on the lane's branch", len(h.Branch("alpha")), 0)
	h.Contains(fmt.Sprint(sprinttest.Events[journal.Warned](h.Harness)), "the lane's branch was not updated", "alpha/lib.sh")
}

var clampFinding = journal.Finding{File: "alpha/lib.sh", Line: 1, Severity: journal.Major, Problem: "twice -1 is 0."}

func TestFindingEndsFixedOrDeclined(t *testing.T) {
	for _, action := range []journal.Action{journal.Fixed, journal.Declined} {
		t.Run(string(action), func(t *testing.T) {
			h := newHarness(t)
			h.Worker = func(t *sprinttest.Turn) {
				t.Build()
				t.Respond(action, "I have my reasons.")
			}
			h.Critic = func(in sprint.Input) []journal.Finding {
				if len(in.Sprint.Verdicts.Findings) > 0 {
					return nil
				}
				return []journal.Finding{clampFinding}
			}
			h.Equal("stages", h.run(), "brief work gates audit brief work gates audit")
			h.Equal("status", h.converge().Verdicts.Findings[0].Status(), action)
		})
	}
}

func TestUnsettledDisputeGoesToTheUser(t *testing.T) {
	h := newHarness(t)
	h.Worker = func(t *sprinttest.Turn) {
		t.Build()
		t.Respond(journal.Declined, "Negatives never occur.")
	}
	h.Critic = func(sprint.Input) []journal.Finding { return []journal.Finding{clampFinding} }
	h.Equal("stages", h.run(), "brief work gates audit brief work gates audit settle brief")
	h.Contains(h.Halted("alpha", journal.Stalemate), "Who is right?", "twice -1 is 0.", "Negatives never occur.")

	h.Record("alpha", journal.AnswerGiven{Text: "The worker is.", Overrule: []string{"F1"}, By: journal.Person})
	h.Equal("status", h.converge().Verdicts.Findings[0].Status(), state.Declined)
}

func TestCanaryComesOnceBeforeTheAudit(t *testing.T) {
	for _, caught := range []bool{true, false} {
		t.Run(fmt.Sprint("caught ", caught), func(t *testing.T) {
			h := newHarness(t)
			h.Fleet.Limits.Canaries = 1
			h.CatchesBugs = caught
			h.Equal("stages", h.run(), "brief work gates audit audit")
			canary := sprinttest.Events[journal.Canary](h.Harness)[0]
			h.Equal("the critic", canary.Critic.Model, "reviewer")
			h.Equal("caught", canary.Caught, caught)
			h.Equal("findings", len(h.converge().Verdicts.Findings), 0)
		})
	}
}

// newDividedHarness returns a harness whose coordinator divides alpha into the tasks left and right.
func newDividedHarness(t *testing.T) *harness {
	h := newHarness(t)
	h.Board.Sprints[0].Paths = []string{"left", "right"}
	h.Board.Sprints[0].Done = sprinttest.Exists("left/lib.sh", "right/lib.sh")
	h.AddModel(llm.Coordinator, "foreman", "birch")
	h.Division.Tasks = []journal.Task{{ID: "left", Files: []string{"left/"}}, {ID: "right", Files: []string{"right/"}}}
	return h
}

func TestFinishedTasksGoStraightToTheGates(t *testing.T) {
	h := newDividedHarness(t)
	h.Equal("stages", h.run(), "brief brief work gates audit")
	report := h.converge().Verdicts.Submitted.Report
	h.Equal("the summary", report.Summary, "left: Done. right: Done.")
	h.Equal("the files", report.Files, "[left/lib.sh right/lib.sh]")
	h.Contains(h.Repo.Show(h.Sprint("alpha").Verdicts.Submitted.Commit).Message, "Bob-Author: author (ash)")
	h.Equal("the lanes that are left", h.Lanes(), "[alpha]")
}

func TestOneWorkerGoesOnFromUnfinishedTasks(t *testing.T) {
	for name, c := range map[string]struct{ rest, question string }{
		"the coordinator left something for last": {rest: "Check that they agree."},
		"a task asked a question":                 {question: "Is right like left?"},
	} {
		t.Run(name, func(t *testing.T) {
			h := newDividedHarness(t)
			h.Fleet.Limits.Rounds = 1
			h.Division.Rest = c.rest
			var joined []string
			h.Worker = func(t *sprinttest.Turn) {
				if t.Task == nil {
					joined = t.Files.Paths()
					return
				}
				t.Build()
				t.Question = c.question
			}
			h.Equal("stages", h.run(), "brief brief work brief work gates audit")
			h.Contains(fmt.Sprint(joined), "left/lib.sh", "right/lib.sh")
		})
	}
}

func TestNarrowSprintIsNotDivided(t *testing.T) {
	h := newDividedHarness(t)
	h.Board.Sprints = []board.Sprint{sprinttest.Sprint("alpha")}
	h.Board.Sprints[0].Paths = []string{"alpha/lib.sh"}
	h.converge()
	h.Equal("the coordinator's calls", len(h.Requests("foreman")), 0)
}

const dictatedCode = "twice() {\n  n=$1\n  echo $((n + n))\n}\n"

func TestCoordinatorsCodeIsItsAuthorship(t *testing.T) {
	h := newDividedHarness(t)
	h.AddModel(llm.Critic, "third", "elm")
	h.Division.Tasks[0].Goal = "Write:\n" + dictatedCode
	h.Worker = func(t *sprinttest.Turn) {
		t.Build()
		t.Files["left/lib.sh"] = dictatedCode
	}
	s := h.converge()
	h.Equal("authors", s.Usage.Authors, "[{author ash commodity} {foreman birch commodity}]")
	h.Equal("critics", s.Verdicts.Audited.Critics, "[{third elm commodity}]")
	h.Equal("calls to the critic of its family", len(h.Requests("reviewer")), 0)
	h.Equal("dictated", s.Advice.Dictated, "[{{foreman birch commodity} the coordinator's tasks left/lib.sh 1}]")
	h.Contains(h.Repo.Show(s.Verdicts.Submitted.Commit).Message, "Bob-Author: foreman (birch)")
}
