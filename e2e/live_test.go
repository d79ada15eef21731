package e2e

import (
	"fmt"
	"sync"
	"testing"

	"bob/internal/model/fake"
)

// holdUp keeps the first call that matches waiting, until it is let go.
func (w *world) holdUp(when func(fake.Call) bool, m fake.Model) (model fake.Model, reached, letGo func()) {
	w.set("limits", "stall", "10m")
	there := make(chan struct{})
	released := make(chan struct{})
	arrive := sync.OnceFunc(func() { close(there) })
	return func(c fake.Call) fake.Reply {
			if when(c) {
				arrive()
				select {
				case <-released:
				case <-c.Done:
				}
			}
			return m(c)
		}, func() {
			w.until("the call came", func() bool {
				select {
				case <-there:
					return true
				default:
					return false
				}
			})
		}, func() { close(released) }
}

func of(sprint string) func(fake.Call) bool {
	return func(c fake.Call) bool { return c.Sprint == sprint }
}

func TestLiveBoardIsEdited(t *testing.T) {
	w := shellWorld(t)
	w.sprints(sprint("alpha"), sprint("beta", doc{"needs": "alpha"}), sprint("gone", doc{"needs": "alpha"}))
	critic, reached, letGo := w.holdUp(of("alpha"), approves)
	w.model("reviewer", "birch", critic)
	w.model("author", "ash", bySprint(map[string]fake.Model{"alpha": rounds(round(module("alpha")), round(files{"alpha/NOTES.md": "Doubles.\n"}))}))
	run := w.start("run", w.path("board.yaml"))
	reached()

	amend := []string{"resume", "--board", w.path("board.yaml")}
	w.holds(w.bob(2, amend...), "save your changes")
	w.board["e2e"] = "true"
	w.holds(w.bob(2, amend...), "only its sprints can change")
	delete(w.board, "e2e")
	w.sprints(sprint("alpha", doc{"done": []doc{{"run": "sh alpha/lib_test.sh"}, {"run": "test -f alpha/NOTES.md"}}}), sprint("beta", doc{"needs": "alpha"}), sprint("more"))
	w.bob(0, amend...)
	letGo() // its approval is of the old contract
	run.exits(0)

	same(w, "states", w.states(), "green alpha=green beta=green more=green")
	same(w, "what the new criterion asks for", w.integrated("alpha/NOTES.md"), "Doubles.")
	same(w, "the dropped sprint's work", w.integrated("gone/lib.sh"), "absent")
	w.holds(w.bob(0, "receipts"), "1 human intervention", "added more; changed alpha (done); dropped gone")
	w.bob(0, "recheck")
}

func TestSprintDroppedDuringItsMergeStaysOut(t *testing.T) {
	w := shellWorld(t)
	// Only a command can hold a merge up, and only without the sandbox can it be reached.
	w.board["e2e"] = fmt.Sprintf("test -d alpha || exit 0\ntouch '%s'\nuntil test -e '%s'; do sleep 0.05; done", w.path("merging"), w.path("go on"))
	run := w.start("run", "--no-sandbox", w.path("board.yaml"))
	w.until("alpha was being merged", func() bool { return exists(w.path("merging")) })
	w.sprints(sprint("beta"))
	w.bob(0, "resume", "--board", w.path("board.yaml"))
	w.write(w.root, files{"go on": ""})
	run.exits(0)
	same(w, "states", w.states(), "green beta=green")
	same(w, "the dropped sprint's work", w.integrated("alpha/lib.sh"), "absent")
}

func TestSprintAddedDuringTheFinalReviewIsReviewed(t *testing.T) {
	w := shellWorld(t)
	critic, reached, letGo := w.holdUp(of(""), approves)
	w.model("reviewer", "birch", critic)
	run := w.start("run", w.path("board.yaml"))
	reached()
	w.sprints(sprint("alpha"), sprint("late"))
	w.bob(0, "resume", "--board", w.path("board.yaml"))
	letGo()
	run.exits(0)
	calls := w.asked("reviewer")
	last := calls[len(calls)-1]
	same(w, "the last audit is of the whole branch", last.Sprint == "" && last.Says("late/lib.sh"), true)
}

func TestNoteIsReadBeforeTheWorkMerges(t *testing.T) {
	const note = "Describe it in NOTES.md."
	for _, busy := range []string{"author", "reviewer"} {
		t.Run("while the "+busy+" is at work", func(t *testing.T) {
			w := shellWorld(t)
			models := map[string]fake.Model{"reviewer": approves, "author": func(c fake.Call) fake.Reply {
				if c.Says(note) {
					return after(note, round(merged(module("alpha"), files{"alpha/NOTES.md": "Doubles.\n"})))(c)
				}
				return builds(c)
			}}
			var reached, letGo func()
			models[busy], reached, letGo = w.holdUp(of("alpha"), models[busy])
			w.model("author", "ash", models["author"])
			w.model("reviewer", "birch", models["reviewer"])
			run := w.start("run", w.path("board.yaml"))
			reached()
			w.holds(w.bob(2, "answer", "--note", "nobody", note), "those that are: alpha")
			w.holds(w.bob(0, "answer", "--note", "alpha", note), "alive")
			letGo()
			run.exits(0)
			same(w, "what the note asks for", w.integrated("alpha/NOTES.md"), "Doubles.")
			w.holds(w.told("reviewer"), note)
			bill := w.bill()
			same(w, "interventions, and money in doubt", fmt.Sprint(bill.Interventions, bill.InDoubt), "[{note}] 0")
			w.bob(2, "answer", "--note", "alpha", note)
		})
	}
}

func TestStuckSprintIsRetriedAfresh(t *testing.T) {
	w := shellWorld(t)
	w.set("limits", "rounds", 1)
	w.model("author", "ash", rounds(round(merged(wrong, files{"alpha/junk": "junk\n"}))))
	run := w.start("run", "--wait", w.path("board.yaml"))
	w.until("it was stuck", func() bool { return len(w.asked("author")) > 0 && w.states() == "waiting alpha=waiting" })
	w.model("author", "ash", builds)
	w.holds(w.bob(2, "resume", "--retry", "nobody"), "those that do: alpha")
	w.bob(0, "resume", "--retry", "alpha")
	w.holds(run.exits(0), "it starts afresh")
	same(w, "the first attempt's file", w.integrated("alpha/junk"), "absent")
	same(w, "where it is kept", w.git("show", "bob/"+w.status().ID+"/alpha.attempt1:alpha/junk"), "junk")
	same(w, "interventions", fmt.Sprint(w.bill().Interventions), "[{retry}]")
}

func TestFailedSprintIsRetriedWithItsWork(t *testing.T) {
	w := shellWorld(t)
	w.model("author", "ash", asks)
	w.run(3)
	w.git("switch", "-q", w.status().Branch)
	w.bob(0, "answer", "alpha", "Down.")
	w.bob(1, "resume")
	same(w, "states", w.states(), "failed alpha=failed")
	w.git("switch", "-q", "main")
	calls := len(w.asked("author"))
	w.bob(0, "resume", "--retry", "alpha")
	same(w, "the worker's calls", len(w.asked("author")), calls)
}

func TestBegunSprintGainsANeed(t *testing.T) {
	w := lacking(t, move("ask"))
	w.run(3)
	w.sprints(sprint("alpha", doc{"needs": "gamma"}), sprint("gamma"))
	w.bob(0, "resume", "--board", w.path("board.yaml"))
	w.holds(w.told("author"), "alpha:\nlib.sh\n\ngamma:\nlib.sh")
}

func TestPersonsBoardKeepsTheConductorsMergedWork(t *testing.T) {
	w := lacking(t, move("prerequisite", doc{"sprints": []doc{sprint("gamma")}}))
	w.set("limits", "decisions", 1)
	w.sprints(sprint("alpha", doc{"done": []doc{{"run": "sh alpha/typo.sh"}}}))
	w.run(3)
	w.lacks(w.bob(3, "resume"), "has changed")
	w.sprints(sprint("alpha"))
	w.bob(0, "resume", "--board", w.path("board.yaml"))
	same(w, "states", w.states(), "green alpha=green gamma=green")
	for _, report := range []string{w.bob(0, "receipts"), w.bob(0, "recheck")} {
		w.holds(report, "changed alpha (took out `run: sh alpha/typo.sh`, done)")
	}
}

func TestChangedCommandsJudgeWhatIsMerged(t *testing.T) {
	for field, command := range map[string]string{"e2e": "test ! -e alpha/junk", "test": "sh suite.sh > report.xml && test ! -e alpha/junk"} {
		t.Run(field, func(t *testing.T) {
			w := shellWorld(t)
			w.sprints(sprint("alpha"), sprint("beta"))
			w.model("author", "ash", bySprint(map[string]fake.Model{"alpha": rounds(round(merged(module("alpha"), files{"alpha/junk": ""}))), "beta": asks,
				"final.review": rounds(first(fake.Shell("rm alpha/junk"), fake.Finish("Tidied.", []string{"alpha/junk"}, fixed)))}))
			w.run(3)
			w.sprints(sprint("alpha"))
			w.board[field] = command
			w.holds(w.bob(0, "resume", "--board", w.path("board.yaml")), "the finished branch fails `"+command)
			same(w, "what the new command forbids", w.integrated("alpha/junk"), "absent")
			w.holds(w.bob(0, "recheck"), "passes the board's changed commands")
		})
	}
}

func TestTasksOfAChangedSprintAreJoinedAsTheyAre(t *testing.T) {
	w := wide(t, map[string]fake.Model{"both": rounds(round(module("left"))),
		"left":  rounds(fake.Write(module("left"))[:1], first(fake.Error(404, "model_not_found", "withdrawn"))),
		"right": rounds(fake.Write(module("right"))[:1], first(fake.Error(404, "model_not_found", "withdrawn")))},
		divide("", task("left"), task("right")))
	w.run(3)
	w.sprints(sprint("both", doc{"paths": []string{"left"}, "done": []doc{{"run": "sh left/lib_test.sh"}}}))
	w.bob(0, "resume", "--board", w.path("board.yaml"))
	same(w, "the task that was taken out", w.integrated("right/lib.sh"), "absent")
}
