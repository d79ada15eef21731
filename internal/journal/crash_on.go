//go:build crashpoints

package journal

import (
	"os"
	"strconv"
	"syscall"
)

var crashPoints int // guarded by the journal's write lock

// crashPoint kills the process at the point that BOB_CRASH_AT numbers. Every
// step of a run begins and ends with a write, so a test that counts upward
// meets every boundary.
func crashPoint(side string, events []Event) {
	crashPoints++
	if os.Getenv("BOB_CRASH_AT") == strconv.Itoa(crashPoints) {
		_, _ = os.Stderr.WriteString("crash " + side + " " + string(events[0].Kind()) + "\n")
		_ = syscall.Kill(os.Getpid(), syscall.SIGKILL)
		select {}
	}
}
