package state

import (
	"cmp"
	"context"
	"sync"

	"bob/internal/record/journal"
)

// Tracker keeps a run's state up to date with its journal, whoever writes to it. It is safe for concurrent
// use.
type Tracker struct {
	log journal.Log

	mu  sync.Mutex
	run *Run
}

// Track returns a tracker of the log's run.
func Track(log journal.Log) *Tracker { return &Tracker{log: log, run: Fold(log.Run, nil)} }

// Read catches up with the journal, and returns the result of calling view on the state. The Run is valid
// only during that call.
func Read[T any](ctx context.Context, t *Tracker, view func(*Run) T) (T, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	entries, err := t.log.Events(ctx, t.run.Seq)
	if err != nil {
		var none T
		return none, err
	}
	for _, e := range entries {
		t.run.Apply(e)
	}
	return view(t.run), nil
}

// Load returns the present state of the log's run.
func Load(ctx context.Context, log journal.Log) (*Run, error) {
	entries, err := log.Events(ctx, 0)
	return Fold(log.Run, entries), err
}

// Update calls decide on the current state, and records the events that it returns. No other process can
// write in between.
func Update(ctx context.Context, t *Tracker, sprint string, decide func(*Run) ([]journal.Event, error)) error {
	return t.log.For(sprint).Transact(ctx, func() (events []journal.Event, err error) {
		refusal, err := Read(ctx, t, func(r *Run) (refusal error) {
			events, refusal = decide(r)
			return refusal
		})
		return events, cmp.Or(err, refusal)
	})
}
