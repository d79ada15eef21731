// Package budget makes the caps hold and the bill true. It reserves a call's
// worst case before the call, and settles it together with the reply.
package budget

import (
	"context"
	"crypto/rand"
	"sync"
	"time"

	"bob/internal/base/llm"
	"bob/internal/config/fleet"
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
	prompt := req.MaxPromptTokens() + m.overhead
	output := m.model.MaxOutput
	if req.Embed != nil {
		prompt = req.MaxPromptTokens()
		output = 0
	}
	worst := worstCase(began, int64(prompt), int64(output))
	began.Call = rand.Text()
	began.Role = req.Caller.Role
	began.Task = req.Caller.Task
	began.Worst = worst.cost
	log := m.budget.log.For(req.Caller.Sprint)
	began.Node = log.Node
	holds, err := m.reserve(ctx, log, began, worst)
	if err != nil {
		return llm.Reply{}, err
	}

	start := time.Now()
	reply, callErr := m.inner.Complete(ctx, req)
	used, usage, inDoubt := settlement(began, worst, reply, callErr)
	ended := journal.CallEnded{Call: began.Call, Cost: used.cost, InDoubt: inDoubt, Usage: usage, ServedBy: reply.ServedBy, Took: time.Since(start)}
	if callErr != nil && ctx.Err() != nil {
		ended.Failure = journal.Stopped
	} else if callErr != nil {
		ended.Failure = callErr.Error()
	}
	events := []journal.Event{ended}
	if callErr == nil && req.Embed == nil { // vectors are kept by the index
		// One transaction, so that no reply is ever paid for and then lost.
		events = append(events, journal.MessageAdded{InThread: journal.InThread{Thread: req.Caller.Thread}, Message: reply.Message, By: began.ModelRef, CutOff: reply.CutOff})
	}
	if err := m.budget.settle(ctx, log, holds, used, events); err != nil {
		return llm.Reply{}, err
	}
	return reply, callErr
}
