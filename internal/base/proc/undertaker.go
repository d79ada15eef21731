package proc

import (
	"fmt"
	"io"
	"maps"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"syscall"
)

// undertaker is a shell that kills our children's process groups if we are killed. The
// kernel's parent-death signal reaches only the children themselves, and only on Linux.
var undertaker struct {
	sync.Mutex
	shell  *exec.Cmd
	list   io.WriteCloser
	groups map[int]bool
}

// Each line replaces the last, and its input ends when we do.
const undertaking = `while read -r line; do groups=$line; done; for g in $groups; do kill -s KILL -- "-$g"; done`

// engage starts the undertaker, unless it is there.
func engage() error {
	u := &undertaker
	u.Lock()
	defer u.Unlock()
	if u.shell != nil {
		return nil
	}
	shell := exec.Command("/bin/sh", "-c", undertaking)
	shell.Dir = "/"
	shell.Env = []string{}
	shell.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	list, err := shell.StdinPipe()
	if err == nil {
		err = shell.Start()
	}
	if err == nil {
		u.shell = shell
		u.list = list
		u.groups = map[int]bool{}
	}
	return err
}

// entrust puts a group on the undertaker's list, or takes it off.
func entrust(group int, alive bool) {
	u := &undertaker
	u.Lock()
	defer u.Unlock()
	u.groups[group] = true
	if !alive {
		delete(u.groups, group)
	}
	// If someone has killed it, we go on without.
	_, _ = fmt.Fprintln(u.list, strings.Trim(fmt.Sprint(slices.Collect(maps.Keys(u.groups))), "[]"))
}

// KillAll ends all that still runs. Call it last, so as to leave no orphan.
func KillAll() {
	u := &undertaker
	u.Lock()
	defer u.Unlock()
	if u.shell != nil {
		_ = u.list.Close()
		_ = u.shell.Wait()
	}
}
