package workspace

import (
	"context"
	"crypto/rand"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"bob/internal/workspace/git"
	"bob/internal/workspace/sandbox"
)

// install is what one run of setup left. No command can reach its files: each checkout gets a copy.
type install struct {
	inputs
	script, rev string
	made        []string  // in the checkout
	own, caches []string  // in the box's private folder
	from        *Checkout // where it ran
	store       *Checkout // where its files are kept
}

// installs are the results of setup that this process has seen.
type installs struct {
	mu   sync.RWMutex
	kept []*install // the oldest first
}

const mostInstalls = 4

// reuse gives a checkout of rev the latest install that its own setup would repeat.
func (s *installs) reuse(ctx context.Context, c *Checkout, script, rev string) (bool, error) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	for _, in := range slices.Backward(s.kept) {
		if in.script != script {
			continue
		}
		changes, err := c.yard.Clone.Changes(ctx, in.rev, rev)
		if err != nil {
			return false, err
		}
		if !slices.ContainsFunc(changes, in.dependsOn) {
			if err := c.Discard(ctx, git.Status{New: in.outputs}); err != nil {
				return false, err
			}
			return true, in.copy(ctx, in.store, c)
		}
	}
	return false, nil
}

func (in *install) copy(ctx context.Context, from, to *Checkout) error {
	return errors.Join(sandbox.Copy(ctx, from.Dir, to.Dir, in.made), os.MkdirAll(to.box.Private, 0o700),
		sandbox.Copy(ctx, from.box.Private, to.box.Private, slices.Concat(in.own, in.caches)))
}

// keep stores what setup has just made in a checkout. If it cannot, setup only runs again.
func (s *installs) keep(ctx context.Context, c *Checkout, in *install) {
	in.from = c
	in.store = c.yard.at(filepath.Join(c.yard.copies(), "setup-"+rand.Text()[:8]))
	in.own, in.caches = c.box.WritableParts()
	if in.copy(ctx, c, in.store) != nil {
		_ = in.store.Close()
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	// The first is the base's, which serves every lane that leaves setup's inputs alone.
	s.kept = append(s.kept, in)
	if len(s.kept) > mostInstalls {
		_ = s.kept[1].store.Close() // the next start sweeps up what is left
		s.kept = slices.Delete(s.kept, 1, 2)
	}
}

// seeding is told that a checkout's caches are about to lie under all others.
func (s *installs) seeding(c *Checkout) {
	if _, err := os.Stat(c.yard.seed()); err == nil {
		s.forget() // they lack what the old seed holds
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, in := range s.kept {
		if in.from != c {
			continue
		}
		for _, name := range in.caches {
			_ = sandbox.Remove(filepath.Join(in.store.box.Private, name))
		}
		in.caches = nil
	}
}

func (s *installs) forget() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, in := range s.kept {
		_ = in.store.Close()
	}
	s.kept = nil
}
