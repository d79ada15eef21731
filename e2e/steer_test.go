package e2e

import (
	"fmt"
	"strings"
	"testing"

	"bob/internal/model/fake"
)

// These cases steer a run through the command line. What each kind of steering does to a sprint is tested in package run.

// asks is a worker that asks a question, and then builds alpha.
var asks = rounds(first(fake.Use("ask", fake.Args{"question": "Round up or down?"})), round(module("alpha")))

func TestAnswerIsCheckedAndReadFromStandardInput(t *testing.T) {
	w := shellWorld(t)
	w.sprints(sprint("alpha"), sprint("lone"))
	w.model("author", "ash", bySprint(map[string]fake.Model{"alpha": asks}))
	w.wantContains(w.run(3), "Round up or down?", "bob answer alpha")
	w.wantContains(w.bob(2, "answer", "lone", "Down."), "alpha")
	w.bob(2, "answer", "alpha", " ")

	answer := w.command("answer", "alpha", "-")
	answer.Stdin = strings.NewReader("\ufeffDown, always.\r\n")
	w.must(answer.Start())
	answer.wantExit(0)
	w.bob(0, "resume")
	w.wantContains(w.textSentTo("author"), "\n\nDown, always.\n")
	wantEqual(w, "interventions", fmt.Sprint(w.bill().Interventions), "[{answer} {resume}]")
}

func TestLiveRunTakesAnAnswer(t *testing.T) {
	w := shellWorld(t)
	w.model("author", "ash", asks)
	run := w.start("run", "--wait", w.path("board.yaml"))
	w.waitFor("it asked", func() bool { return strings.Contains(run.stderr.String(), "Round up or down?") })
	wantEqual(w, "states", w.states(), "waiting alpha=waiting")
	follow := w.start("log", "--follow", "--sprint", "alpha")
	w.wantContains(w.bob(0, "answer", "alpha", "Down."), "still running")
	run.wantExit(0)
	w.wantContains(follow.wantExit(0), "Round up or down?", "alpha: green")
}

func TestBoardCanBeFixed(t *testing.T) {
	w := shellWorld(t)
	w.set("limits", "rounds", 1)
	w.sprints(sprint("alpha", doc{"done": []doc{{"run": "sh alpha/typo.sh"}}}), sprint("lone"))
	w.run(3)

	w.sprints(sprint("alpha"), sprint("lone", doc{"goal": "Something else."}))
	w.wantContains(w.bob(3, "resume"), "--board")
	w.wantContains(w.bob(2, "resume", "--board", w.path("board.yaml")), `"lone" is already merged`)

	w.sprints(sprint("alpha"), sprint("lone"), sprint("more", doc{"needs": "alpha"}))
	w.bob(0, "resume", "--board", w.path("board.yaml"))
	wantEqual(w, "states", w.states(), "green alpha=green lone=green more=green")
}

func TestBranchInUseIsNotMoved(t *testing.T) {
	w := shellWorld(t)
	w.model("author", "ash", asks)
	w.run(3)
	w.git("switch", "-q", w.status().Branch)
	w.bob(0, "answer", "alpha", "Down.")
	w.wantContains(w.bob(1, "resume"), "git switch --detach")
	wantEqual(w, "states", w.states(), "failed alpha=failed")
	wantEqual(w, "the user's checkout", w.git("status", "--porcelain"), "")

	// A retry of the failed sprint keeps its work.
	w.git("switch", "-q", "main")
	calls := len(w.callsTo("author"))
	w.bob(0, "resume", "--retry", "alpha")
	wantEqual(w, "the worker's calls", len(w.callsTo("author")), calls)
}

func TestChangedCommandsJudgeWhatIsMerged(t *testing.T) {
	w := shellWorld(t)
	w.sprints(sprint("alpha"), sprint("beta"))
	finish := fake.Finish("Tidied.", []string{"alpha/junk"}, fixed, merged(fixed, fake.Args{"id": "F2"}))
	w.model("author", "ash", bySprint(map[string]fake.Model{
		"alpha":        rounds(round(merged(module("alpha"), files{"alpha/junk": ""}))),
		"beta":         asks,
		"final.review": fake.Steps(fake.Shell("rm alpha/junk"), finish),
	}))
	w.run(3)

	const e2e, test = "test ! -e alpha/junk", "sh suite.sh > report.xml && test ! -e alpha/junk"
	w.sprints(sprint("alpha"))
	w.board["e2e"] = e2e
	w.board["test"] = test
	w.wantContains(w.bob(0, "resume", "--board", w.path("board.yaml")), "the finished branch fails `"+e2e, "the finished branch fails `"+test)
	wantEqual(w, "what the new commands forbid", w.integrated("alpha/junk"), "absent")
	w.wantContains(w.bob(0, "recheck"), "passes the board's changed commands")
}
