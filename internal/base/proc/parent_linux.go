package proc

import (
	"cmp"
	"syscall"
)

// setParentDeathSignal makes the kernel kill the program when this process dies, unless attr names another
// signal. It reports whether attr did, which means that the program cleans up after itself.
func setParentDeathSignal(attr *syscall.SysProcAttr) (cleansUpItself bool) {
	attr.Pdeathsig = cmp.Or(attr.Pdeathsig, syscall.SIGKILL)
	return attr.Pdeathsig != syscall.SIGKILL
}
