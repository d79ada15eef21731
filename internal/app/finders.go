package app

import (
	"context"
	"encoding/json"
	"errors"
	"slices"

	"bob/internal/base/llm"
	"bob/internal/evidence/memory"
	"bob/internal/job/research"
	"bob/internal/record/journal"
)

// finders are the searches that a piece of research may make.
func (a *App) finders(ctx context.Context, j *job, q journal.ResearchStarted) (all []research.Finder, err error) {
	if q.Web && j.models[searchEngine] != nil {
		all = append(all, j.searchWeb)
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

// searchWeb pays for a query once: the budget records the engine's reply with its cost, as it does a model's.
func (j *job) searchWeb(ctx context.Context, query string, _ int) (hits research.Hits, err error) {
	thread := "web/" + query
	said, err := journal.All[journal.MessageAdded](ctx, j.log, thread)
	var reply llm.Reply
	if len(said) > 0 {
		reply.Message = said[0].Message
	} else if err == nil {
		reply, err = j.models[searchEngine].Complete(ctx, llm.Request{Caller: llm.Caller{Run: j.log.Run, Role: llm.Search, Thread: thread},
			Messages: []llm.Message{{From: llm.User, Text: query}}})
	}
	if err != nil {
		return hits, err
	}
	return hits, json.Unmarshal([]byte(reply.Message.Text), &hits.Origins)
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
