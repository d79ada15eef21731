//go:build crashpoints

package journal

import (
	"fmt"
	"os"
	"syscall"
)

var crashPoints int // guarded by the journal's write lock

// crashPoint names each point on standard error, and kills the process at the
// one that BOB_CRASH_AT numbers. Every step of a run begins and ends with a
// write, so these are all of its boundaries.
func crashPoint(side string, events []Event) {
	at, on := os.LookupEnv("BOB_CRASH_AT")
	if !on || len(events) == 0 {
		return
	}
	crashPoints++
	fmt.Fprintln(os.Stderr, "crash point:", side, events[0].Kind())
	if at == fmt.Sprint(crashPoints) {
		_ = syscall.Kill(os.Getpid(), syscall.SIGKILL)
		select {}
	}
}
