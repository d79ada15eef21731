package corpus

import (
	"os"
	"runtime"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"
)

func TestUnreadableEntriesAreNamed(t *testing.T) {
	// Root reads anything, so this thread gives that up. It ends with the test.
	runtime.LockOSThread()
	var none [2]unix.CapUserData
	check(t, unix.Capset(&unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}, &none[0]))
	for _, name := range []string{"file", "folder"} {
		s := newScene(t, "mkdir -p data/folder; touch data/file; chmod 0 data/"+name, "data")
		_, err := s.tryTake()
		s.says(err, name+": permission denied; make it readable")
		check(t, os.Chmod(s.Path+"/"+name, 0o500))
		s.mustTake()
	}
}

func TestAccessTimesAreKept(t *testing.T) {
	s := newScene(t, "mkdir data; echo x > data/file; touch -t 200101010000 data/file", "data")
	s.mustTake()
	var stat syscall.Stat_t
	check(t, syscall.Stat(s.Path+"/file", &stat))
	if stat.Atim != stat.Mtim {
		t.Errorf("read at %v, written at %v", stat.Atim, stat.Mtim)
	}
}
