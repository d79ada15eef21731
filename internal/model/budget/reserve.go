package budget

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"bob/internal/record/journal"
	"bob/internal/record/state"
)

const (
	// pollInterval is how often another process's reservations are checked, since that process cannot wake this one.
	pollInterval = time.Second
	// abandonedAfter is longer than a slow call. If another process's reservations
	// do not change for this long, that process was probably killed.
	abandonedAfter = 5 * time.Minute

	warnAtPercent = 80
)

// balances is the state of an account, and the time since which it has not changed.
type balances struct {
	spent int64
	// foreign is what other processes have reserved.
	foreign int64
	since   time.Time
}

// reserve records the start of a call together with its reservations. If only calls in flight are in the way,
// it waits for them, because most settle far below their worst case.
//
// The caller keeps its provider's slot while it waits. That cannot deadlock, because a call that has a
// reservation already has its slot. If calls reserved before they queued for a slot, a crash would charge
// calls that were never sent.
func (m *meter) reserve(ctx context.Context, log journal.Log, started journal.CallStarted, worst amount) ([]reservation, error) {
	for ctx.Err() == nil {
		// The sprints that a split adds share the original sprint's cap, or splitting would raise it.
		reservations, err := state.Read(ctx, m.budget.tracker, func(r *state.Run) []reservation {
			return reservationsFor(m.model, log.For(r.Root(log.Sprint)), r.Caps(), worst, r.Now())
		})
		if err != nil {
			return nil, err
		}
		wait, err := m.budget.tryReserve(ctx, log, started, reservations)
		if wait == nil {
			return reservations, err
		}
		select {
		case <-wait.ours:
		case <-wait.theirs:
		case <-ctx.Done():
		}
	}
	return nil, ctx.Err()
}

// retrySignal holds the channels that fire when a blocked reservation may succeed.
type retrySignal struct {
	// ours fires when a call of this process settles.
	ours <-chan struct{}
	// theirs fires when it is time to poll. It is nil if no other process is in the way.
	theirs <-chan time.Time
}

// tryReserve makes the reservations, or returns a refusal, or returns a signal for when to try again.
func (b *Budget) tryReserve(
	ctx context.Context, log journal.Log, started journal.CallStarted, reservations []reservation,
) (*retrySignal, error) {
	for _, res := range reservations {
		started.Reservations = append(started.Reservations, res.Charge)
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	err := log.Charge(ctx, started.Reservations, started)
	if err == nil {
		for _, res := range reservations {
			b.reserved[res.Account] += res.Amount
		}
	}
	over, refused := errors.AsType[*journal.OverCapError](err)
	if !refused {
		return nil, err
	}

	res := reservations[slices.IndexFunc(reservations, func(res reservation) bool { return res.Account == over.Account })]
	spent, err := log.Balance(ctx, spentAccount(res.Account))
	if err != nil {
		return nil, err
	}
	if spent+res.Amount > res.Cap {
		return nil, res.refusal(spent, 0)
	}
	foreign := over.Balance - spent - b.reserved[res.Account]
	if foreign == 0 {
		return &retrySignal{ours: b.settled}, nil
	}
	last := b.blocked[res.Account]
	if last.spent != spent || last.foreign != foreign {
		b.blocked[res.Account] = balances{spent, foreign, time.Now()}
	}
	if spent+foreign+res.Amount > res.Cap && time.Since(b.blocked[res.Account].since) >= abandonedAfter {
		return nil, res.refusal(spent, foreign)
	}
	return &retrySignal{ours: b.settled, theirs: time.After(pollInterval)}, nil
}

// settle replaces a call's reservations with what it used, and records its events in the same transaction.
func (b *Budget) settle(ctx context.Context, log journal.Log, reservations []reservation, used amount, events []journal.Event) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	var charges []journal.Charge
	for _, res := range reservations {
		charges = append(charges,
			journal.Charge{Account: res.Account, Amount: res.amountIn(used) - res.Amount},
			journal.Charge{Account: spentAccount(res.Account), Amount: res.amountIn(used)})
		b.reserved[res.Account] -= res.Amount
	}
	close(b.settled)
	b.settled = make(chan struct{})
	events = append(events, b.nearCapWarnings(ctx, log, reservations, used)...)
	return log.Charge(ctx, charges, events...)
}

// nearCapWarnings returns a warning for each cap that is nearly spent once used is added, unless one was given before.
// The caller must have locked b.mu.
func (b *Budget) nearCapWarnings(
	ctx context.Context, log journal.Log, reservations []reservation, used amount,
) (events []journal.Event) {
	for _, res := range reservations {
		limit := journal.Charge{Account: res.Account, Cap: res.Cap}
		if res.Cap == 0 || b.warned[limit] {
			continue
		}
		// If the read fails, only the warning is lost. Returning the error would lose the reply.
		spent, err := log.Balance(ctx, spentAccount(res.Account))
		spent += res.amountIn(used)
		if err == nil && spent*100 >= res.Cap*warnAtPercent {
			b.warned[limit] = true
			text := fmt.Sprintf("%s is %d%% spent: %s of %s", res.title, spent*100/res.Cap, res.format(spent), res.format(res.Cap))
			near := journal.NearCap{Account: res.Account, Cap: res.Cap}
			if !res.countsTokens() {
				near.Flag = res.name.Flag()
			}
			events = append(events, journal.Warned{Text: text, Near: near})
		}
	}
	return events
}
