package e2e

import (
	"os/exec"
	"strings"
	"testing"

	"bob/internal/report/status"
)

// stopsAtEnd keeps a detached run from outliving its test.
func (w *world) stopsAtEnd() {
	w.Cleanup(func() {
		stop := exec.Command(binary, "stop") // not w.command, whose context has ended by now
		stop.Dir = w.repo
		stop.Env = w.env
		_ = stop.Run() // fails if there was no run
	})
}

func TestDetachedRunOutlivesItsCommand(t *testing.T) {
	w := shellWorld(t)
	w.model("author", "ash", asks)
	w.stopsAtEnd()
	w.wantContains(w.bob(2, "run", "--detach", "absent.yaml"), "absent.yaml")

	run := reported[status.Run](w, 0, "run", "--detach", "../board.yaml")
	wantEqual(w, "live", run.Live, true)
	w.wantContains(w.bob(0, "log", "--follow"), "Round up or down?")
	wantEqual(w, "interventions", len(w.bill().Interventions), 0)

	w.bob(0, "answer", "alpha", "Down.")
	elsewhere := w.command("resume", "--detach", run.ID)
	elsewhere.Dir = w.path("home")
	w.must(elsewhere.Start())
	w.wantContains(elsewhere.wantExit(0), run.ID)
	w.bob(0, "log", "--follow")
	wantEqual(w, "states", w.states(), "green alpha=green")
}

func TestWaitingRunWithNoModelSaysHowToGoOn(t *testing.T) {
	w := shellWorld(t)
	w.model("author", "ash", withdrawn)
	w.stopsAtEnd()
	w.run(0, "--detach", "--wait")
	w.waitFor("it waits", func() bool { return w.status().State == status.Waiting })
	_, next, _ := strings.Cut(w.bob(0, "status"), "\nNext\n")
	w.wantContains(next, "bob resume\n", "bob log --follow")
}
