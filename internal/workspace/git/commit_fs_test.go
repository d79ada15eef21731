package git

import (
	"errors"
	"io/fs"
	"testing"
	"testing/fstest"
)

func TestCommitAsAFileSystem(t *testing.T) {
	f := newFixture(t)
	commit := f.asUser(`mkdir -p plain/deep links; echo one > plain/deep/x; echo two > plain/y
		ln -s ../plain/deep links/folder; ln -s loop links/loop; ln -s /etc/passwd links/absolute; ln -s ../../a links/outside
		git add .; git commit -qm Files; echo edited > plain/y; git rev-parse HEAD`)
	files, err := f.user.FS(t.Context(), commit)
	f.check(err)
	plain, err := fs.Sub(files, "plain")
	f.check(err)
	f.check(fstest.TestFS(plain, "deep/x", "y"))
	for name, want := range map[string]string{"plain/y": "two\n", "links/folder/x": "one\n"} {
		got, err := fs.ReadFile(files, name)
		f.check(err)
		f.equal(name, string(got), want)
	}
	for _, name := range []string{"links/loop", "links/absolute", "links/outside", "plain/y/z"} {
		if _, err := fs.ReadFile(files, name); !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}
