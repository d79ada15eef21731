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
	Mtime, Ctime int64 // in nanoseconds
	// From is the path at which the entry was found. It is empty for a file that bob generates.
	From string
	// Text is a link's target, or the content of a generated file.
	Text string
}

// tree maps paths in the corpus to their entries. The corpus itself is ".".
type tree map[string]entry

func (t tree) names() []string { return slices.Sorted(maps.Keys(t)) }

// snapshot describes a corpus at one moment. It is stored as gob, so its fields and those of entry and head
// must keep their names.
type snapshot struct {
	Files tree
	// Heads has the HEAD of each folder that is a repository.
	Heads map[string]head
	// Git lists what their .git folders contain in the clone. A change here does not count as a change to the
	// corpus.
	Git tree
}

func (s snapshot) same(other snapshot) bool {
	return maps.Equal(s.Files, other.Files) && maps.Equal(s.Heads, other.Heads)
}

// all returns everything that the clone contains.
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

// save replaces the stored snapshot atomically. It uses gob, not JSON, because a file's name need not be
// UTF-8.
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

func loadSnapshot(path string) (snapshot, error) {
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
