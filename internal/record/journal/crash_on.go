//go:build crashpoints

package journal

import (
	"fmt"
	"os"
	"syscall"
)

// crashPoints counts the crash points passed so far. Journal.writeMu guards it.
var crashPoints int

// crashPoint is called before and after each write, for tests of recovery. It prints each point on standard error,
// and kills the process at the one whose number is in BOB_CRASH_AT. Every step of a run begins and ends with a
// write, so these points cover every boundary between steps.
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
