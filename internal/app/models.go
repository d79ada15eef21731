package app

import (
	"cmp"
	"context"
	"net/url"
	"strings"

	"bob/internal/base/llm"
	"bob/internal/config/fleet"
	"bob/internal/evidence/fetch"
	"bob/internal/model/budget"
	"bob/internal/model/provider"
	"bob/internal/model/route"
	"bob/internal/record/journal"
	"bob/internal/record/state"
)

// metered returns the fleet's models, each behind its provider's limit and the
// budget. No call to a model is made any other way.
func metered(ctx context.Context, f *fleet.Fleet, log journal.Log, tracker *state.Tracker) (map[string]llm.Model, error) {
	money, err := budget.Open(ctx, log, tracker)
	if err != nil {
		return nil, err
	}
	slots := map[string]route.Slots{}
	for name, p := range f.Providers {
		if p.Concurrency > 0 {
			slots[name] = make(route.Slots, p.Concurrency)
		}
	}
	models := map[string]llm.Model{}
	for name, m := range f.Models {
		bare, err := provider.New(m, f.Limits.Stall)
		if err != nil {
			return nil, err
		}
		models[name] = slots[m.Provider.Name].Limit(money.Meter(m, provider.Overhead(m), bare))
	}
	if f.Search != nil {
		m, bare := fetch.AsModel(f.Search)
		models[searchEngine] = money.Meter(m, 0, bare)
	}
	return models, nil
}

// searchEngine is a name that no model of a fleet can have.
const searchEngine = ""

// retried adds retries.
func retried(ctx context.Context, f *fleet.Fleet, log journal.Log, tracker *state.Tracker) (map[string]llm.Model, error) {
	models, err := metered(ctx, f, log, tracker)
	for name, m := range models {
		models[name] = route.Retry(m, f.Limits.Stall)
	}
	return models, err
}

// routed adds the choice of a model for each role.
func routed(ctx context.Context, f *fleet.Fleet, log journal.Log, tracker *state.Tracker) (*route.Router, error) {
	models, err := retried(ctx, f, log, tracker)
	if err != nil {
		return nil, err
	}
	return state.Read(ctx, tracker, func(r *state.Run) *route.Router { return route.New(f, models, log, r.FrontierAudits) })
}

func (a *App) conceal(f *fleet.Fleet) {
	var keys []string
	for _, p := range f.Providers {
		keys = append(keys, string(p.Key))
	}
	if f.Search != nil {
		keys = append(keys, string(f.Search.Key))
	}
	for _, t := range f.Notify {
		address, _, _ := strings.Cut(string(t.URL), "?") // a query's & is stored escaped
		keys = append(keys, address, string(t.Token))
	}
	if u, err := url.Parse(a.Database); err == nil {
		password, _ := u.User.Password()
		keys = append(keys, password)
	}
	a.journal.Redact(keys...)
}

func capsOf(f *fleet.Fleet) journal.Caps {
	return journal.Caps{Run: journal.USD(f.Budget.RunUSD), Sprint: journal.USD(f.Budget.SprintUSD), Day: journal.USD(f.Budget.DayUSD)}
}

// capRun puts a cap that a person gave, if any, in place of the fleet file's for a run.
func capRun(f *fleet.Fleet, limit journal.Money) {
	f.Budget.RunUSD = cmp.Or(limit.USD(), f.Budget.RunUSD)
}
