package e2e

import (
	"fmt"
	"strings"
	"testing"

	"bob/internal/model/fake"
)

var asks = rounds(first(fake.Use("ask", fake.Args{"question": "Round up or down?"})), round(module("alpha")))

func TestQuestionHoldsBackOnlyWhatNeedsIt(t *testing.T) {
	w := shellWorld(t)
	w.sprints(sprint("alpha"), sprint("beta", doc{"needs": "alpha"}), sprint("gamma", doc{"needs": "beta"}), sprint("lone"))
	w.model("author", "ash", bySprint(map[string]fake.Model{"alpha": asks}))
	w.holds(w.run(3), "Round up or down?", "bob answer alpha")
	same(w, "states", w.states(), "waiting alpha=waiting beta=blocked gamma=blocked lone=green")

	calls := len(w.server.Calls())
	w.bob(3, "resume")
	same(w, "calls with no answer", len(w.server.Calls()), calls)
	w.holds(w.bob(2, "answer", "lone", "Down."), "alpha")
	w.bob(2, "answer", "alpha", " ")

	answer := w.command("answer", "alpha", "-")
	answer.Stdin = strings.NewReader("\ufeffDown, always.\r\n")
	w.must(answer.Start())
	answer.exits(0)
	w.bob(0, "resume")
	w.holds(w.told("author"), "\n\nDown, always.\n")
	same(w, "interventions", fmt.Sprint(w.bill().Interventions), "[{resume} {answer} {resume}]")
}

func TestLiveRunTakesAnAnswer(t *testing.T) {
	w := shellWorld(t)
	w.model("author", "ash", asks)
	run := w.start("run", "--wait", w.path("board.yaml"))
	w.until("it asked", func() bool { return strings.Contains(run.stderr.String(), "Round up or down?") })
	same(w, "states", w.states(), "waiting alpha=waiting")
	follow := w.start("log", "--follow", "--sprint", "alpha")
	w.holds(w.bob(0, "answer", "alpha", "Down."), "alive")
	run.exits(0)
	w.holds(follow.exits(0), "Round up or down?", "alpha: green")
}

func TestSpentRoundsEndInAQuestion(t *testing.T) {
	w := shellWorld(t)
	broken := func(n int) []fake.Reply {
		return round(merged(module("alpha"), files{"alpha/lib.sh": fmt.Sprintf("twice() { echo %d; }\n", n)}))
	}
	w.model("author", "ash", rounds(broken(1), broken(2), broken(3), round(module("alpha"))))
	w.refused("has not converged in 3 rounds")
	w.holds(w.status().Sprints[0].Reason, "lib_test.sh")
	w.bob(0, "answer", "alpha", "Multiply.")
	w.bob(0, "resume")
	same(w, "rounds", w.bill().Sprints[0].Rounds, 4)
}

func TestBoardCanBeMended(t *testing.T) {
	w := shellWorld(t)
	w.sprints(sprint("alpha", doc{"done": []doc{{"run": "sh alpha/typo.sh"}}}), sprint("lone"))
	w.run(3)

	w.sprints(sprint("alpha"), sprint("lone", doc{"goal": "Something else."}))
	w.holds(w.bob(3, "resume"), "--board")
	w.holds(w.bob(2, "resume", "--board", w.path("board.yaml")), `"lone" is already merged`)

	w.sprints(sprint("alpha"), sprint("lone"), sprint("more", doc{"needs": "alpha"}))
	w.bob(0, "resume", "--board", w.path("board.yaml"))
	same(w, "states", w.states(), "green alpha=green lone=green more=green")
}

func TestBranchInUseIsNotMoved(t *testing.T) {
	w := shellWorld(t)
	w.model("author", "ash", asks)
	w.run(3)
	w.git("switch", "-q", w.status().Branch)
	w.bob(0, "answer", "alpha", "Down.")
	w.holds(w.bob(1, "resume"), "git switch --detach")
	same(w, "their checkout", w.git("status", "--porcelain"), "")
	w.git("switch", "-q", "main")
	w.bob(0, "resume")
}
