// Package corpus guards a user's live folder: tests get a clone of it, and the
// folder itself is only ever read, and shown afterwards not to have moved.
package corpus

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"bob/internal/base/text"
)

// Corpus is a live folder, and its private clone under Home.
type Corpus struct {
	Path string // absolute
	Home string // absolute; bob's own folder for this corpus
}

// State sums up a corpus as it was taken.
type State struct {
	Path   string `json:"path"`
	Head   string `json:"head,omitempty"` // the commit, if it is a repository that has one
	Files  int    `json:"files"`          // files and links, less those of git itself
	Digest string `json:"digest"`         // of all that [Corpus.Check] compares
}

// Clone is the folder in Home that holds the clone.
func (c Corpus) Clone() string { return filepath.Join(c.Home, "clone") }

func (c Corpus) record() string { return filepath.Join(c.Home, "state") }

var errChanging = errors.New("it changed while it was being copied; try again when nothing is writing to it")

// Sync records the corpus's present state in Home and makes the clone level with
// it, so no command may be using the clone. It is safe to kill at any point and
// call again, and copies only what has changed.
func (c Corpus) Sync(ctx context.Context) (State, error) {
	taken, err := c.take(ctx)
	if err != nil {
		return State{}, fmt.Errorf("corpus %s: %w", c.Path, err)
	}
	return taken.state(c.Path), nil
}

func (c Corpus) take(ctx context.Context) (snapshot, error) {
	if err := c.apart(); err != nil {
		return snapshot{}, err
	}
	if err := os.MkdirAll(c.Home, 0o700); err != nil {
		return snapshot{}, err
	}
	lock := flock.New(filepath.Join(c.Home, "lock"))
	defer lock.Close()
	if _, err := lock.TryLockContext(ctx, 50*time.Millisecond); err != nil {
		return snapshot{}, err
	}
	last, _ := load(c.record()) // without one, everything is copied
	// Git's own housekeeping is no reason to fail, but it can spoil a copy.
	for range 3 {
		now, err := c.copy(ctx, last)
		switch {
		case errors.Is(err, errHousekeeping):
			continue
		case err != nil:
			return snapshot{}, err
		case now.same(last) && maps.Equal(now.Git, last.Git):
			return now, nil
		}
		return now, now.save(c.record())
	}
	return snapshot{}, errChanging
}

var errHousekeeping = errors.New("git's own files changed")

// copy levels the clone, and looks again to see that it copied a single state.
func (c Corpus) copy(ctx context.Context, last snapshot) (snapshot, error) {
	before, err := scan(ctx, c.Path, withGit)
	if err != nil {
		return before, err
	}
	failure := level(ctx, c.Clone(), last.all(), before.all())
	after, err := scan(ctx, c.Path, withGit)
	switch {
	case err != nil:
		return before, err
	case !before.same(after):
		return before, fmt.Errorf("%w (%s)", errChanging, c.compare(ctx, before, after).summary())
	case !maps.Equal(before.Git, after.Git):
		return before, errHousekeeping
	case failure != nil:
		return before, failure
	}
	if want, ok := before.Heads["."]; ok {
		if got, err := repository(c.Clone()).head(ctx); err != nil || got != want {
			return before, errors.Join(fmt.Errorf("the copy of its .git does not lead to %s", want), err)
		}
	}
	return before, nil
}

// apart refuses a Home that would make writing to it a write to the corpus.
func (c Corpus) apart() error {
	if !filepath.IsAbs(c.Path) || !filepath.IsAbs(c.Home) {
		return errors.New("its path and that of its clone must be absolute")
	}
	if info, err := os.Stat(c.Path); errors.Is(err, fs.ErrNotExist) || err == nil && !info.IsDir() {
		return errors.New("there is no such folder")
	}
	if Contains(c.Path, c.Home) || Contains(c.Home, c.Path) {
		return fmt.Errorf("its clone would be kept in %s, and one lies inside the other; name a narrower folder, or move BOB_HOME", c.Home)
	}
	return nil
}

// Contains reports whether path, which need not exist, is or lies under dir.
func Contains(dir, path string) bool {
	outer, err := os.Stat(dir)
	for err == nil {
		if resolved, err := filepath.EvalSymlinks(path); err == nil {
			path = resolved
		}
		if info, err := os.Stat(path); err == nil && os.SameFile(outer, info) {
			return true
		}
		if path == "/" {
			break
		}
		path = filepath.Dir(path)
	}
	return false
}

// Check compares the corpus with the state last taken. Its error is a [*Moved]
// if they differ.
func (c Corpus) Check(ctx context.Context) error {
	last, err := load(c.record())
	if err != nil {
		return fmt.Errorf("corpus %s: no state to compare it with: %w", c.Path, err)
	}
	now, err := scan(ctx, c.Path, withoutGit)
	if err != nil {
		return fmt.Errorf("corpus %s: %w", c.Path, err)
	}
	if !last.same(now) {
		return c.compare(ctx, last, now)
	}
	return nil
}

// shown is a file's name as it is safe to print.
func shown(name string) string { return text.Line(text.EscapeControls(name), 120) }
