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
	// Another process cannot wake us, so its reservations are polled. If they
	// stay the same for longer than a slow call, it was probably killed.
	pollEvery     = time.Second
	abandonedPast = 5 * time.Minute

	warnAtPercent = 80
)

// sighting is how an account has stood since a time.
type sighting struct {
	spent   int64
	foreign int64 // reserved by other processes
	since   time.Time
}

// reserve records the call with its holds. Where only calls in flight are in
// the way, it waits for them: most settle far below their worst case.
//
// The caller keeps its provider's slot meanwhile. That cannot deadlock, as a
// call that has a reservation has its slot already. In the other order, a crash
// would leave calls in doubt that had only been queueing.
func (m *meter) reserve(ctx context.Context, log journal.Log, began journal.CallStarted, worst amount) ([]hold, error) {
	for ctx.Err() == nil {
		// The parts of a sprint share its cap, or a split would raise it.
		holds, err := state.Read(ctx, m.budget.state, func(r *state.Run) []hold {
			return holdsFor(m.model, log.For(r.Root(log.Sprint)), r.Caps(), worst, r.Now())
		})
		if err != nil {
			return nil, err
		}
		wait, err := m.budget.try(ctx, log, began, holds)
		if wait == nil {
			return holds, err
		}
		select {
		case <-wait.ours:
		case <-wait.theirs:
		case <-ctx.Done():
		}
	}
	return nil, ctx.Err()
}

// chance signals that there may be room now.
type chance struct {
	ours   <-chan struct{}
	theirs <-chan time.Time // nil when no other process is in the way
}

// try takes the holds, or refuses them, or says when to try again.
func (b *Budget) try(ctx context.Context, log journal.Log, began journal.CallStarted, holds []hold) (*chance, error) {
	for _, h := range holds {
		began.Reservations = append(began.Reservations, h.Charge)
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	err := log.Charge(ctx, began.Reservations, began)
	if err == nil {
		for _, h := range holds {
			b.held[h.Account] += h.Amount
		}
	}
	over, refused := errors.AsType[*journal.OverCapError](err)
	if !refused {
		return nil, err
	}

	h := holds[slices.IndexFunc(holds, func(h hold) bool { return h.Account == over.Account })]
	spent, err := log.Balance(ctx, spentOf(h.Account))
	if err != nil {
		return nil, err
	}
	if spent+h.Amount > h.Cap {
		return nil, h.refusal(spent, 0)
	}
	foreign := over.Balance - spent - b.held[h.Account]
	if foreign == 0 {
		return &chance{ours: b.settled}, nil
	}
	if last := b.seen[h.Account]; last.spent != spent || last.foreign != foreign {
		b.seen[h.Account] = sighting{spent, foreign, time.Now()}
	}
	if spent+foreign+h.Amount > h.Cap && time.Since(b.seen[h.Account].since) >= abandonedPast {
		return nil, h.refusal(spent, foreign)
	}
	return &chance{ours: b.settled, theirs: time.After(pollEvery)}, nil
}

// settle swaps a call's holds for what it used, and records its events.
func (b *Budget) settle(ctx context.Context, log journal.Log, holds []hold, used amount, events []journal.Event) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	var charges []journal.Charge
	for _, h := range holds {
		charges = append(charges,
			journal.Charge{Account: h.Account, Amount: h.of(used) - h.Amount},
			journal.Charge{Account: spentOf(h.Account), Amount: h.of(used)})
		b.held[h.Account] -= h.Amount
	}
	close(b.settled)
	b.settled = make(chan struct{})

	for _, h := range holds {
		limit := journal.Charge{Account: h.Account, Cap: h.Cap}
		if h.Cap == 0 || b.warned[limit] {
			continue
		}
		// A failed read costs only the warning, where an error would lose the reply.
		spent, err := log.Balance(ctx, spentOf(h.Account))
		spent += h.of(used)
		if err == nil && spent*100 >= h.Cap*warnAtPercent {
			b.warned[limit] = true
			text := fmt.Sprintf("%s is %d%% spent: %s of %s", h.title, spent*100/h.Cap, h.format(spent), h.format(h.Cap))
			near := journal.NearCap{Account: h.Account, Cap: h.Cap}
			if !h.tokens() {
				near.Flag = h.name.Flag()
			}
			events = append(events, journal.Warned{Text: text, Near: near})
		}
	}
	return log.Charge(ctx, charges, events...)
}
