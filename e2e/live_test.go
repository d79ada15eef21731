package e2e

import (
	"fmt"
	"strings"
	"sync/atomic"
	"testing"

	"bob/internal/model/fake"
)

// In these cases a second process steers a run while it is alive. Package run tests the other points at which a change can arrive.

// pausedModel is a model whose calls for one sprint wait until it is released.
type pausedModel struct {
	sprint   string
	model    fake.Model
	called   atomic.Bool
	released chan struct{}
}

func (w *world) pause(sprint string, m fake.Model) *pausedModel {
	w.set("limits", "stall", "10m")
	return &pausedModel{sprint: sprint, model: m, released: make(chan struct{})}
}

func (p *pausedModel) reply(c fake.Call) fake.Reply {
	if c.Sprint == p.sprint {
		p.called.Store(true)
		select {
		case <-p.released:
		case <-c.Done:
		}
	}
	return p.model(c)
}

func (p *pausedModel) release() { close(p.released) }

func TestLiveBoardIsEdited(t *testing.T) {
	w := shellWorld(t)
	w.sprints(sprint("alpha"), sprint("gone", doc{"needs": "alpha"}))
	critic := w.pause("alpha", approves)
	w.model("reviewer", "birch", critic.reply)
	w.model("author", "ash", bySprint(map[string]fake.Model{
		"alpha": rounds(round(module("alpha")), round(files{"alpha/NOTES.md": "Doubles.\n"})),
	}))
	run := w.start("run", w.path("board.yaml"))
	w.waitFor("the audit began", critic.called.Load)

	amend := []string{"resume", "--board", w.path("board.yaml")}
	w.wantContains(w.bob(2, amend...), "save your changes")
	w.board["e2e"] = "true"
	w.wantContains(w.bob(2, amend...), "only its sprints can change")
	delete(w.board, "e2e")
	w.sprints(sprint("alpha", doc{"done": []doc{{"run": "sh alpha/lib_test.sh"}, {"run": "test -f alpha/NOTES.md"}}}), sprint("more"))
	w.bob(0, amend...)
	// The critic now approves work that was judged by the old criteria.
	critic.release()
	run.wantExit(0)

	wantEqual(w, "states", w.states(), "green alpha=green more=green")
	wantEqual(w, "what the new criterion asks for", w.integrated("alpha/NOTES.md"), "Doubles.")
	wantEqual(w, "the dropped sprint's work", w.integrated("gone/lib.sh"), "absent")
	w.wantContains(w.bob(0, "receipts"), "1 human intervention", "added more; changed alpha (done); dropped gone")
	w.bob(0, "recheck")
}

func TestNoteIsReadBeforeTheWorkMerges(t *testing.T) {
	const note = "Describe it in NOTES.md."
	w := shellWorld(t)
	worker := w.pause("alpha", func(c fake.Call) fake.Reply {
		if c.Says(note) {
			return stepsAfter(note, round(merged(module("alpha"), files{"alpha/NOTES.md": "Doubles.\n"})))(c)
		}
		return builds(c)
	})
	w.model("author", "ash", worker.reply)
	run := w.start("run", w.path("board.yaml"))
	w.waitFor("the work began", worker.called.Load)
	w.wantContains(w.bob(2, "answer", "--note", "nobody", note), "those that are: alpha")
	w.wantContains(w.bob(0, "answer", "--note", "alpha", note), "still running")
	worker.release()
	run.wantExit(0)

	wantEqual(w, "what the note asks for", w.integrated("alpha/NOTES.md"), "Doubles.")
	w.wantContains(w.textSentTo("reviewer"), note)
	bill := w.bill()
	wantEqual(w, "interventions, and money in doubt", fmt.Sprint(bill.Interventions, bill.InDoubt), "[{note}] 0")
	w.bob(2, "answer", "--note", "alpha", note)
}

func TestStuckSprintIsRetriedAfresh(t *testing.T) {
	w := shellWorld(t)
	w.set("limits", "rounds", 1)
	w.model("author", "ash", rounds(round(merged(brokenAlpha, files{"alpha/junk": "junk\n"}))))
	run := w.start("run", "--wait", w.path("board.yaml"))
	w.waitFor("it was stuck", func() bool { return strings.Contains(run.stderr.String(), "has not converged") })
	wantEqual(w, "states", w.states(), "waiting alpha=waiting")
	w.model("author", "ash", builds)
	w.wantContains(w.bob(2, "resume", "--retry", "nobody"), "those that do: alpha")
	w.bob(0, "resume", "--retry", "alpha")
	w.wantContains(run.wantExit(0), "a new attempt starts")
	wantEqual(w, "the first attempt's file", w.integrated("alpha/junk"), "absent")
	wantEqual(w, "where it is kept", w.git("show", "bob/"+w.status().ID+"/alpha.attempt1:alpha/junk"), "junk")
	wantEqual(w, "interventions", fmt.Sprint(w.bill().Interventions), "[{retry}]")
}
