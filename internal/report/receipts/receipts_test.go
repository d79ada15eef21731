package receipts

import (
	"encoding/json"
	"fmt"
	"testing"
	"time"

	"bob/internal/base/llm"
	"bob/internal/config/board"
	"bob/internal/lang/testreport"
	"bob/internal/record/journal"
	rt "bob/internal/report/reporttest"
	"bob/internal/report/status"
)

// receiptsOf returns the receipts of a run that has no per-test results, and so needs no journal.
func receiptsOf(t *testing.T, run *rt.Run, live bool) Receipts {
	t.Helper()
	r, err := FromEntries(t.Context(), journal.Log{}, run.Entries, run.State(), status.Of(run.State(), live))
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func TestReceiptsAddUp(t *testing.T) {
	run := rt.Start(rt.Sprint("a"), rt.Sprint("b"))
	run.Add("",
		journal.CallStarted{Call: "plan", ModelRef: rt.Frontier, Role: llm.Conductor, Task: journal.PlanTask, Billing: journal.Metered},
		journal.CallEnded{Call: "plan", Cost: journal.USD(0.1), ServedBy: "maestro-2"})
	run.Call("a", llm.Worker, rt.Worker, 0.2)
	run.Call("a", llm.Critic, rt.Critic, 0.4)
	run.Call("b", llm.Worker, rt.Worker, 0.8)
	// A critic's call outside any sprint belongs to the final review.
	run.Call("", llm.Critic, rt.Critic, 1.6)
	run.Add("a",
		journal.CallStarted{Call: "covered", ModelRef: rt.Worker, Role: llm.Worker, Billing: journal.OnPlan},
		journal.CallEnded{Call: "covered", Cost: journal.USD(9)},
		journal.CallStarted{Call: "open", ModelRef: rt.Worker, Role: llm.Worker, Billing: journal.Metered, Worst: journal.USD(3.2)})
	// The cost of b must stay in the receipts after it has left the board.
	run.Add("", journal.BoardChanged{Board: board.Board{Sprints: []board.Sprint{rt.Sprint("a")}}})

	for live, want := range map[bool]string{
		true:  "$3.10 metered, $3.20 reserved, $0.00 in doubt, $9.00 on plan; 6 calls, 0 failed, 0 in doubt",
		false: "$6.30 metered, $0.00 reserved, $3.20 in doubt, $9.00 on plan; 7 calls, 1 failed, 1 in doubt",
	} {
		r := receiptsOf(t, run, live)
		got := fmt.Sprintf("%s metered, %s reserved, %s in doubt, %s on plan; %d calls, %d failed, %d in doubt",
			r.Metered, r.Reserved, r.InDoubt, r.Plan, r.Calls, r.Failed, r.Uncounted)
		rt.Equal(t, "totals", got, want)
		rt.Equal(t, "tokens", *r.Tokens, llm.Usage{Input: 400, Cached: 80, Output: 40})
		rt.Equal(t, "the status", status.Of(run.State(), live).Metered, r.Metered)

		var byRole, byModel journal.Dollars
		for _, row := range r.Roles {
			byRole += row.Metered
		}
		for _, row := range r.Models {
			byModel += row.Metered
		}
		rt.Equal(t, "the sum of the roles", byRole, r.Metered)
		rt.Equal(t, "the sum of the models", byModel, r.Metered)
		rt.Equal(t, "the sum of the sprints", r.Planning.Metered+r.Sprints[0].Metered+r.Sprints[1].Metered+r.Review.Metered, r.Metered)
		rt.Equal(t, "rows of models, one for each billing", len(r.Models), 4)
		rt.Equal(t, "served by", fmt.Sprint(r.Models[0].ServedBy), "[maestro-2]")
		rt.Equal(t, "the dropped sprint", fmt.Sprintln(r.Sprints[1].ID, r.Sprints[1].State, r.Sprints[1].Metered), "b dropped $0.80\n")
		rt.Equal(t, "the final review", r.Review.Metered.String(), "$1.60")
	}
}

func TestFrontierFree(t *testing.T) {
	call := func(role llm.Role, task, failure string) []journal.Event {
		return []journal.Event{journal.CallStarted{ModelRef: rt.Frontier, Role: role, Task: task}, journal.CallEnded{Failure: failure}}
	}
	for name, c := range map[string]struct {
		events []journal.Event
		free   bool
		audits int
	}{
		"advice":                 {call(llm.Manager, "", ""), true, 0},
		"a failed audit":         {call(llm.Critic, "1", "overloaded"), true, 0},
		"one audit of two calls": {append(call(llm.Critic, "1", ""), call(llm.Critic, "1", "")...), false, 1},
		"two audits":             {append(call(llm.Critic, "1", ""), call(llm.Critic, "2", "")...), false, 2},
		"dictated code":          {[]journal.Event{journal.WorkSubmitted{Dictated: []journal.Dictation{{By: rt.Frontier}}}}, false, 0},
	} {
		run := rt.Start(rt.Sprint("a"), rt.Sprint("b"))
		run.Add("a", c.events...)
		r := receiptsOf(t, run, true)
		rt.Equal(t, name+": the run, a and b", [3]bool{r.FrontierFree, r.Sprints[0].FrontierFree, r.Sprints[1].FrontierFree},
			[3]bool{c.free, c.free, true})
		rt.Equal(t, name+": audits", r.FrontierAudits, c.audits)
	}
}

func TestInterventionsAreListedAndAddNoElapsedTime(t *testing.T) {
	run := rt.Start(rt.Sprint("a"))
	run.Wait(time.Minute)
	run.Add("", journal.StopRequested{By: journal.Agent}, journal.ProcessEnded{Stopped: true})
	run.Wait(8 * time.Hour)
	run.Add("a", journal.AnswerGiven{Text: "Keep it.", Overrule: []string{"F1"}})
	run.Add("a", journal.NoteAdded{Text: "Hurry."}, journal.RetryRequested{})
	run.Add("", journal.RunResumed{}, journal.RunResumed{Caps: journal.Caps{Run: journal.USD(9)}})
	run.Add("", journal.ProcessStarted{Sandbox: "none"})
	run.Wait(30 * time.Second)
	run.Add("", journal.ProcessEnded{Stopped: true})

	r := receiptsOf(t, run, false)
	var got string
	for _, i := range r.Interventions {
		got += fmt.Sprintf("%s by %s [%s]\n", i.Kind, i.By, i.Detail)
	}
	rt.Equal(t, "interventions", got, `stop by agent []
answer by person [(overrules F1) Keep it.]
note by person [Hurry.]
retry by person []
resume by person []
budget by person [$9.00 a run]
stop by person []
`)
	rt.Equal(t, "elapsed", r.Elapsed.String(), "1m30s")
	rt.Equal(t, "sandboxes", fmt.Sprint(r.Sandboxes), "[bwrap none]")
}

func TestRegressionsAreCountedFromTheStoredResults(t *testing.T) {
	suite := func(thread string, failing string, passing ...string) journal.SuiteRan {
		ran := journal.SuiteRan{InThread: journal.InThread{Thread: thread}, PerTest: true}
		ran.Tests = testreport.Report{{Name: failing, Outcome: testreport.Failed}}
		for _, name := range passing {
			ran.Tests = append(ran.Tests, testreport.Test{Name: name, Outcome: testreport.Passed})
		}
		return ran
	}
	for tipThread, regressions := range map[string]string{"suite/tip/commands": "2", "suite/tip/other-commands": "null"} {
		run := rt.Start(rt.Sprint("a"))
		run.Add("", suite("suite/base/commands", "old", "kept", "broken", "lost", "retired"), suite(tipThread, "broken", "kept", "new"))
		before := journal.SuiteSummary{Thread: "suite/base/commands", PerTest: true, Passed: 4}
		run.Add("", journal.BaselineRecorded{Suite: before, Failing: []string{"old"}, Flaky: []string{"kept"}})
		run.Audit("a")
		after := journal.SuiteSummary{Thread: tipThread, PerTest: true, Passed: 2}
		run.Add("a", journal.SprintMerged{Suite: after, Retired: []string{"retired"}, Flaky: []string{"kept", "new"}})

		r, err := Load(t.Context(), run.Log(t), false)
		rt.Equal(t, "error", err, nil)
		data, _ := json.Marshal(r.Tests)
		rt.Equal(t, "tests", string(data), `{"before":4,"after":2,"regressions":`+regressions+
			`,"failing_at_base":["old"],"retired":["retired"],"flaky":["kept","new"],`+
			`"unguarded":[{"kind":"failing_tests","text":"1 test failed at the base: old"}]}`)
	}
}

func TestUnknownCountsAreNullAndEmptyListsAreNot(t *testing.T) {
	r := receiptsOf(t, rt.Start(rt.Sprint("a")), true)
	data, _ := json.Marshal([]any{r.Tests.Before, r.Tests.After, r.Tests.Regressions, r.Tokens, r.Roles, r.Fallbacks, r.Canaries})
	rt.Equal(t, "JSON", string(data), "[null,null,null,null,[],[],[]]")
}

func TestAJobHasABillAndNoBranch(t *testing.T) {
	var job rt.Run
	job.Add("", journal.ProcessStarted{}, journal.FallbackUsed{From: "a", To: "b"})
	job.Call("", llm.Critic, rt.Critic, 0.5)
	r := receiptsOf(t, &job, false)
	rt.Equal(t, "state, branch and sprints", fmt.Sprintf("%q %q %d", r.State, r.Branch, len(r.Sprints)), `"" "" 0`)
	rt.Equal(t, "cost", r.Bill().Metered.String(), "$0.50")
	rt.Equal(t, "fallbacks", len(r.Bill().Fallbacks), 1)
}

func TestSeconds(t *testing.T) {
	var s Seconds
	rt.Equal(t, "error", json.Unmarshal([]byte("1.2344"), &s), nil)
	data, _ := json.Marshal(s)
	rt.Equal(t, "JSON", string(data), "1.234")
	rt.Equal(t, "short", s.String(), "1.2s")
	rt.Equal(t, "long", (10 * s).String(), "12s")
}
