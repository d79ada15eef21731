// Package xvfb gives a test an X display of its own. It is apart from testkit, which the tests of proc import.
package xvfb

import (
	"bufio"
	"context"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"bob/internal/base/proc"
	"bob/internal/base/testkit"
)

// lifetime ends a program, and so any wait for it, in a test that hangs.
const lifetime = 3 * time.Minute

// Display is a running Xvfb of 800 by 600 pixels, with no window manager.
type Display struct {
	Name string // such as ":1"
	t    testing.TB
	home string
}

// Start starts Xvfb on a free display, with more flags if given. It ends with the test, as do the programs on it.
func Start(t testing.TB, flags ...string) *Display {
	t.Helper()
	d := &Display{t: t, home: t.TempDir()}
	// Loading GLX takes most of the server's time to start.
	usual := strings.Fields("-displayfd 1 -nolisten tcp -noreset -screen 0 800x600x24 -extension GLX")
	d.Name = ":" + d.Run("Xvfb", append(usual, flags...)...).Line()
	return d
}

// Manage starts Openbox, a window manager that reparents, and gives the focus on a click.
func (d *Display) Manage() {
	d.t.Helper()
	openbox := d.Run("openbox", "--sm-disable", "--startup", "echo ready")
	for openbox.Line() != "ready" { // its warnings come first
	}
}

// Wish runs a Tk script, and returns once its main window, of the given class, is drawn.
// Tk capitalises the class. The script's `puts` are the program's lines.
func (d *Display) Wish(class, script string) *Program {
	d.t.Helper()
	file := filepath.Join(d.t.TempDir(), "main.tcl")
	script = `fconfigure stdout -buffering line -encoding utf-8
		fconfigure stdin -encoding utf-8
		proc bgerror message {puts "error: $message"}
		fileevent stdin readable {if {[gets stdin line] < 0} exit; update; puts [eval $line]}
		if {[catch {` + script + `} message]} {bgerror $message}
		if {![winfo viewable .]} {tkwait visibility .}
		update; winfo pointerxy .; update
		puts ready`
	if err := os.WriteFile(file, []byte(script), 0o600); err != nil {
		d.t.Fatal(err)
	}
	p := d.Run("wish", "-encoding", "utf-8", file, "-name", class)
	p.Expect("ready")
	return p
}

// Program is one that a test has started.
type Program struct {
	t     testing.TB
	name  string
	stdin io.Writer
	lines *bufio.Scanner
}

// Run starts a program on the display. The test skips if that is not installed.
func (d *Display) Run(program string, args ...string) *Program {
	d.t.Helper()
	testkit.Need(d.t, program)
	stdin, toStdin := io.Pipe()
	fromStdout, stdout := io.Pipe()
	cmd := proc.Cmd{
		Path: program, Args: args, Dir: d.home, Stdin: stdin, Stdout: stdout, Timeout: lifetime,
		Env:  append(proc.Environ("PATH"), "DISPLAY="+d.Name, "HOME="+d.home, "LANG=C.UTF-8"),
		Stop: func(pid int) { _ = syscall.Kill(pid, syscall.SIGTERM) }, // so that Xvfb removes its socket
	}
	ctx, stop := context.WithCancel(context.Background())
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		if result, err := proc.Run(ctx, cmd); ctx.Err() == nil && (err != nil || !result.OK()) {
			d.t.Logf("%s ended with %d (%v): %s", program, result.Exit, err, result.Output)
		}
		stdin.Close()
		stdout.Close()
	}()
	d.t.Cleanup(func() {
		stop()
		toStdin.Close()
		fromStdout.Close()
		<-ended
	})
	return &Program{d.t, program, toStdin, bufio.NewScanner(fromStdout)}
}

// Line waits for the next line that the program prints.
func (p *Program) Line() string {
	p.t.Helper()
	if !p.lines.Scan() {
		p.t.Fatalf("%s printed no more", p.name)
	}
	return p.lines.Text()
}

// Expect fails the test unless that is the next line.
func (p *Program) Expect(want string) {
	p.t.Helper()
	if got := p.Line(); got != want {
		p.t.Fatalf("%s printed %q, want %q", p.name, got, want)
	}
}

// Eval has a program of Wish handle the input that it has been given, and then run one line of Tcl. It returns the next line.
func (p *Program) Eval(tcl string) string {
	p.t.Helper()
	if _, err := io.WriteString(p.stdin, tcl+"\n"); err != nil {
		p.t.Fatal(err)
	}
	return p.Line()
}
