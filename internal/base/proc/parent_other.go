//go:build !linux

package proc

import "syscall"

// Only Linux has a parent-death signal.
func dieWithParent(*syscall.SysProcAttr) (clearsUp bool) { return false }
