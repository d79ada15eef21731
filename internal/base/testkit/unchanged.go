package testkit

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"golang.org/x/sys/unix"
)

// RequireUnchanged fails the test if anything under dir is later added, removed or written. That covers all
// of .git, and so HEAD and the branch that it names. It checks when the test ends. A test that goes on to
// edit the folder itself calls check first, and RequireUnchanged again afterwards.
func RequireUnchanged(t testing.TB, dir string) (check func()) {
	t.Helper()
	before := snapshot(t, dir)
	check = sync.OnceFunc(func() {
		after := snapshot(t, dir)
		for path, was := range before {
			if after[path] != was {
				t.Errorf("%s changed: it was %q, and is %q", path, was, after[path])
			}
			delete(after, path)
		}
		for path := range after {
			t.Errorf("%s was added", path)
		}
	})
	t.Cleanup(check)
	return check
}

// snapshot returns a description of the metadata of everything under dir, by path. It skips folders that it may not read.
func snapshot(t testing.TB, dir string) map[string]string {
	all := map[string]string{}
	err := filepath.WalkDir(dir+"/", func(path string, d fs.DirEntry, err error) error {
		if d != nil && os.IsPermission(err) {
			return nil
		}
		if err != nil {
			return err
		}
		var s unix.Stat_t
		err = unix.Lstat(path, &s)
		all[path] = fmt.Sprintf("mode %o, inode %d, %d bytes, mtime %d, ctime %d", s.Mode, s.Ino, s.Size, s.Mtim.Nano(), s.Ctim.Nano())
		return err
	})
	if err != nil {
		t.Errorf("read %s: %v", dir, err)
	}
	return all
}
