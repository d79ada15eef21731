package proc

import (
	"cmp"
	"syscall"
)

// dieWithParent reports whether the program has asked for a signal that lets it clear up.
func dieWithParent(attr *syscall.SysProcAttr) (clearsUp bool) {
	attr.Pdeathsig = cmp.Or(attr.Pdeathsig, syscall.SIGKILL)
	return attr.Pdeathsig != syscall.SIGKILL
}
