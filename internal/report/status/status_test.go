package status

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"bob/internal/base/llm"
	"bob/internal/record/journal"
	rt "bob/internal/report/reporttest"
)

// states returns the state of a run, followed by those of the sprints that it lists.
func states(r Run) string {
	all := []string{string(r.State)}
	for _, s := range r.All() {
		all = append(all, s.ID+"="+string(s.State))
	}
	return strings.Join(all, " ")
}

func TestStates(t *testing.T) {
	round := journal.RoundStarted{Round: 1}
	question := journal.SprintHalted{Why: journal.Asked, Text: "Up or down?"}
	stopped := journal.ProcessEnded{Stopped: true}
	for name, c := range map[string]struct {
		events       []journal.Event
		live         bool
		want, reason string
	}{
		"working":        {[]journal.Event{round}, true, "running a=running b=pending", ""},
		"killed":         {[]journal.Event{round}, false, "interrupted a=pending b=pending", "its process was killed"},
		"stopped":        {[]journal.Event{stopped}, true, "interrupted a=pending b=pending", "it was stopped"},
		"process failed": {[]journal.Event{journal.ProcessEnded{Error: "disk full"}}, false, "failed a=pending b=pending", "disk full"},
		"question":       {[]journal.Event{round, question}, true, "waiting a=waiting b=blocked", ""},
		"answered":       {[]journal.Event{round, question, journal.AnswerGiven{}}, true, "running a=running b=pending", ""},
		"sprint failed":  {[]journal.Event{journal.SprintHalted{Why: journal.Failure}}, true, "failed a=failed b=blocked", ""},
		"stopped idle":   {[]journal.Event{question, stopped}, false, "waiting a=waiting b=blocked", ""},
	} {
		run := rt.Start(rt.Sprint("a"), rt.Sprint("b", "a"))
		run.Add("a", c.events...)
		got := Of(run.State(), c.live)
		rt.Equal(t, name, states(got), c.want)
		rt.Equal(t, name+": reason", got.Reason, c.reason)
	}
}

func TestAWaitingSprintExplainsItselfAndThoseItBlocks(t *testing.T) {
	run := rt.Start(rt.Sprint("b", "a"), rt.Sprint("a"))
	run.Add("a", journal.SprintHalted{Why: journal.Asked, Text: "Up or down?"})
	sprints := Of(run.State(), true).Sprints
	rt.Equal(t, "the blocked sprint", sprints[0].Reason, "it needs a, which is waiting")
	rt.Equal(t, "the question", sprints[1].Reason, "Up or down?")
	rt.Equal(t, "waits for", sprints[1].WaitsFor, journal.Asked)
}

func TestARunIsGreenOnlyAfterItsFinalReview(t *testing.T) {
	run := rt.Start(rt.Sprint("a"))
	rt.Equal(t, "git before any work", Of(run.State(), true).Git(), GitCommands{})

	run.Green("a")
	got := Of(run.State(), true)
	rt.Equal(t, "states in the review", states(got), "running a=green final.review=running")
	rt.Equal(t, "git in the review", got.Git(), GitCommands{Review: "log -p --reverse base..bob/r/integration"})

	run.PassFinalReview()
	got = Of(run.State(), true)
	rt.Equal(t, "states at the end", states(got), "green a=green final.review=green")
	rt.Equal(t, "merge", got.Git().Merge, "merge bob/r/integration")
	rt.Equal(t, "criterion", got.Sprints[0].Criteria[0].State, journal.Verified)
	rt.Equal(t, "criteria of the review", len(got.Review.Criteria), 0)

	got.Remote = "origin"
	rt.Equal(t, "git for a shared run", got.Git(), GitCommands{
		Fetch:  "fetch origin bob/r/integration:bob/r/integration",
		Review: "log -p --reverse base..tip",
		Merge:  "merge tip",
	})
}

func TestAnOpenCallIsChargedOnlyAfterAKill(t *testing.T) {
	run := rt.Start(rt.Sprint("a"))
	run.Call("a", llm.Worker, rt.Worker, 0.25)
	run.Add("a", journal.CallStarted{Call: "open", Billing: journal.Metered, Worst: journal.USD(0.5)})
	rt.Equal(t, "live", Of(run.State(), true).Metered.String(), "$0.25")
	rt.Equal(t, "killed", Of(run.State(), false).Metered.String(), "$0.75")
}

func TestRaiseFlagsFreeEverySprint(t *testing.T) {
	halt := func(name journal.CapName, used, next float64) journal.SprintHalted {
		return journal.SprintHalted{Why: journal.BudgetSpent, Text: name.Flag(), Used: journal.USD(used), Next: journal.USD(next)}
	}
	run := rt.Start(rt.Sprint("a"), rt.Sprint("b"), rt.Sprint("c"))
	rt.Equal(t, "with no halt", Of(run.State(), true).RaiseFlags(), "")

	run.Add("a", halt(journal.SprintCap, 0.9, 0.2))
	rt.Equal(t, "twice the cap", Of(run.State(), true).RaiseFlags(), " --sprint-usd 2")

	run.Add("b", halt(journal.SprintCap, 1, 2))
	run.Add("c", halt(journal.RunCap, 4, 2))
	run.Call("", llm.Worker, rt.Worker, 6)
	rt.Equal(t, "room for large calls", Of(run.State(), true).RaiseFlags(), " --run-usd 12 --sprint-usd 4.5")
}

func TestChecksAreThoseOfTheCurrentCommit(t *testing.T) {
	run := rt.Start(rt.Sprint("a"))
	run.Audit("a")
	conflict := journal.Check{Gate: journal.GateConflict, Detail: "a.go"}
	run.Add("a", journal.MergeRejected{Checks: []journal.Check{conflict}})
	rt.Equal(t, "after a failed merge", fmt.Sprint(Of(run.State(), true).Sprints[0].Checks), fmt.Sprint([]journal.Check{conflict}))

	run.Add("a", journal.WorkSubmitted{Commit: "second"})
	rt.Equal(t, "checks of a new commit", len(Of(run.State(), true).Sprints[0].Checks), 0)

	run.Add("a", journal.GatesRan{Commit: "second", Flaky: []string{"y"}}, journal.SprintMerged{Flaky: []string{"y", "x"}})
	rt.Equal(t, "flaky tests", fmt.Sprint(Of(run.State(), true).Sprints[0].Flaky), "[x y]")
}

func TestNodesAndDecisions(t *testing.T) {
	run := rt.Start(rt.Sprint("a"), rt.Sprint("b"))
	run.Add("", journal.NodeJoined{Node: "desk"}, journal.OrderChosen{})
	run.Add("", journal.OrderChosen{By: rt.Frontier, Order: []string{"b", "a"}, Reason: "b is risky"})
	run.Add("b", journal.SprintPlaced{Node: "desk"})
	run.Add("a", journal.SprintPlaced{Node: "desk"}, journal.MoveDecided{By: rt.Frontier, Move: journal.Ask, Reason: "unclear"})
	got := Of(run.State(), true)
	rt.Equal(t, "the node's sprints", fmt.Sprint(got.Nodes[0].Sprints), "[a b]")
	rt.Equal(t, "decisions", fmt.Sprint(got.Decisions), "[{ order maestro b is risky [b a]} {a ask maestro unclear []}]")
	rt.Equal(t, "nodes of a run that is not live", len(Of(run.State(), false).Nodes), 0)
}

func TestJSONOfANewSprint(t *testing.T) {
	data, err := json.Marshal(Of(rt.Start(rt.Sprint("a")).State(), true).Sprints[0])
	rt.Equal(t, "error", err, nil)
	rt.Equal(t, "JSON", string(data), `{"id":"a","goal":"Add a.","state":"pending","reason":"","stage":"brief","round":0,`+
		`"metered_usd":0,"paths":["a"],"criteria":[{"means":"run","text":"test a","state":"false","reason":"not checked yet"}],`+
		`"findings":[],"checks":[],"surviving_mutants":[],"flaky":[]}`)
}
