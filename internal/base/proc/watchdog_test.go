package proc

import (
	"io"
	"os"
	"testing"
)

func TestGroupsEndWhenTheParentIsKilled(t *testing.T) {
	if os.Getenv("PROC_PARENT") != "" {
		c := shell("sleep 600 & read _; kill -KILL $PPID; exec sleep 600")
		input, started := io.Pipe()
		c.Stdin = input
		c.Started = func(int) { started.Close() }
		c.Files = []*os.File{os.NewFile(3, "tracker")}
		run(t, c)
		return
	}
	files, requireExited := trackProcesses(t)
	r := run(t, selfCommand(t, files))
	if r.Exit != 137 {
		t.Fatalf("the parent was not killed: %+v", r)
	}
	requireExited()
}
