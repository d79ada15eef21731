package query

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"

	"bob/internal/record/journal"
	"bob/internal/record/state"
)

// snapshotAfter is the number of events that a status must fold before it saves a snapshot for the next one.
const snapshotAfter = 1000

// loadCached is [state.Load], but starts from the snapshot in dir if there is one.
// Its result is only for display: no decision may rest on a cache.
func loadCached(ctx context.Context, dir string, log journal.Log) (*state.Run, error) {
	path := filepath.Join(dir, buildID())
	r := state.Fold(log.Run, nil)
	if data, err := os.ReadFile(path); err == nil {
		// The snapshot must end in an event that the journal has, since the journal may have been restored from a backup.
		if saved, err := state.Restore(data); err == nil && log.HasEntry(ctx, saved.Seq, saved.Latest) {
			r = saved
		}
	}
	entries, err := log.Events(ctx, r.Seq)
	for _, entry := range entries {
		r.Apply(entry)
	}
	if len(entries) >= snapshotAfter {
		// Without a snapshot, the next status is only slower.
		_ = saveSnapshot(path, r)
	}
	return r, err
}

// saveSnapshot replaces all of a run's snapshots with one. The write need not be atomic, because a partial file is not
// valid JSON and is ignored.
func saveSnapshot(path string, r *state.Run) error {
	data, err := r.Snapshot()
	if err != nil {
		return err
	}
	if err := os.RemoveAll(filepath.Dir(path)); err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return os.WriteFile(path, data, 0o600)
}

// buildID returns a name that is unique to this executable, since another build may fold events differently.
func buildID() string {
	self, _ := os.Executable()
	info, err := os.Stat(self)
	if err != nil {
		return fmt.Sprint("process-", os.Getpid())
	}
	return fmt.Sprintf("%.8x", sha256.Sum256(fmt.Append(nil, self, info.Size(), info.ModTime().UnixNano())))
}
