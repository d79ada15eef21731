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

// setupResult is what one run of setup produced. No command can reach the stored files, so no worker can
// tamper with them: each checkout gets a copy.
type setupResult struct {
	setupInputs
	// script is the setup command with its variables, and rev the commit or tree on which it ran.
	script, rev string
	// written lists what setup created or changed in the working copy.
	written []string
	// privateFiles and caches list the parts of the box's private folder that setup could write to.
	privateFiles, caches []string
	// origin is the checkout in which setup ran.
	origin *Checkout
	// store is the checkout that keeps the copies of those files. No command runs in it.
	store *Checkout
}

// setupCache keeps the results of setup in this process, so that most checkouts need not run it again.
type setupCache struct {
	mu      sync.RWMutex
	results []*setupResult // oldest first
}

const maxSetupResults = 4

// reuse copies into a checkout of rev the newest result whose inputs are the same in rev, and reports whether
// there was one.
func (s *setupCache) reuse(ctx context.Context, c *Checkout, script, rev string) (bool, error) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	for _, result := range slices.Backward(s.results) {
		if result.script != script {
			continue
		}
		changes, err := c.pool.Clone.Changes(ctx, result.rev, rev)
		if err != nil {
			return false, err
		}
		if !slices.ContainsFunc(changes, result.dependsOn) {
			if err := c.Discard(ctx, git.Status{New: result.outputs}); err != nil {
				return false, err
			}
			return true, result.copy(ctx, result.store, c)
		}
	}
	return false, nil
}

// copy copies the result's files from one checkout to another.
func (result *setupResult) copy(ctx context.Context, from, to *Checkout) error {
	return errors.Join(
		sandbox.Copy(ctx, from.Dir, to.Dir, result.written),
		os.MkdirAll(to.box.Private, 0o700),
		sandbox.Copy(ctx, from.box.Private, to.box.Private, slices.Concat(result.privateFiles, result.caches)),
	)
}

// add stores what setup has just produced in a checkout. A failure is ignored, since it only means that
// setup runs again.
func (s *setupCache) add(ctx context.Context, c *Checkout, result *setupResult) {
	result.origin = c
	result.store = c.pool.checkoutAt(filepath.Join(c.pool.checkoutsDir(), "setup-"+rand.Text()[:8]))
	result.privateFiles, result.caches = c.box.WritableParts()
	if err := result.copy(ctx, c, result.store); err != nil {
		_ = result.store.Close()
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	// The first result is never evicted. It is the base commit's, which serves every lane that leaves setup's
	// inputs alone.
	s.results = append(s.results, result)
	if len(s.results) > maxSetupResults {
		// If this fails, RemoveLeftovers deletes the files at the next start.
		_ = s.results[1].store.Close()
		s.results = slices.Delete(s.results, 1, 2)
	}
}

// beforeNewSeed prepares for the caches of c to become the seed. Results from c drop their own copy of those
// caches, since every box will now get them from the seed.
func (s *setupCache) beforeNewSeed(c *Checkout) {
	if _, err := os.Stat(c.pool.seedDir()); err == nil {
		// The results contain only what setup added to the old seed, so they are incomplete without it.
		s.clear()
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, result := range s.results {
		if result.origin != c {
			continue
		}
		for _, name := range result.caches {
			_ = sandbox.Remove(filepath.Join(result.store.box.Private, name))
		}
		result.caches = nil
	}
}

func (s *setupCache) clear() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, result := range s.results {
		_ = result.store.Close()
	}
	s.results = nil
}
