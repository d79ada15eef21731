package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"reflect"
	"strings"
	"sync"
	"testing"

	memoryjob "bob/internal/job/memory"
	"bob/internal/job/research"
	"bob/internal/job/review"
	verifyjob "bob/internal/job/verify"
	"bob/internal/model/fake"
	"bob/internal/record/journal"
	"bob/internal/report/receipts"
	"bob/internal/report/status"
)

var outerBoard = doc{"board": "../board.yaml"}

// steerers is a run's interventions, as in "answer:agent resume:person".
func (w *world) steerers() string {
	w.Helper()
	var all []string
	for _, i := range reported[struct{ Interventions []struct{ Kind, By string } }](w, 0, "receipts").Interventions {
		all = append(all, i.Kind+":"+i.By)
	}
	return strings.Join(all, " ")
}

// heldBack is a model that gives no reply until it is let go.
func (w *world) heldBack(m fake.Model) (held fake.Model, letGo func()) {
	gate := make(chan struct{})
	letGo = sync.OnceFunc(func() { close(gate) })
	w.Cleanup(letGo)
	w.set("limits", "stall", "10m")
	return func(c fake.Call) fake.Reply {
		<-gate
		return m(c)
	}, letGo
}

func TestAgentDrivesARun(t *testing.T) {
	w := shellWorld(t)
	author, letGo := w.heldBack(asks)
	w.model("author", "ash", author)
	a := w.agent()
	var tools []string
	for _, tool := range a.tools {
		tools = append(tools, tool.Name+map[bool]string{true: "(reads)"}[tool.Annotations.ReadOnlyHint])
	}
	wantEqual(w, "tools", strings.Join(tools, " "), "answer memory_search plan receipts(reads) research resume review run status(reads) stop verify")
	a.refuses("status", nil, "has had no run")
	a.refuses("run", doc{"board": "absent.yaml"}, "absent.yaml")

	wantEqual(w, "live", used[status.Run](a, "run", outerBoard).Live, true)
	w.waitFor("the worker was asked", func() bool { return len(w.callsTo("author")) > 0 })
	wantEqual(w, "after a wait in vain", used[status.Run](a, "status", doc{"wait_seconds": 1}).State, status.Running)
	wantEqual(w, "once stopped", used[status.Run](a, "stop").State, status.Interrupted)
	wantEqual(w, "live again", used[status.Run](a, "resume").Live, true)
	a.leave()
	wantEqual(w, "live without a server", w.status().Live, true)

	letGo()
	a.connect()
	w.wantContains(a.settled().Sprints[0].Reason, "Round up or down?")
	a.refuses("answer", doc{"sprint": "beta", "text": "Down."}, "those that do: alpha")
	a.refuses("answer", doc{"sprint": "alpha", "text": " "}, "empty")
	used[status.Run](a, "answer", doc{"sprint": "alpha", "text": "Down."})
	used[status.Run](a, "resume")
	end := a.settled()
	wantEqual(w, "the state", end.State, status.Green)
	wantEqual(w, "who answered", end.Sprints[0].Answers[0].By, journal.Agent)

	for _, report := range []string{"status", "receipts"} {
		if ours, theirs := used[doc](a, report), reported[doc](w, 0, report); !reflect.DeepEqual(ours, theirs) {
			t.Errorf("%s: the tool gives %v, and the command %v", report, ours, theirs)
		}
	}
	wantEqual(w, "interventions", w.steerers(), "stop:agent resume:agent answer:agent resume:agent")
	w.wantContains(w.bob(0, "receipts"), "Interventions by an agent", "0 human interventions, 4 by an agent")
	w.wantContains(w.bob(0, "status"), "alpha: an agent answered: Down.")
	w.wantContains(w.bob(0, "log"), "answered by an agent", "resumed by an agent")
	for _, model := range []string{"author", "reviewer"} {
		w.wantContains(w.textSentTo(model), "An AI agent (not the person")
		w.wantAbsent(w.textSentTo(model), "The person who set")
	}
}

func TestAgentLeavesASpentBudgetSpent(t *testing.T) {
	w := shellWorld(t)
	w.model("author", "ash", func(c fake.Call) fake.Reply {
		reply := builds(c)
		reply.Tokens = 1000
		return reply
	}, doc{"max_output": 1000, "price": doc{"input": 0, "output": 100}})
	// A person starts the run on a small fleet. The server has a large one, and then the small one's file is changed too.
	w.set("budget", "run_usd", 0.15)
	small := func() {
		data, err := json.Marshal(w.fleet)
		w.must(err, os.WriteFile(w.path("small.yaml"), data, 0o600))
	}
	small()
	w.run(3, "--fleet", w.path("small.yaml"))
	w.set("budget", "run_usd", 50)
	small()
	w.model("author", "ash", builds, doc{"price": doc{"input": 0, "output": 0.0001}})

	a := w.agent()
	for tool, args := range map[string]doc{"resume": {"run_usd": 9}, "run": {"no_sandbox": true}, "plan": {"idea": "x", "force": true},
		"answer": {"sprint": "alpha", "text": "x", "overrule": []string{"F1"}}, "research": {"question": "x", "allow_private": []string{"localhost"}}} {
		a.refuses(tool, args, "additional properties")
	}
	a.refuses("answer", doc{"sprint": "alpha", "text": "Spend what you need."}, "no answer raises")
	a.refuses("run", outerBoard, "has spent its budget")
	used[status.Run](a, "resume")
	end := a.settled()
	wantEqual(w, "it waits for", end.Sprints[0].WaitsFor, journal.BudgetSpent)
	wantEqual(w, "the budget", end.Budget.String(), "$0.15")
	wantEqual(w, "replies", len(w.callsTo("author")), 1)
}

func TestAgentGrantsNoRounds(t *testing.T) {
	w := shellWorld(t)
	w.sprints(sprint("alpha", doc{"done": []doc{{"run": "true"}}}))
	w.model("author", "ash", rounds(round(nil), round(files{"alpha/lib_test.sh": "exit 1\n"}), round(module("alpha"))))
	w.set("limits", "rounds", 2)
	w.wantContains(w.run(3), "nothing to do")
	a := w.agent()
	used[status.Run](a, "answer", doc{"sprint": "alpha", "text": "Add a test, in as many rounds as you like."})
	used[status.Run](a, "resume")
	wantEqual(w, "it waits for", a.settled().Sprints[0].WaitsFor, journal.RoundsSpent)
	a.refuses("answer", doc{"sprint": "alpha", "text": "Go on."}, "only a person grants more")
	w.bob(0, "answer", "alpha", "Go on.")
	wantEqual(w, "interventions", w.steerers(), "answer:agent resume:agent answer:person")
}

func TestAgentOverrulesNoFinding(t *testing.T) {
	const excuse = "Negatives are out of scope."
	w := shellWorld(t)
	w.set("limits", "rounds", 5)
	w.model("author", "ash", rounds(first(fake.Use("ask", fake.Args{"question": "And negatives?"})), round(clamped), round(nil, declined)))
	w.model("reviewer", "birch", func(fake.Call) fake.Reply { return fake.Review(clamp) })
	w.model("third", "cedar", func(fake.Call) fake.Reply { return says("contradicted", excuse) })
	w.set("roles", "critic", []string{"reviewer", "third"})
	w.run(3)
	a := w.agent()
	used[status.Run](a, "answer", doc{"sprint": "alpha", "text": excuse})
	used[status.Run](a, "resume")
	wantEqual(w, "a ruling that quotes the agent", a.settled().Sprints[0].Findings[0].Ruling.Verdict, journal.Undecided)
	w.wantContains(w.textSentTo("third"), excuse)
	a.refuses("answer", doc{"sprint": "alpha", "text": "The worker is right."}, "only a person gives")
}

func TestAgentUsesTheOtherTools(t *testing.T) {
	const fact = "The bridge is red."
	w := branchWorld(t, module("gamma"))
	w.write(w.path("notes"), files{"bridge.md": fact + "\n"})
	w.bob(0, "memory", "add", w.path("notes"))
	a := w.agent()

	w.wantContains(used[memoryjob.SearchResult](a, "memory_search", doc{"query": "bridge"}).Results[0].Text, fact)
	a.refuses("memory_search", doc{"query": "bridge", "limit": 0}, "limit")

	reviewed := used[review.Report](a, "review", doc{"test": "sh suite.sh > report.xml", "test_report": "report.xml"})
	wantEqual(w, "findings and critics", fmt.Sprint(len(reviewed.Findings), len(reviewed.Critics)), "0 1")
	a.refuses("review", doc{"author_families": []string{"Birch"}}, "too few critics")

	w.plans(fake.Steps(draft()), fake.Steps(attack("alpha")))
	a.refuses("plan", doc{"idea": "Doubling.", "out": "../elsewhere.yaml"}, "outside")
	planned := a.call("plan", doc{"idea": "Doubling."})
	w.wantContains(strings.Join(planned.Progress, "\n"), "sandbox: ")
	w.wantContains(planned.Content[0].Text, `"state":"planned"`)
	w.wantContains(w.file("board.yaml"), "alpha")
	a.refuses("plan", doc{"idea": "Halving."}, "is there already")

	w.model("reviewer", "birch", checker(literal))
	verified := used[verifyjob.Report](a, "verify", doc{"claims": []string{fact, "The bridge is old."}, "source_file": w.path("notes/bridge.md")})
	wantEqual(w, "outcomes", fmt.Sprint(verified.Results[0].Outcome, " ", verified.Results[1].Outcome), "supported insufficient")
	wantEqual(w, "its bill", used[receipts.Receipts](a, "receipts", doc{"run": verified.ID}).Metered, verified.Metered)
	a.refuses("verify", doc{"claims": []string{fact}}, "give source or source_file")
	a.refuses("verify", doc{"claims": []string{fact}, "source_file": w.path("notes")}, "no plain file")

	// A person's own, smaller cap holds when an agent asks the same.
	w.bob(3, "verify", fact, w.path("notes/bridge.md"), "--run-usd", "0.00001")
	w.wantContains(used[verifyjob.Report](a, "verify", doc{"claims": []string{fact}, "source": fact + "\n"}).Interrupted, "budget")

	w.model("author", "ash", researcher([]string{"bridge"}, writes([]doc{cite(1, fact)}, "Colour", cite(1, fact))))
	found := used[research.Report](a, "research", doc{"question": "What colour is the bridge?"})
	wantEqual(w, "the summary", found.Summary[0].Text, fact)
	a.refuses("resume", doc{"run": found.ID}, "is no run")
}
