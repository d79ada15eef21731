// Package budget makes the caps hold and the bill true. It reserves a call's
// worst case before the call, and settles it together with the reply.
package budget

import (
	"context"
	"sync"

	"bob/internal/record/journal"
	"bob/internal/record/state"
)

// Budget meters all the calls that one process makes for a run.
type Budget struct {
	log   journal.Log
	state *state.Tracker

	mu      sync.Mutex
	held    map[string]int64    // by account: what our calls in flight have reserved
	settled chan struct{}       // closed, and replaced, when one of them ends
	seen    map[string]sighting // by account, when another process was last in the way
	warned  map[journal.Charge]bool
}

// Open returns the budget of a run that this process has taken, and ends the
// calls that an earlier process in its place left open.
func Open(ctx context.Context, log journal.Log, tracker *state.Tracker) (*Budget, error) {
	err := CloseLostCalls(ctx, log, tracker, func(_ *state.Run, c state.Call) bool { return c.Node == log.Node })
	return &Budget{log: log, state: tracker, held: map[string]int64{}, settled: make(chan struct{}),
		seen: map[string]sighting{}, warned: map[journal.Charge]bool{}}, err
}

// CloseLostCalls ends the open calls whose process is gone, each at its worst case.
func CloseLostCalls(ctx context.Context, log journal.Log, tracker *state.Tracker, gone func(*state.Run, state.Call) bool) error {
	lost, err := state.Read(ctx, tracker, func(r *state.Run) (calls []state.Call) {
		for _, c := range r.OpenCalls {
			if gone(r, c) {
				calls = append(calls, c)
			}
		}
		return calls
	})
	for _, c := range lost {
		var charges []journal.Charge
		for _, h := range c.Reservations {
			charges = append(charges, journal.Charge{Account: spentOf(h.Account), Amount: h.Amount})
		}
		if err := log.For(c.Sprint).Charge(ctx, charges, c.Lost()); err != nil {
			return err
		}
	}
	return err
}
