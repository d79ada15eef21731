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

// RequireUnchanged fails the test if anything under dir is later added, removed or
// written. That covers all of .git, and so HEAD and the branch that it names.
// It checks when the test ends; a test that goes on to edit the folder itself
// calls check first, and then Unmoved again.
func RequireUnchanged(t testing.TB, dir string) (check func()) {
	t.Helper()
	before := stamps(t, dir)
	check = sync.OnceFunc(func() {
		after := stamps(t, dir)
		for path, was := range before {
			if after[path] != was {
				t.Errorf("%s moved: it was %q, and is %q", path, was, after[path])
			}
			delete(after, path)
		}
		for path := range after {
			t.Errorf("%s was added to the corpus", path)
		}
	})
	t.Cleanup(check)
	return check
}

func stamps(t testing.TB, dir string) map[string]string {
	all := map[string]string{}
	err := filepath.WalkDir(dir+"/", func(path string, d fs.DirEntry, err error) error {
		if err != nil && d != nil && os.IsPermission(err) {
			return nil
		} else if err != nil {
			return err
		}
		var s unix.Stat_t
		err = unix.Lstat(path, &s)
		all[path] = fmt.Sprintf("mode %o, inode %d, %d bytes, mtime %d, ctime %d", s.Mode, s.Ino, s.Size, s.Mtim.Nano(), s.Ctim.Nano())
		return err
	})
	if err != nil {
		t.Errorf("read the corpus: %v", err)
	}
	return all
}
