package scaffold

import (
	"os"
	"path/filepath"
	"testing"
)

func TestNothingIsLost(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "new")
	path := filepath.Join(dir, "f")
	for _, step := range []struct {
		text  string
		force bool
		want  File
	}{
		{"one", false, File{Path: path, Written: true}},
		{"unwanted", false, File{Path: path}},
		{"two", true, File{Path: path, Written: true, Backup: path + ".bak"}},
		{"three", true, File{Path: path, Written: true, Backup: path + ".bak2"}},
	} {
		if got, err := save(path, []byte(step.text), 0o600, step.force); err != nil || got != step.want {
			t.Fatalf("%s: %+v, %v", step.text, got, err)
		}
	}
	if got := read(t, path+".bak") + read(t, path+".bak2") + read(t, path); got != "onetwothree" {
		t.Error(got)
	}
	if entries, _ := os.ReadDir(dir); len(entries) != 3 {
		t.Errorf("left %v", entries)
	}
}

func TestALinkIsNotWrittenThrough(t *testing.T) {
	dir := t.TempDir()
	link := filepath.Join(dir, "link")
	target := filepath.Join(dir, "target")
	put(t, target, "theirs")
	if err := os.Symlink(target, link); err != nil {
		t.Fatal(err)
	}
	for _, force := range []bool{false, true} {
		if f, err := save(link, []byte("ours"), 0o600, force); err != nil || f.Written != force || read(t, target) != "theirs" {
			t.Errorf("force %v: %+v, %v", force, f, err)
		}
	}
}

func TestAFolderIsNotReplaced(t *testing.T) {
	if f, err := save(t.TempDir(), nil, 0o600, true); err == nil || f.Written {
		t.Errorf("%+v, %v", f, err)
	}
}

func TestTheFleetIsPrivate(t *testing.T) {
	if info, err := os.Stat(writeFleet(t, having()).Path); err != nil || info.Mode() != 0o600 {
		t.Errorf("%v, %v", info, err)
	}
}
