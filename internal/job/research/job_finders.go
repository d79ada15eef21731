package research

import (
	"context"
	"errors"
	"slices"

	"bob/internal/base/llm"
	"bob/internal/evidence/fetch"
	"bob/internal/evidence/memory"
	"bob/internal/job"
	"bob/internal/record/journal"
	"bob/internal/run/recall"
)

// newFinders returns the searches that a request allows: of the web, and of the memory.
func newFinders(ctx context.Context, env *job.Env, lazy *recall.Store, request journal.ResearchStarted) (finders []Finder, err error) {
	if request.Web && env.Fleet.Search != nil {
		finders = append(finders, webFinder(env))
	}
	if len(request.Corpora) == 0 {
		return finders, nil
	}
	store, err := lazy.Open(ctx, true)
	if err != nil {
		return nil, err
	}
	corpora, err := store.FindCorpora(ctx, request.Corpora)
	if err != nil {
		return nil, err
	}
	finder, err := memoryFinder(ctx, env, store, corpora)
	return append(finders, finder), err
}

// webFinder returns a search of the web. Each query has a thread of its own, so it is paid for only once.
func webFinder(env *job.Env) Finder {
	engine := env.Models.Search(fetch.NewEngine(env.Fleet.Search))
	return func(ctx context.Context, query string, _ int) (Hits, error) {
		urls, err := engine.Search(ctx, llm.Caller{Run: env.ID, Role: llm.Search, Thread: "web/" + query}, query)
		return Hits{Origins: urls}, err
	}
}

// memoryFinder brings the index of some corpora up to date, and returns a search of them.
func memoryFinder(ctx context.Context, env *job.Env, store *memory.Store, corpora []memory.Corpus) (Finder, error) {
	embedder := recall.Embedder(env.Fleet, env.Models, env.ID)
	refreshWarnings, err := store.Refresh(ctx, corpora, embedder)
	return func(ctx context.Context, query string, limit int) (Hits, error) {
		// The store returns passages, and several may come from one file.
		found, err := store.Search(ctx, memory.Query{Text: query, Corpora: corpora, Limit: 3 * limit}, embedder)
		hits := Hits{Warnings: slices.Concat(refreshWarnings, found.Warnings)}
		for _, result := range found.Results {
			if !slices.Contains(hits.Origins, result.Path) {
				hits.Origins = append(hits.Origins, result.Path)
			}
		}
		return hits, errors.Join(err, env.Log.Append(ctx, embedder.Fallbacks()...))
	}, err
}
