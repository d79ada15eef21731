package app

import (
	"context"
	"errors"
	"slices"

	"bob/internal/base/llm"
	"bob/internal/evidence/fetch"
	"bob/internal/evidence/memory"
	"bob/internal/job/research"
	"bob/internal/record/journal"
)

// finders are the searches that a piece of research may make.
func (a *App) finders(ctx context.Context, j *job, q journal.ResearchStarted) (all []research.Finder, err error) {
	if q.Web && j.fleet.Search != nil {
		all = append(all, j.webFinder())
	}
	if len(q.Corpora) == 0 {
		return all, nil
	}
	store, err := a.memory(ctx)
	if err != nil {
		return nil, err
	}
	corpora, err := store.FindCorpora(ctx, q.Corpora)
	if err != nil {
		return nil, err
	}
	e := embedderOf(j.fleet, j.models, llm.Caller{Run: j.log.Run})
	stale, err := store.Refresh(ctx, corpora, e)
	return append(all, func(ctx context.Context, query string, most int) (research.Hits, error) {
		found, err := store.Search(ctx, memory.Query{Text: query, Corpora: corpora, Limit: 3 * most}, e)
		hits := research.Hits{Warnings: slices.Concat(stale, found.Warnings)}
		for _, r := range found.Results {
			if !slices.Contains(hits.Origins, r.Path) {
				hits.Origins = append(hits.Origins, r.Path)
			}
		}
		return hits, errors.Join(err, j.log.Append(ctx, e.Fallbacks()...))
	}), err
}

// webFinder searches the web. Each query has a thread of its own, so it is paid for once.
func (j *job) webFinder() research.Finder {
	engine := j.models.Search(fetch.NewEngine(j.fleet.Search))
	return func(ctx context.Context, query string, _ int) (research.Hits, error) {
		urls, err := engine.Search(ctx, llm.Caller{Run: j.log.Run, Role: llm.Search, Thread: "web/" + query}, query)
		return research.Hits{Origins: urls}, err
	}
}

// folders are those of the named corpora, or of all.
func (a *App) folders(ctx context.Context, names []string) (paths []string, err error) {
	store, err := a.memoryIf(ctx, len(names) > 0)
	if store == nil {
		return nil, err
	}
	corpora, err := store.Corpora(ctx)
	if len(names) > 0 {
		var notes bool
		corpora, notes, err = corporaOrNotes(ctx, store, names)
		if notes {
			return nil, Misuse("research cites files and pages, and not remembered notes; save them with `bob memory export > notes.md`, and give --source notes.md")
		}
	}
	for _, c := range corpora {
		paths = append(paths, c.Path)
	}
	return paths, err
}
