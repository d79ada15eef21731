package corpus

import "syscall"

// keepAtime is zero because macOS has no flag that keeps a file's access time.
const keepAtime = 0

func ctime(s *syscall.Stat_t) int64 { return s.Ctimespec.Nano() }
