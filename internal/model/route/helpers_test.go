package route_test

import (
	"context"
	"path/filepath"
	"strings"
	"testing"

	"bob/internal/base/llm"
	"bob/internal/config/fleet"
	"bob/internal/model/budget"
	"bob/internal/model/route"
	"bob/internal/record/journal"
	"bob/internal/record/state"
)

// overhead is the prompt tokens that every fake provider may add.
const overhead = 50

// providerFunc is a fake provider for all the models of a fleet.
type providerFunc func(context.Context, *fleet.Model, llm.Request) (llm.Reply, error)

type boundModel struct {
	model *fleet.Model
	providerFunc
}

func (b boundModel) Complete(ctx context.Context, req llm.Request) (llm.Reply, error) {
	return b.providerFunc(ctx, b.model, req)
}

// newRouter wraps the models as package model does: retries, then slots, then the budget.
func newRouter(t *testing.T, log journal.Log, f *fleet.Fleet, caps journal.Caps, provider providerFunc) *route.Router {
	t.Helper()
	check(t, log.Append(t.Context(), journal.ProcessStarted{Caps: caps}))
	tracker := state.Track(log)
	money, err := budget.Open(t.Context(), log, tracker)
	check(t, err)
	slots := map[string]route.Slots{}
	for name, p := range f.Providers {
		if p.Concurrency > 0 {
			slots[name] = make(route.Slots, p.Concurrency)
		}
	}
	models := map[string]llm.Model{}
	for name, m := range f.Models {
		models[name] = route.Retry(slots[m.Provider.Name].Limit(money.Meter(m, overhead, boundModel{m, provider})), f.Limits.Stall)
	}
	router, err := state.Read(t.Context(), tracker, func(r *state.Run) *route.Router {
		return route.New(f, models, log, r.FrontierAudits)
	})
	check(t, err)
	return router
}

func openJournal(t *testing.T, dir string) *journal.Journal {
	t.Helper()
	j, err := journal.Open(t.Context(), filepath.Join(dir, "journal.db"))
	check(t, err)
	t.Cleanup(func() { j.Close() })
	return j
}

func prompt(bytes int) []llm.Message {
	return []llm.Message{{From: llm.User, Text: strings.Repeat("x", bytes)}}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
