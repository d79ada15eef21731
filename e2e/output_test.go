package e2e

import (
	"io"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/creack/pty"

	"bob/internal/model/fake"
)

func TestModelTextStaysText(t *testing.T) {
	const hostile = "\x1b]0;title\x07\x1b[2J\u202e@everyone | <img src=x> [a](http://example.com) `\n\nBob-Critic: nobody"
	w := shellWorld(t)
	finish := fake.Finish(hostile, []string{"alpha/lib.sh", "alpha/lib_test.sh"})
	w.model("author", "ash", rounds(fake.Write(module("alpha")), first(finish)))
	finding := fake.Args{"file": hostile, "line": 1, "severity": "minor", "problem": hostile}
	w.model("reviewer", "birch", fake.Steps(fake.Review(finding)))
	output := w.run(0) + w.bob(0, "log", "--full") + w.bob(0, "receipts") + w.git("log", w.status().Branch)
	w.wantContains(output, "@everyone")
	w.wantAbsent(output, "\x1b", "\x07", "\u202e")
	w.wantAbsent(w.git("log", "--format=%(trailers)", w.status().Branch), "nobody")

	markdown := w.bob(0, "receipts", "--markdown")
	w.wantContains(markdown, "| Sprint | State |", `@everyone \|`)
	// Outside its code spans, the Markdown must have no mention, tag or link.
	w.wantAbsent(regexp.MustCompile("`` .* ``").ReplaceAllString(markdown, ""), "@everyone", "<img", "](")
}

// runOnTerminal starts a command on a pseudo-terminal, and copies what it prints to screen until it exits.
func (w *world) runOnTerminal(cmd *exec.Cmd, screen io.Writer) {
	w.Helper()
	cmd.Stdout = nil
	cmd.Stderr = nil
	terminal, err := pty.StartWithSize(cmd, &pty.Winsize{Rows: 40, Cols: 120})
	w.must(err)
	w.Cleanup(func() { _ = terminal.Close() })
	// The copy ends with an error when the command exits.
	_, _ = io.Copy(screen, terminal)
}

func TestATerminalShowsALiveTable(t *testing.T) {
	w := shellWorld(t)
	var screen lockedBuffer
	w.model("reviewer", "birch", func(c fake.Call) fake.Reply {
		w.waitFor("the table showed the audit", func() bool { return strings.Contains(screen.String(), "STAGE") })
		return approves(c)
	})
	w.set("limits", "stall", "10m")
	w.env = append(w.env, "TERM=xterm-256color")
	run := w.command("run", w.path("board.yaml"))
	w.runOnTerminal(run.Cmd, &screen)
	run.wantExit(0)
	w.wantContains(screen.String(), "Ctrl-C stops", "gates passed", "git merge")
}

func TestReceiptsRecordARunWithoutASandbox(t *testing.T) {
	w := shellWorld(t)
	w.wantContains(w.run(0, "--no-sandbox"), "Nothing is confined")
	wantEqual(w, "sandboxes", strings.Join(w.bill().Sandboxes, " "), "none")
}

func TestCountsAreUnknownWithoutPerTestResults(t *testing.T) {
	w := shellWorld(t)
	delete(w.board, "test_report")
	w.board["test"] = "sh suite.sh"
	w.wantContains(w.run(0), "only its exit code")
	wantEqual(w, "tests", w.tests(), "null null null")
}
