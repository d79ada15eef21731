package app

import (
	"cmp"
	"context"
	"net/url"
	"strings"

	"bob/internal/config/fleet"
	"bob/internal/model"
	"bob/internal/model/route"
	"bob/internal/record/journal"
	"bob/internal/record/state"
)

// routed opens the fleet's models, and a router over them.
func routed(ctx context.Context, f *fleet.Fleet, log journal.Log, tracker *state.Tracker) (*model.Set, *route.Router, error) {
	models, err := model.Open(ctx, f, log, tracker)
	if err != nil {
		return nil, nil, err
	}
	router, err := models.Router(ctx)
	return models, router, err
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
