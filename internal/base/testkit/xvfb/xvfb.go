// Package xvfb gives a test an X display of its own. Start reading at [Start]. The package is separate from
// testkit because it imports proc, whose tests import testkit.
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

// programTimeout stops a program in a test that hangs, which also ends any wait for its output.
const programTimeout = 3 * time.Minute

// Display is a running Xvfb of 800 by 600 pixels, with no window manager.
type Display struct {
	Name string // such as ":1"
	t    testing.TB
	home string
}

// Start starts Xvfb on a free display, with any extra flags. The server and the programs on it stop when the
// test ends. Under -short, Start skips the test.
func Start(t testing.TB, flags ...string) *Display {
	t.Helper()
	testkit.Slow(t)
	d := &Display{t: t, home: t.TempDir()}
	// Loading GLX takes most of the server's time to start.
	defaults := strings.Fields("-displayfd 1 -nolisten tcp -noreset -screen 0 800x600x24 -extension GLX")
	d.Name = ":" + d.Run("Xvfb", append(defaults, flags...)...).Line()
	return d
}

// Manage starts Openbox, a window manager that reparents windows and gives them the focus on a click.
func (d *Display) Manage() {
	d.t.Helper()
	openbox := d.Run("openbox", "--sm-disable", "--startup", "echo ready")
	for openbox.Line() != "ready" {
		// Openbox prints its warnings first.
	}
}

// Wish runs a Tk script, and returns once its main window, of the given class, is drawn. Tk capitalises the
// class. What the script prints with `puts` can be read with [Program.Line].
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

// Program is a program that a test has started on a display.
type Program struct {
	t     testing.TB
	name  string
	stdin io.Writer
	lines *bufio.Scanner
}

// Run starts a program on the display. It skips the test if the program is not installed.
func (d *Display) Run(program string, args ...string) *Program {
	d.t.Helper()
	testkit.Need(d.t, program)
	stdin, toStdin := io.Pipe()
	fromStdout, stdout := io.Pipe()
	cmd := proc.Cmd{
		Path: program, Args: args, Dir: d.home, Stdin: stdin, Stdout: stdout, Timeout: programTimeout,
		Env: append(proc.Environ("PATH"), "DISPLAY="+d.Name, "HOME="+d.home, "LANG=C.UTF-8"),
		// SIGTERM lets Xvfb remove its socket.
		Stop: func(pid int) { _ = syscall.Kill(pid, syscall.SIGTERM) },
	}
	ctx, stop := context.WithCancel(context.Background())
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		result, err := proc.Run(ctx, cmd)
		if ctx.Err() == nil && (err != nil || !result.OK()) {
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

// Expect fails the test unless the next line that the program prints is want.
func (p *Program) Expect(want string) {
	p.t.Helper()
	if got := p.Line(); got != want {
		p.t.Fatalf("%s printed %q, want %q", p.name, got, want)
	}
}

// Eval makes a program started by [Display.Wish] handle its pending input and then run one line of Tcl. It
// returns the next line that the program prints.
func (p *Program) Eval(tcl string) string {
	p.t.Helper()
	if _, err := io.WriteString(p.stdin, tcl+"\n"); err != nil {
		p.t.Fatal(err)
	}
	return p.Line()
}
