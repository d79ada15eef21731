//go:build !linux

package proc

import "syscall"

// setParentDeathSignal does nothing, because only Linux has a parent-death signal.
func setParentDeathSignal(*syscall.SysProcAttr) (cleansUpItself bool) { return false }
