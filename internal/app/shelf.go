package app

import (
	"context"
	"path/filepath"
	"slices"
	"time"

	"bob/internal/base/llm"
	"bob/internal/config/board"
	"bob/internal/evidence/memory"
	"bob/internal/evidence/memory/tool"
	"bob/internal/model"
	"bob/internal/record/journal"
)

// shelf is what a run or a plan that began at some time may recall. A board can only name what the user has added.
func (a *App) shelf(ctx context.Context, k kit, b board.Board, boardPath string, began time.Time) (*tool.Memory, error) {
	s := &tool.Memory{Open: a.memoryIf, Repo: k.user.Root, UseNotes: slices.Contains(b.Memory, board.NotesCorpus)}
	names := slices.DeleteFunc(slices.Clone(b.Memory), func(name string) bool { return name == board.NotesCorpus })
	store, err := a.memoryIf(ctx, len(names) > 0)
	if store == nil && len(b.Memory) == 0 {
		return s, nil // what cannot be opened is warned of at the first recall
	} else if store == nil {
		return s, err
	}
	if s.Corpora, err = store.FindCorpora(ctx, names); err != nil {
		return nil, err
	}
	all, _ := store.Corpora(ctx) // likewise
	for _, c := range all {
		read := slices.ContainsFunc(b.Corpora, func(folder string) bool {
			real, _ := filepath.EvalSymlinks(folder)
			return real == c.Path
		})
		if read && !slices.ContainsFunc(s.Corpora, func(named memory.Corpus) bool { return named.Path == c.Path }) {
			s.Corpora = append(s.Corpora, c)
		}
	}
	entries, _ := store.Entries(ctx)
	s.HasLessons = slices.ContainsFunc(entries, func(e memory.Entry) bool { return e.Lesson != nil && e.Lesson.Repo == s.Repo && e.At.Before(began) })
	b.Corpora = nil
	s.Hidden = append(unseen(b, boardPath), k.fleet.Path)
	return s, nil
}

// stocked is the shelf, with its run's record and its embedder.
func (k kit) stocked(log journal.Log, models *model.Set) *tool.Memory {
	k.shelf.Log = log
	k.shelf.Embedder = embedderOf(k.fleet, models, llm.Caller{Run: log.Run})
	return k.shelf
}

// memoryIf opens the store. If there is none, and none is needed, it is nil.
func (a *App) memoryIf(ctx context.Context, needed bool) (*memory.Store, error) {
	if !needed && !memory.Exists(a.Home) {
		return nil, nil
	}
	return a.memory(ctx)
}
