// Package model groups the code that calls models. Start reading at [Open]. Every call passes through the
// same wrappers of llm.Model, in the order route, retry, concurrency limit, budget, provider.
package model

import (
	"context"

	"bob/internal/base/llm"
	"bob/internal/config/fleet"
	"bob/internal/model/budget"
	"bob/internal/model/provider"
	"bob/internal/model/route"
	"bob/internal/record/journal"
	"bob/internal/record/state"
)

// Set holds a fleet's models, ready to be called for one run or job. Each is behind its provider's limit on
// concurrent calls and behind the budget. Only this package imports provider, so no call can go unmetered.
type Set struct {
	// Chat holds every model by its name in the fleet.
	Chat map[string]llm.Model
	// Embedders holds the models of the embedder role by name.
	Embedders map[string]llm.EmbeddingModel

	fleet   *fleet.Fleet
	log     journal.Log
	tracker *state.Tracker
	budget  *budget.Budget
}

// Open returns the fleet's models. Each repeats a call that fails for a transient reason.
func Open(ctx context.Context, f *fleet.Fleet, log journal.Log, tracker *state.Tracker) (*Set, error) {
	s, err := OpenWithoutRetries(ctx, f, log, tracker)
	if err != nil {
		return nil, err
	}
	for name, m := range s.Chat {
		s.Chat[name] = route.Retry(m, f.Limits.Stall)
	}
	for name, m := range s.Embedders {
		s.Embedders[name] = route.RetryEmbedder(m, f.Limits.Stall)
	}
	return s, nil
}

// OpenWithoutRetries is [Open] for a diagnosis, which wants to see the first failure.
func OpenWithoutRetries(ctx context.Context, f *fleet.Fleet, log journal.Log, tracker *state.Tracker) (*Set, error) {
	spending, err := budget.Open(ctx, log, tracker)
	if err != nil {
		return nil, err
	}
	slots := map[string]route.Slots{}
	for name, p := range f.Providers {
		if p.Concurrency > 0 {
			slots[name] = make(route.Slots, p.Concurrency)
		}
	}
	s := &Set{
		Chat:      map[string]llm.Model{},
		Embedders: map[string]llm.EmbeddingModel{},
		fleet:     f,
		log:       log,
		tracker:   tracker,
		budget:    spending,
	}
	for name, m := range f.Models {
		bare, err := provider.New(m, f.Limits.Stall)
		if err != nil {
			return nil, err
		}
		s.Chat[name] = slots[m.Provider.Name].Limit(spending.Meter(m, provider.Overhead(m), bare))
	}
	for _, m := range f.Roles[llm.Embedder] {
		bare, err := provider.NewEmbedder(m, f.Limits.Stall)
		if err != nil {
			return nil, err
		}
		s.Embedders[m.Name] = slots[m.Provider.Name].LimitEmbedder(spending.MeterEmbedder(m, bare))
	}
	return s, nil
}

// Router returns a router that picks among the models by the roles of the fleet.
func (s *Set) Router(ctx context.Context) (*route.Router, error) {
	return state.Read(ctx, s.tracker, func(r *state.Run) *route.Router {
		return route.New(s.fleet, s.Chat, s.log, r.FrontierAudits)
	})
}

// Search puts the fleet's search service behind the same retries and budget as the models.
func (s *Set) Search(bare llm.SearchEngine) llm.SearchEngine {
	return route.RetrySearch(s.budget.MeterSearch(s.fleet.Search, bare), s.fleet.Limits.Stall)
}
