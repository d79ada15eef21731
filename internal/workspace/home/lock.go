package home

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

// ErrLocked says that another process has the lock or the lease.
var ErrLocked = errors.New("held by another process")

// lockWait is longer than [Home.IsLocked] keeps a lock, so that a mere check never makes [Home.Lock] fail.
const lockWait = time.Second

// RepoLock returns the name of the lock that allows one run at a time in a repository.
func RepoLock(root string) string { return fmt.Sprintf("repo-%x", sha256.Sum256([]byte(root))) }

// NodeLock returns the name of the lock that a node has while it serves.
func NodeLock(name string) string { return "node-" + name }

func (h *Home) lockPath(name string) string { return filepath.Join(h.Root, "locks", name) }

// Lock acquires all of the named locks on this machine, or none. It returns [ErrLocked] if another process has one.
// The kernel drops a lock when its process dies, so a locked name always means a live process.
func (h *Home) Lock(ctx context.Context, names ...string) (unlock func(), err error) {
	var acquired []*flock.Flock
	unlock = func() {
		for _, lock := range acquired {
			_ = lock.Close()
		}
	}
	for _, name := range names {
		lock := flock.New(h.lockPath(name))
		limited, cancel := context.WithTimeout(ctx, lockWait)
		_, err := lock.TryLockContext(limited, 10*time.Millisecond)
		cancel()
		if errors.Is(err, context.DeadlineExceeded) {
			err = ErrLocked
		}
		if err != nil {
			unlock()
			return nil, err
		}
		acquired = append(acquired, lock)
	}
	return unlock, nil
}

// IsLocked reports whether a process on this machine has a lock.
func (h *Home) IsLocked(name string) (bool, error) {
	lock := flock.New(h.lockPath(name))
	defer lock.Close()
	free, err := lock.TryRLock()
	if errors.Is(err, os.ErrNotExist) {
		return false, nil
	}
	return !free, err
}

// RemoveLockFile deletes the file of a lock whose name is never used again, so that such files do not pile up.
// A file that cannot be deleted does no harm.
func (h *Home) RemoveLockFile(name string) { _ = os.Remove(h.lockPath(name)) }
