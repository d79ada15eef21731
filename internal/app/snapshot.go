package app

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"

	"bob/internal/record/journal"
	"bob/internal/record/state"
)

// snapshotAfter is how many events a status folds before it leaves a snapshot for the next.
const snapshotAfter = 1000

func (a *App) snapshots(run string) string { return filepath.Join(a.Home, "cache", run) }

// loadCached is state.Load for showing a run, from a snapshot if there is one. Nothing is decided on it.
func (a *App) loadCached(ctx context.Context, log journal.Log) (*state.Run, error) {
	path := filepath.Join(a.snapshots(log.Run), build())
	r := state.Fold(log.Run, nil)
	if data, err := os.ReadFile(path); err == nil {
		// The journal may have been put back from a backup since.
		if kept, err := state.Restore(data); err == nil && log.HasEntry(ctx, kept.Seq, kept.Latest) {
			r = kept
		}
	}
	entries, err := log.Events(ctx, r.Seq)
	for _, e := range entries {
		r.Apply(e)
	}
	if len(entries) >= snapshotAfter {
		if data, err := r.Snapshot(); err == nil && os.RemoveAll(filepath.Dir(path)) == nil && os.MkdirAll(filepath.Dir(path), 0o700) == nil {
			_ = os.WriteFile(path, data, 0o600) // a part of one is not JSON, and is passed over
		}
	}
	return r, err
}

// build tells this program from any other.
func build() string {
	self, _ := os.Executable()
	info, err := os.Stat(self)
	if err != nil {
		return fmt.Sprint("process-", os.Getpid())
	}
	return fmt.Sprintf("%.8x", sha256.Sum256(fmt.Append(nil, self, info.Size(), info.ModTime().UnixNano())))
}
