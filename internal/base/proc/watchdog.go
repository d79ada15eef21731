package proc

import (
	"fmt"
	"io"
	"os/exec"
	"strconv"
	"strings"
	"sync"
	"syscall"
)

// groupWatchdog runs a shell that kills the process groups of this process's children if this process is killed.
// The kernel's parent-death signal is not enough: it reaches only the children themselves, and only on Linux.
type groupWatchdog struct {
	mu     sync.Mutex
	shell  *exec.Cmd
	stdin  io.WriteCloser
	groups map[int]bool
}

var watchdog = groupWatchdog{groups: map[int]bool{}}

// watchdogScript reads lists of process groups, one on each line. When its input ends,
// which happens when this process exits, it kills the groups in the last list.
const watchdogScript = `while read -r line; do groups=$line; done; for g in $groups; do kill -s KILL -- "-$g"; done`

// start starts the shell, unless it was started before.
func (w *groupWatchdog) start() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.shell != nil {
		return nil
	}
	shell := exec.Command("/bin/sh", "-c", watchdogScript)
	shell.Dir = "/"
	shell.Env = []string{}
	shell.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	stdin, err := shell.StdinPipe()
	if err != nil {
		return err
	}
	if err := shell.Start(); err != nil {
		return err
	}
	w.shell = shell
	w.stdin = stdin
	return nil
}

func (w *groupWatchdog) addGroup(group int) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.groups[group] = true
	w.sendGroups()
}

func (w *groupWatchdog) removeGroup(group int) {
	w.mu.Lock()
	defer w.mu.Unlock()
	delete(w.groups, group)
	w.sendGroups()
}

func (w *groupWatchdog) sendGroups() {
	var groups []string
	for group := range w.groups {
		groups = append(groups, strconv.Itoa(group))
	}
	// The write fails only if the shell was killed, and bob then goes on without it.
	_, _ = fmt.Fprintln(w.stdin, strings.Join(groups, " "))
}

// KillAll kills the process groups that [Run] started and that still run. Call it just before exiting, to leave no orphan.
func KillAll() {
	watchdog.mu.Lock()
	defer watchdog.mu.Unlock()
	if watchdog.shell != nil {
		_ = watchdog.stdin.Close()
		_ = watchdog.shell.Wait()
	}
}
