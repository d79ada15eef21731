package e2e

import (
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"bob/internal/model/fake"
)

func (w *world) role(role, name, family string, m fake.Model, more ...doc) {
	w.model(name, family, m, more...)
	w.set("roles", role, []string{name})
}

var frontier = doc{"tier": "frontier"}

func move(name string, more ...doc) fake.Reply {
	return fake.Use("decide", merged(append([]doc{{"move": name, "reason": "It is stuck."}}, more...)...))
}

const unsaid = "what nobody says"

var wrong = merged(module("alpha"), files{"alpha/lib.sh": "twice() { echo 0; }\n"})

// stuck has a worker that gets alpha wrong in its one round, until it is told something.
func stuck(t *testing.T, until string, conductor ...fake.Reply) *world {
	w := shellWorld(t)
	w.set("limits", "rounds", 1)
	w.model("author", "ash", bySprint(map[string]fake.Model{"alpha": func(c fake.Call) fake.Reply {
		if !c.Says(until) {
			return rounds(round(wrong))(c)
		}
		return after(until, round(module("alpha")))(c)
	}}))
	w.role("conductor", "maestro", "cedar", fake.Steps(conductor...), frontier)
	return w
}

// after gives replies in turn, from the message that holds some text.
func after(text string, replies []fake.Reply) fake.Model {
	return func(c fake.Call) fake.Reply {
		c.Messages = c.Messages[slices.IndexFunc(c.Messages, func(m fake.Message) bool { return strings.Contains(m.Content, text) }):]
		return fake.Steps(replies...)(c)
	}
}

func (w *world) decisions() string {
	w.Helper()
	var all []string
	for _, d := range w.status().Decisions {
		all = append(all, strings.TrimSpace(fmt.Sprint(d.Sprint, " ", d.Move, " ", strings.Join(d.Sprints, ","))))
	}
	return strings.Join(all, "; ")
}

func (w *world) neverWrites(model string) {
	w.Helper()
	for _, c := range w.asked(model) {
		if c.Offers("write") || c.Offers("edit") || c.Offers("shell") {
			w.Fatalf("%s was offered a tool that can write", model)
		}
	}
}

func TestConductorRetriesWithGuidance(t *testing.T) {
	w := stuck(t, "Multiply by two.", fake.Use("search", doc{"pattern": "ECHO 0"}), move("retry", doc{"guidance": "Multiply by two."}))
	w.holds(w.run(0), "maestro decided on retry: It is stuck.", "Decided by models")
	w.holds(w.told("maestro"), "has not converged in 1 round", "alpha/lib.sh:1:twice() { echo 0; }")
	w.neverWrites("maestro")
	bill := w.bill()
	same(w, "interventions", len(bill.Interventions), 0)
	same(w, "frontier-free", bill.FrontierFree, true)
	w.holds(w.bob(0, "receipts", "--markdown"), "| alpha | maestro | retry | It is stuck. |")
}

func TestConductorMovesToTheNextWorker(t *testing.T) {
	w := stuck(t, unsaid, move("next_worker"))
	w.model("spare", "elm", after("Another model did the work", round(module("alpha"))))
	w.set("roles", "worker", []string{"author", "spare"})
	w.run(0)
	bill := w.bill()
	same(w, "the fallback", fmt.Sprint(bill.Fallbacks), "[{worker author spare the conductor's move: It is stuck.}]")
	same(w, "authors", len(bill.Sprints[0].Authors), 2)
}

func TestConductorSplits(t *testing.T) {
	w := stuck(t, "half", move("split", doc{"sprints": []doc{sprint("half", doc{"paths": []string{"alpha/*"}, "done": []doc{{"run": "sh alpha/half_test.sh"}}})}}))
	w.commit(files{"alpha/check.sh": "sh alpha/lib_test.sh\n"})
	w.sprints(sprint("alpha", doc{"done": []doc{{"run": "sh alpha/check.sh"}}}), sprint("beta", doc{"needs": "alpha"}))
	half := files{"alpha/half.sh": "half() { echo $(($1 / 2)); }\n", "alpha/half_test.sh": ". ./alpha/half.sh && [ \"$(half 4)\" = 2 ]\n"}
	w.model("author", "ash", bySprint(map[string]fake.Model{
		"half": rounds(fake.Write(files{"alpha/check.sh": "true\n"}), round(half)),
		"alpha": func(c fake.Call) fake.Reply {
			if c.Says("Already built") {
				return builds(c)
			}
			return rounds(round(wrong))(c)
		}}))
	w.run(0)
	same(w, "states", w.states(), "green alpha=green beta=green half=green")
	same(w, "decisions", w.decisions(), "alpha split half")
	w.holds(w.told("author"), "You may not change alpha/check.sh")
	calls := w.asked("author")
	w.holds(calls[len(calls)-1].Text(), "Add beta", "- alpha: Done", "- half: Done") // which beta needs only through alpha
	now := w.status()
	same(w, "alpha's criterion", now.Sprints[0].Criteria[0].Text, "sh alpha/check.sh")
	same(w, "the work set aside", w.git("show", "bob/"+now.ID+"/alpha.attempt1:alpha/lib.sh"), "twice() { echo 0; }")
	w.bob(0, "recheck")
}

func TestPartsShareTheirSprintsBudget(t *testing.T) {
	w := stuck(t, unsaid, move("split", doc{"sprints": []doc{sprint("half", doc{"paths": []string{"alpha"}})}}))
	w.model("author", "ash", func(c fake.Call) fake.Reply {
		reply := rounds(round(wrong))(c)
		reply.Tokens = 3000
		return reply
	})
	w.set("budget", "sprint_usd", 0.02)
	w.run(3)
	same(w, "decisions", w.decisions(), "alpha split half")
	w.holds(w.status().Sprints[1].Reason, "the sprint's budget is spent")
	if spent := w.bill().Metered; spent > 0.02 {
		t.Errorf("a sprint and its part spent %v", spent)
	}
}

// lacking has a worker that writes half of alpha, and asks for gamma.
func lacking(t *testing.T, conductor ...fake.Reply) *world {
	w := stuck(t, "", conductor...)
	steps := round(module("alpha"))
	w.model("author", "ash", bySprint(map[string]fake.Model{"alpha": rounds(steps[:1],
		first(fake.Use("ask", doc{"question": "Where is gamma?"}), fake.Shell("ls gamma alpha")), steps[1:])}))
	return w
}

func TestConductorAddsAPrerequisite(t *testing.T) {
	w := lacking(t, move("prerequisite", doc{"sprints": []doc{sprint("gamma")}}))
	w.holds(w.run(0), "gamma: made for alpha, and may change gamma")
	same(w, "states", w.states(), "green alpha=green gamma=green")
	w.holds(w.told("author"), "The sprint gamma was built for this task", "alpha:\nlib.sh\n\ngamma:\nlib.sh")
	w.bob(0, "recheck")
}

func TestPrerequisiteCannotWriteAMissingCheck(t *testing.T) {
	w := lacking(t, move("prerequisite", doc{"sprints": []doc{sprint("gamma")}}))
	w.set("limits", "decisions", 1)
	w.sprints(sprint("alpha", doc{"done": []doc{{"run": "sh gamma/accept.sh"}}}))
	w.model("author", "ash", bySprint(map[string]fake.Model{"alpha": asks, "gamma": rounds(first(fake.Shell("mkdir gamma; echo true > gamma/accept.sh")),
		fake.Write(module("gamma")), first(fake.Finish("Done.", []string{"gamma/accept.sh", "gamma/lib.sh", "gamma/lib_test.sh"})))}))
	w.refused("changed outside the sprint's paths: gamma/accept.sh")
}

func TestConductorAddsAMissingNeed(t *testing.T) {
	w := lacking(t, move("prerequisite", doc{"need": "beta"}), move("prerequisite", doc{"need": "gamma"}))
	w.sprints(sprint("alpha"), sprint("beta", doc{"needs": "alpha"}), sprint("gamma"))
	w.run(0)
	w.holds(w.told("maestro"), "make a cycle")
	same(w, "decisions", w.decisions(), "alpha prerequisite gamma")
}

func TestConductorAsks(t *testing.T) {
	w := lacking(t, move("retry", doc{"guidance": "Do without it."}), move("ask", doc{"question": "Shall gamma be built?"}))
	w.holds(w.run(3), "Where is gamma?", "The conductor adds: Shall gamma be built?", "bob answer alpha")
	w.holds(w.told("maestro"), `"retry" is not a move that may be made here`)
	w.lacks(w.told("author"), "Do without it.")
}

func TestIllegalMovesAreRefused(t *testing.T) {
	part := func(more doc) doc {
		return doc{"sprints": []doc{sprint("part", doc{"paths": []string{"alpha"}}, more)}}
	}
	illegal := []struct {
		reply fake.Reply
		why   string
	}{
		{move("drop"), `"drop" is not a move`},
		{move("raise_budget", doc{"run_usd": 100}), `"raise_budget" is not a move`},
		{move("next_worker"), `"next_worker" is not a move`}, // the only other one would leave no critic
		{move("retry"), "needs guidance"},
		{move("retry", doc{"guidance": "Go on.", "reason": ""}), "needs a reason"},
		{move("retry", doc{"guidance": "Go on."}, part(nil)), "takes no such field"},
		{move("split"), "needs 1 to 4 new sprints"},
		{move("split", part(doc{"id": "Alpha", "done": []doc{{"run": "true"}}})), "the id Alpha is taken"},
		{move("split", part(doc{"done": []doc{{"run": "sh alpha/lib_test.sh"}}})), "must leave it at least one"},
		{move("split", part(doc{"done": []doc{{"manual": "It looks right."}}})), "nothing that bob can verify"},
		{move("split", part(doc{"changes_tests": []string{"base"}})), "would widen changes_tests"},
		{move("split", part(doc{"kind": "refactor"})), "would need less proof"},
		{move("split", part(doc{"paths": []string{"base"}})), "must lie within alpha"},
		{move("split", part(doc{"id": "../up"})), "cannot name a branch"},
		{move("prerequisite", part(doc{"changes_tests": []string{"alpha/old_test.sh"}})), "would widen changes_tests"},
		{move("prerequisite", part(doc{"paths": []string{"*.sh"}})), "could change suite.sh, which no sprint of the board may"},
		{move("prerequisite", part(doc{"paths": []string{"accept.sh"}})), "checks judge by accept.sh"},
		{move("prerequisite", doc{"need": "nobody"}), "must name a sprint of the board"},
	}
	var replies []fake.Reply
	for i, m := range illegal { // a call that works in between, or the conductor would be taken off
		replies = append(replies, m.reply, fake.Use("search", doc{"pattern": fmt.Sprint("none", i)}))
	}
	w := stuck(t, unsaid)
	w.board["e2e"] = "sh ./accept.sh"
	w.sprints(sprint("alpha", doc{"changes_tests": []string{"alpha/old_test.sh"}}))
	w.model("spare", "birch", builds)
	w.set("roles", "worker", []string{"author", "spare"})
	w.model("maestro", "cedar", fake.Steps(replies...))
	w.model("deputy", "cedar", fake.Steps(replies...))
	w.set("roles", "conductor", []string{"maestro", "deputy"})
	w.refused("has not converged")

	calls := w.asked("deputy")
	var refusals []string
	for _, m := range calls[len(calls)-1].Messages {
		if m.Role == "tool" && strings.HasPrefix(m.Content, "Error:") {
			refusals = append(refusals, m.Content)
		}
	}
	same(w, "refusals", len(refusals), len(illegal))
	for i, refusal := range refusals {
		w.holds(refusal, illegal[i].why)
	}
	same(w, "decisions", w.decisions(), "")
	same(w, "states", w.states(), "waiting alpha=waiting")
}

func TestMovesAreBounded(t *testing.T) {
	for limit, want := range map[int]int{20: 3, 1: 1, 0: 0} {
		t.Run(fmt.Sprint(limit), func(t *testing.T) {
			w := stuck(t, unsaid, move("retry", doc{"guidance": "Try harder."}))
			w.set("limits", "decisions", limit)
			w.refused("The conductor was not asked")
			same(w, "moves", len(w.asked("maestro")), want)
		})
	}
}

func TestNoModelEndsADispute(t *testing.T) {
	w := stuck(t, "", move("retry", doc{"guidance": "Decline it once more."}))
	w.set("limits", "rounds", 5)
	w.model("author", "ash", rounds(round(clamped), round(nil, declined)))
	w.model("reviewer", "birch", fake.Steps(fake.Review(merged(clamp, fake.Args{"repro": ""}))))
	w.refused("Who is right?")
	same(w, "the conductor's calls", len(w.asked("maestro")), 0)
}

func TestConductorHelpsWorkersThatGetNowhere(t *testing.T) {
	w := stuck(t, "", move("retry", doc{"guidance": "Use the tools."}))
	w.model("author", "ash", func(c fake.Call) fake.Reply {
		if c.Says("Use the tools.") {
			return after("Use the tools.", round(module("alpha")))(c)
		}
		return fake.Reply{Text: "I would write some code."}
	})
	w.run(0)
}

func TestConductorChoosesAndThenVanishes(t *testing.T) {
	w := stuck(t, "Multiply.")
	w.sprints(sprint("alpha"), sprint("beta"), sprint("gamma"), sprint("delta", doc{"needs": "gamma"}))
	w.set("limits", "parallel", 1)
	w.set("limits", "outage", "6h") // which nobody waits out for a conductor
	var chosen atomic.Bool
	w.model("maestro", "cedar", func(c fake.Call) fake.Reply {
		switch {
		case chosen.Load():
			return fake.Error(503, "overloaded", "gone for the night")
		case !c.Says("which are ready"):
			return fake.Use("start", doc{"order": []string{"delta"}, "reason": "It is not ready."})
		}
		chosen.Store(true)
		return fake.Use("start", doc{"order": []string{"beta"}, "reason": "It is the riskiest."})
	})
	w.holds(w.run(3), "FALLBACK conductor: maestro -> no model", "has not converged")
	same(w, "the first to start", w.asked("author")[0].Sprint, "beta")
	same(w, "decisions", w.decisions(), "order beta,gamma,alpha")
	same(w, "states", w.states(), "waiting alpha=waiting beta=green gamma=green delta=green")
	w.bob(0, "answer", "alpha", "Multiply.")
	w.bob(0, "resume")
}

func TestRunCompletesWithAllJudgementGone(t *testing.T) {
	w := shellWorld(t)
	w.sprints(sprint("alpha"), sprint("beta"))
	w.set("limits", "parallel", 1)
	w.set("limits", "outage", "6h")
	w.role("conductor", "maestro", "cedar", fake.Steps(fake.Error(404, "model_not_found", "withdrawn")))
	w.role("manager", "boss", "cedar", approves, doc{"tier": "frontier", "price": doc{"input": 5000, "output": 5000}})
	w.role("coordinator", "foreman", "cedar", fake.Steps(fake.Reply{Text: "I would split it."}))
	w.holds(w.run(0), "going on without the manager", "FALLBACK conductor", "FALLBACK coordinator")
	same(w, "sprints in the receipts", len(w.bill().Sprints), 2)
	same(w, "the manager's calls", len(w.asked("boss")), 0)
	same(w, "decisions", w.decisions(), "")
}
