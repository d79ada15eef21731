// Package budget enforces the spending caps and records what each call costs. It reserves a call's worst case
// before the call, and settles the real cost in the same transaction that stores the reply. Start reading at
// [Budget.Meter].
package budget

import (
	"context"
	"sync"

	"bob/internal/record/journal"
	"bob/internal/record/state"
)

// Budget meters all the calls that one process makes for a run.
type Budget struct {
	log     journal.Log
	tracker *state.Tracker

	mu sync.Mutex
	// reserved holds, by account, what this process's calls in flight have reserved.
	reserved map[string]int64
	// settled is closed, and replaced, whenever one of those calls ends.
	settled chan struct{}
	// blocked holds, by account, the balances when another process's reservations last blocked a call.
	blocked map[string]balances
	// warned holds the caps for which the user was warned that they are nearly spent.
	warned map[journal.Charge]bool
}

// Open returns the budget of a run that this process has locked. It closes the calls that an earlier process
// on this node left open.
func Open(ctx context.Context, log journal.Log, tracker *state.Tracker) (*Budget, error) {
	err := CloseLostCalls(ctx, log, tracker, func(_ *state.Run, c state.Call) bool { return c.Node == log.Node })
	return &Budget{
		log:      log,
		tracker:  tracker,
		reserved: map[string]int64{},
		settled:  make(chan struct{}),
		blocked:  map[string]balances{},
		warned:   map[journal.Charge]bool{},
	}, err
}

// CloseLostCalls ends the open calls whose process is gone, and charges each its worst case.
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
		for _, res := range c.Reservations {
			charges = append(charges, journal.Charge{Account: spentAccount(res.Account), Amount: res.Amount})
		}
		if err := log.For(c.Sprint).Charge(ctx, charges, c.Lost()); err != nil {
			return err
		}
	}
	return err
}
