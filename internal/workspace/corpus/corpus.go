// Package corpus protects a corpus, which is a live folder of the user's that tests need to read. Tests get a
// clone of it. The folder itself is only ever read, and is checked afterwards to show that it has not
// changed.
//
// Start reading at [Corpus.Sync], which makes the clone, and [Corpus.Check].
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
	// Path is the absolute path of the live folder.
	Path string
	// Home is the absolute path of bob's own folder for this corpus.
	Home string
}

// State summarises a corpus as it was at a [Corpus.Sync].
type State struct {
	Path string `json:"path"`
	// Head is the commit that is checked out, if the corpus is a repository that has one.
	Head string `json:"head,omitempty"`
	// Files counts the files and links, without git's own.
	Files int `json:"files"`
	// Digest is a hash of all that [Corpus.Check] compares.
	Digest string `json:"digest"`
}

// Clone returns the folder in Home that contains the clone.
func (c Corpus) Clone() string { return filepath.Join(c.Home, "clone") }

func (c Corpus) snapshotFile() string { return filepath.Join(c.Home, "state") }

var errChanging = errors.New("it changed while it was being copied; try again when nothing is writing to it")

// Sync records the corpus's present state in Home, and updates the clone to match. No command may be using
// the clone meanwhile. Sync copies only what has changed, and it is safe to kill at any point and call again.
func (c Corpus) Sync(ctx context.Context) (State, error) {
	synced, err := c.sync(ctx)
	if err != nil {
		return State{}, fmt.Errorf("corpus %s: %w", c.Path, err)
	}
	return synced.state(c.Path), nil
}

func (c Corpus) sync(ctx context.Context) (snapshot, error) {
	if err := c.checkPaths(); err != nil {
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
	// If there is no readable snapshot, everything is copied.
	last, _ := loadSnapshot(c.snapshotFile())
	// Git's housekeeping, such as gc, does not change the corpus, but it can spoil a copy. So the copy is
	// tried again.
	for range 3 {
		now, err := c.copyOnce(ctx, last)
		switch {
		case errors.Is(err, errHousekeeping):
			continue
		case err != nil:
			return snapshot{}, err
		case now.same(last) && maps.Equal(now.Git, last.Git):
			return now, nil
		}
		return now, now.save(c.snapshotFile())
	}
	return snapshot{}, errChanging
}

var errHousekeeping = errors.New("git's own files changed")

// copyOnce updates the clone, and then scans the corpus again to confirm that it did not change during the copy.
func (c Corpus) copyOnce(ctx context.Context, last snapshot) (snapshot, error) {
	before, err := scan(ctx, c.Path, withGit)
	if err != nil {
		return before, err
	}
	failure := mirror(ctx, c.Clone(), last.all(), before.all())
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

// checkPaths checks that the corpus is a folder, and that it does not overlap Home, since bob's own writes would
// then change it.
func (c Corpus) checkPaths() error {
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

// Check compares the corpus with its state at the last Sync. It returns a [*ChangedError] if they differ.
func (c Corpus) Check(ctx context.Context) error {
	last, err := loadSnapshot(c.snapshotFile())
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

// displayName returns a file's name in a form that is safe to print.
func displayName(name string) string { return text.Line(text.EscapeControls(name), 120) }
