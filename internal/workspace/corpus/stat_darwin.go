package corpus

import "syscall"

const keepAtime = 0 // macOS has no such flag

func ctime(s *syscall.Stat_t) int64 { return s.Ctimespec.Nano() }
