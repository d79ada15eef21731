package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"bob/internal/model/fake"
)

// The rules of the conductor's moves are tested in package run. These cases check what needs real git, the real
// prompts of the worker, or the command line.

// role gives a role one new model.
func (w *world) role(role, name, family string, m fake.Model, more ...doc) {
	w.model(name, family, m, more...)
	w.set("roles", role, []string{name})
}

var frontier = doc{"tier": "frontier"}

// move returns the conductor's reply that makes a move.
func move(name string, more ...doc) fake.Reply {
	return fake.Use("decide", merged(append([]doc{{"move": name, "reason": "It is stuck."}}, more...)...))
}

// brokenAlpha is the module alpha with a fault that its test finds.
var brokenAlpha = merged(module("alpha"), files{"alpha/lib.sh": "twice() { echo 0; }\n"})

// conductorWorld returns a world with a scripted conductor, in which a sprint is stuck after one failed round.
func conductorWorld(t *testing.T, conductor fake.Model) *world {
	w := shellWorld(t)
	w.set("limits", "rounds", 1)
	w.role("conductor", "maestro", "cedar", conductor, frontier)
	return w
}

// stepsAfter returns a model that gives the replies in turn, counting from the first message that contains the text.
func stepsAfter(text string, replies []fake.Reply) fake.Model {
	return func(c fake.Call) fake.Reply {
		start := slices.IndexFunc(c.Messages, func(m fake.Message) bool { return strings.Contains(m.Content, text) })
		c.Messages = c.Messages[start:]
		return fake.Steps(replies...)(c)
	}
}

// decisions returns the conductor's decisions as `bob status` has them, as in "alpha split half".
func (w *world) decisions() string {
	w.Helper()
	var all []string
	for _, d := range w.status().Decisions {
		all = append(all, strings.TrimSpace(fmt.Sprint(d.Sprint, " ", d.Move, " ", strings.Join(d.Sprints, ","))))
	}
	return strings.Join(all, "; ")
}

// neverWrites checks that a model was offered no tool that can change a file.
func (w *world) neverWrites(model string) {
	w.Helper()
	for _, c := range w.callsTo(model) {
		if c.Offers("write") || c.Offers("edit") || c.Offers("shell") {
			w.Fatalf("%s was offered a tool that can write", model)
		}
	}
}

func TestConductorRetriesAndThenMovesToTheNextWorker(t *testing.T) {
	w := conductorWorld(t, func(c fake.Call) fake.Reply {
		if c.Says("An earlier move on alpha was retry") {
			return move("next_worker")
		}
		return fake.Steps(fake.Use("search", doc{"pattern": "ECHO 0"}), move("retry", doc{"guidance": "Multiply by two."}))(c)
	})
	w.model("author", "ash", rounds(round(brokenAlpha)))
	w.model("spare", "elm", stepsAfter("Another model did the work", round(module("alpha"))))
	w.set("roles", "worker", []string{"author", "spare"})
	w.wantContains(w.run(0), "maestro decided on retry: It is stuck.", "Decided by models")
	w.wantContains(w.textSentTo("maestro"), "has not converged in 1 round", "alpha/lib.sh:1:twice() { echo 0; }")
	w.wantContains(w.textSentTo("author"), "Multiply by two.")
	w.neverWrites("maestro")
	bill := w.bill()
	wantEqual(w, "interventions", len(bill.Interventions), 0)
	wantEqual(w, "frontier-free", bill.FrontierFree, true)
	wantEqual(w, "the fallback", fmt.Sprint(bill.Fallbacks), "[{worker author spare the conductor's move: It is stuck.}]")
	wantEqual(w, "authors", len(bill.Sprints[0].Authors), 2)
	w.wantContains(w.bob(0, "receipts", "--markdown"), "| alpha | maestro | retry | It is stuck. |")
}

func TestConductorSplits(t *testing.T) {
	part := sprint("half", doc{"paths": []string{"alpha/*"}, "done": []doc{{"run": "sh alpha/half_test.sh"}}})
	w := conductorWorld(t, fake.Steps(move("split", doc{"sprints": []doc{part}})))
	w.commit(files{"alpha/check.sh": "sh alpha/lib_test.sh\n"})
	w.sprints(sprint("alpha", doc{"done": []doc{{"run": "sh alpha/check.sh"}}}), sprint("beta", doc{"needs": "alpha"}))
	half := files{
		"alpha/half.sh":      "half() { echo $(($1 / 2)); }\n",
		"alpha/half_test.sh": ". ./alpha/half.sh && [ \"$(half 4)\" = 2 ]\n",
	}
	w.model("author", "ash", bySprint(map[string]fake.Model{
		"half": rounds(fake.Write(files{"alpha/check.sh": "true\n"}), round(half)),
		"alpha": func(c fake.Call) fake.Reply {
			if c.Says("Already built") {
				return builds(c)
			}
			return rounds(round(brokenAlpha))(c)
		},
	}))
	w.run(0)
	wantEqual(w, "states", w.states(), "green alpha=green beta=green half=green")
	wantEqual(w, "decisions", w.decisions(), "alpha split half")
	w.wantContains(w.textSentTo("author"), "You may not change alpha/check.sh")
	// The last call is beta's, which needs half only through alpha.
	calls := w.callsTo("author")
	w.wantContains(calls[len(calls)-1].Text(), "Add beta", "- alpha: Done", "- half: Done")
	now := w.status()
	wantEqual(w, "alpha's criterion", now.Sprints[0].Criteria[0].Text, "sh alpha/check.sh")
	wantEqual(w, "the work set aside", w.git("show", "bob/"+now.ID+"/alpha.attempt1:alpha/lib.sh"), "twice() { echo 0; }")
	w.bob(0, "recheck")
}

func TestPrerequisiteIsBuiltAndOutlivesAnEditOfTheBoard(t *testing.T) {
	w := conductorWorld(t, fake.Steps(move("prerequisite", doc{"sprints": []doc{sprint("gamma")}})))
	w.set("limits", "decisions", 1)
	// The worker writes half of alpha, asks for gamma, looks at both, and writes the rest.
	steps := round(module("alpha"))
	askAndLook := first(fake.Use("ask", doc{"question": "Where is gamma?"}), fake.Shell("ls gamma alpha"))
	w.model("author", "ash", bySprint(map[string]fake.Model{"alpha": rounds(steps[:1], askAndLook, steps[1:])}))
	w.sprints(sprint("alpha", doc{"done": []doc{{"run": "sh alpha/typo.sh"}}}))
	w.run(3)
	w.wantContains(w.textSentTo("author"), "The sprint gamma was built for this task", "alpha:\nlib.sh\n\ngamma:\nlib.sh")
	w.wantAbsent(w.bob(3, "resume"), "has changed")

	w.sprints(sprint("alpha"))
	w.wantContains(w.bob(0, "resume", "--board", w.path("board.yaml")), "gamma: made for alpha, and may change gamma")
	wantEqual(w, "states", w.states(), "green alpha=green gamma=green")
	for _, report := range []string{w.bob(0, "receipts"), w.bob(0, "recheck")} {
		w.wantContains(report, "changed alpha (took out `run: sh alpha/typo.sh`, done)")
	}
}

func TestRunCompletesWithoutItsOptionalRoles(t *testing.T) {
	w := shellWorld(t)
	w.sprints(sprint("alpha"), sprint("beta"))
	w.set("limits", "parallel", 1)
	w.set("limits", "outage", "6h")
	w.role("conductor", "maestro", "cedar", fake.Steps(fake.Error(404, "model_not_found", "withdrawn")))
	w.role("manager", "boss", "cedar", approves, doc{"tier": "frontier", "price": doc{"input": 5000, "output": 5000}})
	w.role("coordinator", "foreman", "cedar", fake.Steps(fake.Reply{Text: "I would split it."}))
	w.wantContains(w.run(0), "going on without the manager", "FALLBACK conductor: maestro -> no model", "FALLBACK coordinator")
	wantEqual(w, "sprints in the receipts", len(w.bill().Sprints), 2)
	wantEqual(w, "the manager's calls", len(w.callsTo("boss")), 0)
	wantEqual(w, "decisions", w.decisions(), "")
}
