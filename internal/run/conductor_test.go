package run

import (
	"errors"
	"fmt"
	"maps"
	"strings"
	"testing"
	"time"

	"bob/internal/base/llm"
	"bob/internal/record/journal"
	"bob/internal/run/sprint"
	"bob/internal/run/sprint/sprinttest"
)

type toolArgs = sprinttest.Args

// moveCall returns the conductor's call for a move, with any further arguments.
func moveCall(move string, more ...toolArgs) llm.ToolCall {
	args := toolArgs{"move": move, "reason": "It is stuck."}
	for _, m := range more {
		maps.Copy(args, m)
	}
	return sprinttest.Use("decide", args)
}

// addedSprint returns the argument of a move that adds one sprint, with any fields replaced.
func addedSprint(id, folder string, more ...toolArgs) toolArgs {
	draft := toolArgs{"id": id, "goal": "Add " + id + ".", "paths": []string{folder}, "done": []toolArgs{{"run": "test -e " + folder + "/" + id}}}
	for _, m := range more {
		maps.Copy(draft, m)
	}
	return toolArgs{"sprints": []toolArgs{draft}}
}

// addedGamma is the argument of a move that adds the sprint that askForGamma waits for.
var addedGamma = addedSprint("gamma", "gamma", toolArgs{"done": []toolArgs{{"run": "test -e gamma/lib.sh"}}})

// newStuckHarness returns a harness with a scripted conductor, in which alpha has one round and the given worker.
func newStuckHarness(t *testing.T, worker func(*sprinttest.Turn), conductor ...llm.ToolCall) *dispatcherHarness {
	h := newDispatcherHarness(t)
	h.Fleet.Limits.Rounds = 1
	h.setWorker("alpha", worker)
	h.AddAdvisor(llm.Conductor, sprinttest.Replies(conductor...))
	return h
}

// untilGuided returns a worker that acts as stuck does until the conductor has given guidance.
func untilGuided(stuck func(*sprinttest.Turn)) func(*sprinttest.Turn) {
	return func(t *sprinttest.Turn) {
		if len(t.Sprint.Advice.Guidance) == 0 {
			stuck(t)
		} else {
			t.Build()
		}
	}
}

func TestConductorRetriesWithGuidance(t *testing.T) {
	h := newStuckHarness(t, untilGuided(breakSuite), moveCall("retry", toolArgs{"guidance": "Multiply by two."}))
	h.run("green alpha=green")
	h.Contains(h.Told("conductor"), "has not converged in 1 round", "the suite fails in alpha/lib.sh")
	h.Equal("the guidance", h.Sprint("alpha").Advice.Guidance[0].Text, "Multiply by two.")
	h.Equal("interventions", h.interventions(), "[]")
	h.Equal("frontier-free", h.Receipts().FrontierFree, true)
}

func TestConductorHelpsWorkersThatGetNowhere(t *testing.T) {
	h := newStuckHarness(t, untilGuided((*sprinttest.Turn).GetNowhere), moveCall("retry", toolArgs{"guidance": "Use the tools."}))
	h.run("green alpha=green")
	h.Equal("why it was stuck", h.Load().Decisions[0].Why, journal.NoModel)
}

func TestConductorMovesToTheNextWorker(t *testing.T) {
	h := newStuckHarness(t, func(t *sprinttest.Turn) {
		if len(t.Sprint.Advice.DemotedWorkers) == 0 {
			breakSuite(t)
		} else {
			t.Build()
		}
	}, moveCall("next_worker"))
	h.AddModel(llm.Worker, "spare", "elm")
	h.run("green alpha=green")
	h.Equal("the fallback", sprinttest.Events[journal.FallbackUsed](h.Harness), "[{worker author spare the conductor's move: It is stuck.}]")
	h.Equal("the authors' families", h.Sprint("alpha").AuthorFamilies(), "[ash elm]")
}

func TestConductorSplits(t *testing.T) {
	h := newStuckHarness(t, func(t *sprinttest.Turn) {
		if t.Files["alpha/half"] == "" {
			t.Files["alpha/junk"] = "junk"
		} else {
			t.Build()
		}
	}, moveCall("split", addedSprint("half", "alpha")))
	h.setWorker("half", func(t *sprinttest.Turn) { t.Files["alpha/half"] = "half" })
	h.run("green alpha=green half=green")
	h.Equal("moves", h.moves(), "alpha split half")
	h.Equal("alpha's criteria", h.Sprint("alpha").Done, sprinttest.Sprint("alpha").Done)
	h.Equal("the first attempt's file", h.integrated("alpha/junk"), "absent")
	h.Equal("where it is kept", h.Branch("alpha.attempt1")["alpha/junk"], "junk")
}

func TestPartsShareTheirSprintsBudget(t *testing.T) {
	h := newStuckHarness(t, breakSuite, moveCall("split", addedSprint("half", "alpha")))
	// The cap has room for alpha's worker and the conductor, but not for a third call.
	h.Caps.Sprint = journal.USD(0.0025)
	h.run("waiting alpha=blocked half=waiting")
	h.Equal("moves", h.moves(), "alpha split half")
	h.Contains(h.Halted("half", journal.BudgetSpent), "the sprint's budget is spent")
	if spent := h.Load().Spent; spent > h.Caps.Sprint {
		t.Errorf("a sprint and its part spent %v", spent)
	}
}

func TestConductorAddsAPrerequisite(t *testing.T) {
	h := newStuckHarness(t, askForGamma, moveCall("prerequisite", addedGamma))
	h.run("green alpha=green gamma=green")
	h.Equal("moves", h.moves(), "alpha prerequisite gamma")
	h.Equal("the work from before the move", h.integrated("alpha/half"), "from round 1")
}

func TestPrerequisiteCannotWriteAMissingCheck(t *testing.T) {
	h := newStuckHarness(t, askForGamma, moveCall("prerequisite", addedGamma))
	h.Fleet.Limits.Decisions = 1
	h.Board.Sprints[0].Done = sprinttest.Exists("gamma/accept.sh")
	h.setWorker("gamma", func(t *sprinttest.Turn) {
		t.Build()
		t.Files["gamma/accept.sh"] = "true"
	})
	h.run("waiting alpha=blocked gamma=waiting")
	h.Contains(h.Halted("gamma", journal.RoundsSpent), "changed outside the sprint's paths: gamma/accept.sh")
	h.Equal("commits, with the base", len(h.history()), 1)
}

func TestConductorAddsAMissingNeed(t *testing.T) {
	h := newStuckHarness(t, askForGamma, moveCall("prerequisite", toolArgs{"need": "beta"}), moveCall("prerequisite", toolArgs{"need": "gamma"}))
	h.SetSprints(sprinttest.Sprint("alpha"), sprinttest.Sprint("beta", "alpha"), sprinttest.Sprint("gamma"))
	h.run("green alpha=green beta=green gamma=green")
	h.Contains(h.Told("conductor"), "make a cycle")
	h.Equal("moves", h.moves(), "alpha prerequisite gamma")
}

func TestConductorCannotAnswerInTheUsersPlace(t *testing.T) {
	h := newStuckHarness(t, askForGamma,
		moveCall("retry", toolArgs{"guidance": "Do without it."}),
		moveCall("ask", toolArgs{"question": "Shall gamma be built?"}))
	h.run("waiting alpha=waiting")
	h.Equal("the question", h.Halted("alpha", journal.Asked), "Where is gamma?\n\nThe conductor adds: Shall gamma be built?")
	h.Contains(h.Told("conductor"), `"retry" is not a move that may be made here`)
	h.Equal("guidance", len(h.Sprint("alpha").Advice.Guidance), 0)
}

func TestIllegalMovesAreRefused(t *testing.T) {
	part := func(more toolArgs) toolArgs { return addedSprint("part", "alpha", more) }
	illegal := []struct {
		call llm.ToolCall
		why  string
	}{
		{moveCall("drop"), `"drop" is not a move`},
		{moveCall("raise_budget", toolArgs{"run_usd": 100}), `"raise_budget" is not a move`},
		// The only other worker is of the critic's family.
		{moveCall("next_worker"), `"next_worker" is not a move`},
		{moveCall("retry"), "needs guidance"},
		{moveCall("retry", toolArgs{"guidance": "Go on.", "reason": ""}), "needs a reason"},
		{moveCall("retry", toolArgs{"guidance": "Go on."}, part(nil)), "takes no such field"},
		{moveCall("split"), "needs 1 to 4 new sprints"},
		{moveCall("split", part(toolArgs{"id": "Alpha"})), "the id Alpha is taken"},
		{moveCall("split", part(toolArgs{"done": []toolArgs{{"run": "test -e alpha/lib.sh"}}})), "must leave it at least one"},
		{moveCall("split", part(toolArgs{"done": []toolArgs{{"manual": "It looks right."}}})), "nothing that bob can verify"},
		{moveCall("split", part(toolArgs{"changes_tests": []string{"base"}})), "would widen changes_tests"},
		{moveCall("split", part(toolArgs{"kind": "refactor"})), "would need less proof"},
		{moveCall("split", part(toolArgs{"paths": []string{"base"}})), "must lie within alpha"},
		{moveCall("split", part(toolArgs{"id": "../up"})), "cannot name a branch"},
		{moveCall("prerequisite", part(toolArgs{"changes_tests": []string{"alpha/old_test.sh"}})), "would widen changes_tests"},
		{moveCall("prerequisite", part(toolArgs{"paths": []string{"*.sh"}})), "could change suite.sh, which no sprint of the board may"},
		{moveCall("prerequisite", part(toolArgs{"paths": []string{"accept.sh"}})), "checks judge by accept.sh"},
		{moveCall("prerequisite", toolArgs{"need": "nobody"}), "must name a sprint of the board"},
	}
	// The conductor repeats one illegal move until it is taken off, and the user's answer makes the sprint stuck again.
	var current llm.ToolCall
	h := newDispatcherHarness(t)
	h.Fleet.Limits.Rounds = 1
	h.Worker = breakSuite
	h.AddAdvisor(llm.Conductor, func(llm.Request) (llm.ToolCall, error) { return current, nil })
	h.AddModel(llm.Worker, "spare", "birch")
	h.Board.E2E = "sh ./accept.sh"
	h.Board.Sprints[0].ChangesTests = []string{"alpha/old_test.sh"}
	for _, move := range illegal {
		current = move.call
		h.run("waiting alpha=waiting")
		requests := h.Requests("conductor")
		messages := requests[len(requests)-1].Messages
		h.Contains(messages[len(messages)-1].Text, "Error: Refused:", move.why)
		h.Contains(h.Halted("alpha", journal.RoundsSpent), "has not converged")
		h.Answer("alpha", "Try again.")
	}
	h.Equal("moves", h.moves(), "")
	h.Equal("commits, with the base", len(h.history()), 1)
}

func TestMovesAreBounded(t *testing.T) {
	for limit, want := range map[int]int{20: 3, 1: 1, 0: 0} {
		t.Run(fmt.Sprint("limits.decisions is ", limit), func(t *testing.T) {
			h := newStuckHarness(t, breakSuite, moveCall("retry", toolArgs{"guidance": "Try harder."}))
			h.Fleet.Limits.Decisions = limit
			h.run("waiting alpha=waiting")
			h.Contains(h.Halted("alpha", journal.RoundsSpent), "The conductor was not asked")
			h.Equal("the conductor's calls", len(h.Requests("conductor")), want)
		})
	}
}

func TestNoModelEndsADispute(t *testing.T) {
	h := newStuckHarness(t, func(t *sprinttest.Turn) {
		t.Build()
		t.Respond(journal.Declined, "Negatives never occur.")
	}, moveCall("retry", toolArgs{"guidance": "Decline it once more."}))
	h.Fleet.Limits.Rounds = 5
	h.Critic = func(sprint.Input) []journal.Finding {
		return []journal.Finding{{Severity: journal.Major, Problem: "twice -1 is 0."}}
	}
	h.run("waiting alpha=waiting")
	h.Contains(h.Halted("alpha", journal.Stalemate), "Who is right?")
	h.Equal("the conductor's calls", len(h.Requests("conductor")), 0)
}

func TestConductorChoosesAndThenVanishes(t *testing.T) {
	h := newDispatcherHarness(t)
	h.SetSprints(sprinttest.Sprint("alpha"), sprinttest.Sprint("beta"), sprinttest.Sprint("gamma"), sprinttest.Sprint("delta", "gamma"))
	h.Fleet.Limits.Parallel = 1
	h.Fleet.Limits.Rounds = 1
	// The test would hang if the run waited out the conductor's outage.
	h.Fleet.Limits.Outage = 6 * time.Hour
	h.setWorker("alpha", breakSuite)
	choose := sprinttest.Replies(
		sprinttest.Use("start", toolArgs{"order": []string{"delta"}, "reason": "It is not ready."}),
		sprinttest.Use("start", toolArgs{"order": []string{"beta"}, "reason": "It is the riskiest."}))
	h.AddAdvisor(llm.Conductor, func(req llm.Request) (llm.ToolCall, error) {
		if req.Caller.Thread != "choice/1" {
			return llm.ToolCall{}, &llm.Failure{Class: llm.Transient, Message: "overloaded"}
		}
		return choose(req)
	})
	h.run("waiting alpha=waiting beta=green gamma=green delta=green")
	h.Contains(h.Told("conductor"), "1 can start now.", "- gamma (changes gamma; needed by 1)", "which are ready: gamma, alpha, beta")
	h.Equal("the first to start", h.startOrder()[0], "beta")
	h.Equal("the order", h.Load().Choices[0].Order, "[beta gamma alpha]")
	h.Equal("moves", h.moves(), "")
	h.Contains(h.Halted("alpha", journal.RoundsSpent), "has not converged")
	fallback := sprinttest.Events[journal.FallbackUsed](h.Harness)[0]
	h.Equal("the fallback", strings.Join([]string{string(fallback.Role), fallback.From, fallback.To}, "/"), "conductor/conductor/")

	h.setWorker("alpha", (*sprinttest.Turn).Build)
	h.Answer("alpha", "Multiply.")
	h.run("green alpha=green beta=green gamma=green delta=green")
}

func TestConductorIsNotAskedForAnOrderWhenAllCanStart(t *testing.T) {
	h := newDispatcherHarness(t)
	h.SetSprints(sprinttest.Sprint("alpha"), sprinttest.Sprint("beta"))
	h.AddAdvisor(llm.Conductor, func(llm.Request) (llm.ToolCall, error) { return llm.ToolCall{}, errors.New("the conductor was asked") })
	h.run("green alpha=green beta=green")
	h.Equal("the conductor's calls", len(h.Requests("conductor")), 0)
}
