package corpus

import "syscall"

const keepAtime = syscall.O_NOATIME

func ctime(s *syscall.Stat_t) int64 { return s.Ctim.Nano() }
