package e2e

import (
	"regexp"
	"strings"
	"testing"

	"bob/internal/model/fake"
)

func TestHelpAndVersion(t *testing.T) {
	w := newWorld(t)
	help := w.bob(0, "--help")
	w.wantContains(help, "\nStart:", "\nRun:", "\nInspect:", "\nCheck:", "\nTools:", "\nConnect:\n  mcp")
	w.wantAbsent(help+w.bob(0, "help", "run"), "[=")
	w.wantContains(w.bob(0, "memory", "add", "--help"), "\nExamples:\n  bob memory add")
	version := w.bob(0, "--version")
	if !regexp.MustCompile(`^bob version \S+\n$`).MatchString(version) {
		t.Errorf("the version is %q", version)
	}
}

func TestShellCompletesRunsAndSprints(t *testing.T) {
	w := shellWorld(t)
	completions := func(args ...string) string {
		p := w.start(append([]string{"__complete"}, args...)...)
		p.wantExit(0)
		return regexp.MustCompile(`:\d+\n$`).ReplaceAllString(p.stdout.String(), "")
	}
	w.wantContains(w.bob(0, "completion", "bash"), "__start_bob")
	w.wantContains(w.bob(2, "completion", "tcsh"), "bash, zsh, fish or powershell")
	wantEqual(w, "runs before there is one", completions("status", ""), "")
	wantEqual(w, "completion created the state folder", exists(w.path("state")), false)

	w.model("author", "ash", asks)
	w.run(3)
	run := w.status().ID
	const alpha = "alpha\twaiting: Add alpha, with a test.\n"
	wantEqual(w, "runs", completions("receipts", ""), run+"\n")
	wantEqual(w, "runs for a flag", completions("answer", "--run", ""), run+"\n")
	wantEqual(w, "sprints", completions("answer", ""), alpha)
	wantEqual(w, "sprints for a flag", completions("log", run, "--sprint", ""), alpha)
	wantEqual(w, "sprints of an unknown run", completions("resume", "absent", "--retry", ""), "")
	wantEqual(w, "an answer's text", completions("answer", "alpha", ""), "")
}

func TestNoColorTurnsOffStyles(t *testing.T) {
	w := shellWorld(t)
	var screen lockedBuffer
	w.model("author", "ash", func(c fake.Call) fake.Reply {
		w.waitFor("the table showed", func() bool { return strings.Contains(screen.String(), "STAGE") })
		return asks(c)
	})
	w.set("limits", "stall", "10m")
	terminalOutput := func(code int, env string, args ...string) string {
		p := w.command(args...)
		p.Env = append([]string{"TERM=xterm-256color", env}, w.env...)
		w.runOnTerminal(p.Cmd, &screen)
		p.wantExit(code)
		return screen.String()
	}
	style := regexp.MustCompile(`\x1b\[[0-9;]*[1-9][0-9;]*m`)
	plain := terminalOutput(3, "NO_COLOR=yes please", "run", w.path("board.yaml"))
	w.wantContains(plain, "Round up or down?")
	wantEqual(w, "the first style with NO_COLOR set", style.FindString(plain), "")
	wantEqual(w, "an empty NO_COLOR keeps styles", style.MatchString(terminalOutput(0, "NO_COLOR=", "status")), true)
}
