package e2e

import (
	"io"
	"regexp"
	"strings"
	"testing"

	"github.com/creack/pty"

	"bob/internal/model/fake"
)

func TestHelpAndVersion(t *testing.T) {
	w := newWorld(t)
	top := w.bob(0, "--help")
	w.holds(top, "\nStart:", "\nRun:", "\nInspect:", "\nCheck:", "\nTools:", "\nConnect:\n  mcp")
	w.lacks(top+w.bob(0, "help", "run"), "[=")
	w.holds(w.bob(0, "memory", "add", "--help"), "\nExamples:\n  bob memory add")
	version := w.bob(0, "--version")
	if !regexp.MustCompile(`^bob version \S+\n$`).MatchString(version) {
		t.Errorf("the version is %q", version)
	}
}

func TestShellCompletesRunsAndSprints(t *testing.T) {
	w := shellWorld(t)
	offers := func(args ...string) string {
		p := w.start(append([]string{"__complete"}, args...)...)
		p.exits(0)
		return regexp.MustCompile(`:\d+\n$`).ReplaceAllString(p.stdout.String(), "")
	}
	w.holds(w.bob(0, "completion", "bash"), "__start_bob")
	w.holds(w.bob(2, "completion", "tcsh"), "bash, zsh, fish or powershell")
	same(w, "runs before there is one", offers("status", ""), "")
	same(w, "state made by completing", exists(w.path("state")), false)

	w.model("author", "ash", asks)
	w.run(3)
	run := w.status().ID
	const alpha = "alpha\twaiting: Add alpha, with a test.\n"
	same(w, "runs", offers("receipts", ""), run+"\n")
	same(w, "runs of a flag", offers("answer", "--run", ""), run+"\n")
	same(w, "sprints", offers("answer", ""), alpha)
	same(w, "sprints of a flag", offers("log", run, "--sprint", ""), alpha)
	same(w, "sprints of no run", offers("resume", "absent", "--retry", ""), "")
	same(w, "an answer's text", offers("answer", "alpha", ""), "")
}

func TestNoColorLeavesATerminalPlain(t *testing.T) {
	w := shellWorld(t)
	var screen lockedBuffer
	w.model("author", "ash", func(c fake.Call) fake.Reply {
		w.until("the table showed", func() bool { return strings.Contains(screen.String(), "STAGE") })
		return asks(c)
	})
	w.set("limits", "stall", "10m")
	shown := func(code int, env string, args ...string) string {
		p := w.command(args...)
		p.Stdout, p.Stderr, p.Env = nil, nil, append([]string{"TERM=xterm-256color", env}, w.env...)
		terminal, err := pty.StartWithSize(p.Cmd, &pty.Winsize{Rows: 40, Cols: 120})
		w.must(err)
		defer terminal.Close()
		_, _ = io.Copy(&screen, terminal) // it ends in an error when bob does
		p.exits(code)
		return screen.String()
	}
	styled := regexp.MustCompile(`\x1b\[[0-9;]*[1-9][0-9;]*m`)
	plain := shown(3, "NO_COLOR=yes please", "run", w.path("board.yaml"))
	w.holds(plain, "Round up or down?")
	same(w, "a style", styled.FindString(plain), "")
	same(w, "styles where it is empty", styled.MatchString(shown(0, "NO_COLOR=", "status")), true)
}
