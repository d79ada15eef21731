package proc

import (
	"os"
	"testing"
)

func TestChildDiesWithItsParent(t *testing.T) {
	if os.Getenv("PROC_PARENT") != "" {
		c := shell("kill -KILL $PPID; exec sleep 600")
		c.Files = []*os.File{os.NewFile(3, "lifeline")}
		run(t, c)
		return
	}
	files, ended := lifeline(t)
	r := run(t, again(t, files))
	if r.Exit != 137 {
		t.Fatalf("the parent was not killed: %+v", r)
	}
	ended()
}
