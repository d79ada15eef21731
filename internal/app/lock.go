package app

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

// The kernel drops a lock when its process dies, so a held lock is a live run.

func (a *App) lock(name string) *flock.Flock { return flock.New(filepath.Join(a.Home, "locks", name)) }

func repoLock(root string) string { return fmt.Sprintf("repo-%x", sha256.Sum256([]byte(root))) }

var errHeld = errors.New("held by another process")

// lockWait is longer than any command holds a lock just to look at it.
const lockWait = time.Second

// take takes the named locks, all or none.
func (a *App) take(ctx context.Context, names ...string) (release func(), err error) {
	var held []*flock.Flock
	release = func() {
		for _, l := range held {
			_ = l.Close() // closing the file is all that there is to it
		}
	}
	for _, name := range names {
		l := a.lock(name)
		limited, cancel := context.WithTimeout(ctx, lockWait)
		_, err := l.TryLockContext(limited, 10*time.Millisecond)
		cancel()
		if errors.Is(err, context.DeadlineExceeded) {
			err = errHeld
		}
		if err != nil {
			release()
			return nil, err
		}
		held = append(held, l)
	}
	return release, nil
}

// locked reports whether a process on this machine has a lock.
func (a *App) locked(name string) (bool, error) {
	l := a.lock(name)
	defer l.Close()
	free, err := l.TryRLock()
	if errors.Is(err, os.ErrNotExist) {
		return false, nil
	}
	return !free, err
}
