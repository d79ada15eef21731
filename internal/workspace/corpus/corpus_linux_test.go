package corpus

import (
	"os"
	"runtime"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"
)

func TestUnreadableEntriesAreNamed(t *testing.T) {
	// Root can read anything, so this thread drops its capabilities. The thread ends with the test.
	runtime.LockOSThread()
	var none [2]unix.CapUserData
	check(t, unix.Capset(&unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}, &none[0]))
	for _, name := range []string{"file", "folder"} {
		f := newFixture(t, "mkdir -p data/folder; touch data/file; chmod 0 data/"+name, "data")
		_, err := f.trySync()
		f.assertError(err, name+": permission denied; make it readable")
		check(t, os.Chmod(f.Path+"/"+name, 0o500))
		f.mustSync()
	}
}

func TestAccessTimesAreKept(t *testing.T) {
	f := newFixture(t, "mkdir data; echo x > data/file; touch -t 200101010000 data/file", "data")
	f.mustSync()
	var stat syscall.Stat_t
	check(t, syscall.Stat(f.Path+"/file", &stat))
	if stat.Atim != stat.Mtim {
		t.Errorf("read at %v, written at %v", stat.Atim, stat.Mtim)
	}
}
