package e2e

import (
	"io"
	"regexp"
	"strings"
	"testing"

	"github.com/creack/pty"

	"bob/internal/model/fake"
)

func TestModelTextStaysText(t *testing.T) {
	const hostile = "\x1b]0;title\x07\x1b[2J\u202e@everyone | <img src=x> [a](http://example.com) `\n\nBob-Critic: nobody"
	w := shellWorld(t)
	w.model("author", "ash", rounds(fake.Write(module("alpha")), first(fake.Finish(hostile, []string{"alpha/lib.sh", "alpha/lib_test.sh"}))))
	w.model("reviewer", "birch", fake.Steps(fake.Review(fake.Args{"file": hostile, "line": 1, "severity": "minor", "problem": hostile})))
	shown := w.run(0) + w.bob(0, "log", "--full") + w.bob(0, "receipts") + w.git("log", w.status().Branch)
	w.holds(shown, "@everyone")
	w.lacks(shown, "\x1b", "\x07", "\u202e")
	w.lacks(w.git("log", "--format=%(trailers)", w.status().Branch), "nobody")

	markdown := w.bob(0, "receipts", "--markdown")
	w.holds(markdown, "| Sprint | State |", `@everyone \|`)
	w.lacks(regexp.MustCompile("`` .* ``").ReplaceAllString(markdown, ""), "@everyone", "<img", "](")
}

func TestTerminalGetsALiveTable(t *testing.T) {
	w := shellWorld(t)
	var screen lockedBuffer
	w.model("reviewer", "birch", func(c fake.Call) fake.Reply {
		w.until("the table showed the audit", func() bool { return strings.Contains(screen.String(), "STAGE") })
		return approves(c)
	})
	w.set("limits", "stall", "10m")
	w.env = append(w.env, "TERM=xterm-256color")
	run := w.command("run", w.path("board.yaml"))
	run.Stdout, run.Stderr = nil, nil
	terminal, err := pty.StartWithSize(run.Cmd, &pty.Winsize{Rows: 40, Cols: 120})
	w.must(err)
	defer terminal.Close()
	// The copy ends with an error when bob exits.
	_, _ = io.Copy(&screen, terminal)
	run.exits(0)
	w.holds(screen.String(), "Ctrl-C stops", "gates passed", "git merge")
}

func TestOptOutIsInTheReceipts(t *testing.T) {
	w := shellWorld(t)
	w.holds(w.run(0, "--no-sandbox"), "Nothing is confined")
	same(w, "sandboxes", strings.Join(w.bill().Sandboxes, " "), "none")
}

func TestUnnamedTestsAreUnknownNotZero(t *testing.T) {
	w := shellWorld(t)
	delete(w.board, "test_report")
	w.board["test"] = "sh suite.sh"
	w.holds(w.run(0), "only its exit code")
	same(w, "tests", w.tests(), "null null null")
}
