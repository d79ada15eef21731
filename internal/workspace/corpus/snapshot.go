package corpus

import (
	"bytes"
	"crypto/sha256"
	"encoding/gob"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
)

// entry is a file, a folder or a link.
type entry struct {
	Mode         fs.FileMode
	Size         int64
	Mtime, Ctime int64  // nanoseconds
	From         string // where it was found; empty for a file of our own making
	Text         string // a link's target, or what such a file holds
}

// tree holds entries by their paths in the corpus, which itself is ".".
type tree map[string]entry

func (t tree) names() []string { return slices.Sorted(maps.Keys(t)) }

// snapshot is a corpus at one moment.
type snapshot struct {
	Files tree
	Heads map[string]head // of each folder that is a repository
	Git   tree            // what their .git folders hold in the clone; its changes are no movement
}

func (s snapshot) same(other snapshot) bool {
	return maps.Equal(s.Files, other.Files) && maps.Equal(s.Heads, other.Heads)
}

// all is what the clone holds.
func (s snapshot) all() tree {
	all := tree{}
	maps.Copy(all, s.Files)
	maps.Copy(all, s.Git)
	return all
}

func (s snapshot) state(path string) State {
	state := State{Path: path, Head: s.Heads["."].Commit}
	sum := sha256.New()
	for _, name := range s.Files.names() {
		e := s.Files[name]
		h := s.Heads[name]
		fmt.Fprintf(sum, "%q %d %d %d %d %q %q %q\n", name, e.Mode, e.Size, e.Mtime, e.Ctime, e.Text, h.Branch, h.Commit)
		if !e.Mode.IsDir() {
			state.Files++
		}
	}
	state.Digest = fmt.Sprintf("%x", sum.Sum(nil))
	return state
}

// save replaces the record in one step. It is gob because a file's name need not be UTF-8.
func (s snapshot) save(path string) error {
	f, err := os.Create(path + ".new")
	if err != nil {
		return err
	}
	if err := errors.Join(gob.NewEncoder(f).Encode(s), f.Sync(), f.Close()); err != nil {
		return err
	}
	return os.Rename(f.Name(), path)
}

func load(path string) (snapshot, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return snapshot{}, err
	}
	var s snapshot
	if err := gob.NewDecoder(bytes.NewReader(data)).Decode(&s); err != nil {
		return snapshot{}, fmt.Errorf("read %s: %w", path, err)
	}
	return s, nil
}
