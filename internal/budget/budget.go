// Package budget makes the caps hold and the bill true. It reserves a call's
// worst case before the call, and settles it together with the reply.
package budget

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"sync"
	"time"

	"bob/internal/fleet"
	"bob/internal/journal"
	"bob/internal/llm"
	"bob/internal/state"
)

// Budget meters all the calls that one process makes for a run.
type Budget struct {
	log   journal.Log
	state *state.Tracker

	mu      sync.Mutex
	held    map[string]int64 // by account: what our calls in flight have reserved
	settled chan struct{}    // closed, and replaced, when one of them ends
	warned  map[journal.Charge]bool
}

// Open returns the budget of a run that this process has taken, and ends the
// calls that an earlier process left open.
func Open(ctx context.Context, log journal.Log, tracker *state.Tracker) (*Budget, error) {
	lost, err := state.Read(ctx, tracker, func(r *state.Run) (calls []state.Call) {
		for _, c := range r.Open {
			calls = append(calls, c)
		}
		return calls
	})
	if err != nil {
		return nil, err
	}
	for _, c := range lost {
		if err := log.For(c.Sprint).Append(ctx, c.Lost()); err != nil {
			return nil, err
		}
	}
	return &Budget{log: log, state: tracker, held: map[string]int64{}, settled: make(chan struct{}), warned: map[journal.Charge]bool{}}, nil
}

// Meter wraps a model. overhead is the most prompt tokens that its provider
// adds to a request.
func (b *Budget) Meter(model *fleet.Model, overhead int, inner llm.Model) llm.Model {
	return &meter{budget: b, model: model, overhead: overhead, inner: inner}
}

type meter struct {
	budget   *Budget
	model    *fleet.Model
	overhead int
	inner    llm.Model
}

func (m *meter) Complete(ctx context.Context, req llm.Request) (llm.Reply, error) {
	began := terms(m.model)
	worst := worstCase(began, int64(req.Size()+m.overhead), int64(m.model.MaxOutput))
	began.Call, began.Role, began.Task, began.Worst = rand.Text(), req.Caller.Role, req.Caller.Task, worst.cost
	log := m.budget.log.For(req.Caller.Sprint)
	holds, err := m.reserve(ctx, log, began, worst)
	if err != nil {
		return llm.Reply{}, err
	}

	start := time.Now()
	reply, callErr := m.inner.Complete(ctx, req)
	used, usage, inDoubt := settlement(began, worst, reply, callErr)
	ended := journal.CallEnded{Call: began.Call, Cost: used.cost, InDoubt: inDoubt, Usage: usage, ServedBy: reply.ServedBy, Took: time.Since(start)}
	events := []journal.Event{ended}
	if callErr != nil {
		ended.Failure = callErr.Error()
		events[0] = ended
	} else {
		// One transaction, so that no reply is ever paid for and then lost.
		events = append(events, journal.Said{InThread: journal.InThread{Thread: req.Caller.Thread}, Message: reply.Message, By: began.Who, CutOff: reply.CutOff})
	}
	if err := m.budget.settle(ctx, log, holds, used, events); err != nil {
		return llm.Reply{}, err
	}
	return reply, callErr
}

// reserve records the call with its holds. Where only our other calls in flight
// are in the way, it waits for them: most settle far below their worst case.
func (m *meter) reserve(ctx context.Context, log journal.Log, began journal.CallBegan, worst amount) ([]hold, error) {
	b := m.budget
	for ctx.Err() == nil {
		caps, err := state.Read(ctx, b.state, (*state.Run).Caps)
		if err != nil {
			return nil, err
		}
		holds := holdsFor(m.model, log, caps, worst, time.Now())
		began.Holds = nil
		for _, h := range holds {
			began.Holds = append(began.Holds, h.Charge)
		}

		b.mu.Lock()
		err = log.Charge(ctx, began.Holds, began)
		over, refused := errors.AsType[*journal.OverCap](err)
		if !refused {
			if err == nil {
				for _, h := range holds {
					b.held[h.Account] += h.Amount
				}
			}
			b.mu.Unlock()
			return holds, err
		}
		spent, settled := over.Balance-b.held[over.Account], b.settled
		b.mu.Unlock()

		if spent+over.Amount > over.Cap {
			return nil, refusal(holds, over.Account, spent)
		}
		select {
		case <-settled:
		case <-ctx.Done():
		}
	}
	return nil, ctx.Err()
}

const warnAtPercent = 80

func (b *Budget) settle(ctx context.Context, log journal.Log, holds []hold, used amount, events []journal.Event) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	var corrections []journal.Charge
	for _, h := range holds {
		corrections = append(corrections, journal.Charge{Account: h.Account, Amount: h.of(used) - h.Amount})
		b.held[h.Account] -= h.Amount
	}
	close(b.settled)
	b.settled = make(chan struct{})
	if err := log.Charge(ctx, corrections, events...); err != nil {
		return err
	}

	for _, h := range holds {
		limit := journal.Charge{Account: h.Account, Cap: h.Cap}
		if h.Cap == 0 || b.warned[limit] {
			continue
		}
		balance, err := log.Balance(ctx, h.Account)
		if err != nil {
			return err
		}
		if spent := balance - b.held[h.Account]; spent*100 >= h.Cap*warnAtPercent {
			b.warned[limit] = true
			text := fmt.Sprintf("%s is %d%% spent: %s of %s", h.title, spent*100/h.Cap, h.format(spent), h.format(h.Cap))
			if err := log.Append(ctx, journal.Warned{Text: text}); err != nil {
				return err
			}
		}
	}
	return nil
}
