// Package memory has the commands of `bob memory`. Those that call an embedder are jobs, each with its own receipts.
// Start with [Search]. embed.go runs the job, and the store itself is in evidence/memory.
package memory

import (
	"context"
	"strings"

	"bob/internal/base/usage"
	"bob/internal/evidence/memory"
	"bob/internal/job"
	"bob/internal/run/recall"
	"bob/internal/workspace/home"
)

// withStore opens the memory for the duration of a command, and creates it if it does not exist.
func withStore[R any](ctx context.Context, h *home.Home, command func(*memory.Store) (R, error)) (result R, err error) {
	store, err := memory.Open(ctx, h.Root)
	if err != nil {
		return result, err
	}
	defer store.Close()
	return command(store)
}

// IndexResult describes some corpora after they were indexed.
type IndexResult struct {
	Corpora  []memory.Contents `json:"corpora"`
	Warnings []string          `json:"warnings"`
	Cost
}

// Add registers a folder as a corpus, and indexes it.
func Add(ctx context.Context, h *home.Home, folder string, s job.Settings) (IndexResult, error) {
	return withStore(ctx, h, func(store *memory.Store) (result IndexResult, err error) {
		corpus, err := store.Add(ctx, folder)
		if err != nil {
			return result, err
		}
		corpora := []memory.Corpus{corpus}
		result.Cost, result.Warnings, err = withEmbedder(ctx, h, s, func(ctx context.Context, e memory.Embedder) ([]string, error) {
			return store.Refresh(ctx, corpora, e)
		})
		if err != nil {
			return result, err
		}
		result.Corpora, err = describe(ctx, store, corpora)
		return result, err
	})
}

// Reindex builds the index again, with the embedder that the fleet now has.
func Reindex(ctx context.Context, h *home.Home, s job.Settings) (IndexResult, error) {
	return withStore(ctx, h, func(store *memory.Store) (result IndexResult, err error) {
		result.Cost, result.Warnings, err = withEmbedder(ctx, h, s, store.Reindex)
		if err != nil {
			return result, err
		}
		result.Corpora, err = describeAll(ctx, store)
		return result, err
	})
}

func describeAll(ctx context.Context, store *memory.Store) ([]memory.Contents, error) {
	corpora, err := store.Corpora(ctx)
	if err != nil {
		return nil, err
	}
	return describe(ctx, store, corpora)
}

func describe(ctx context.Context, store *memory.Store, corpora []memory.Corpus) ([]memory.Contents, error) {
	all := []memory.Contents{}
	for _, corpus := range corpora {
		contents, err := store.Contents(ctx, corpus)
		if err != nil {
			return nil, err
		}
		all = append(all, contents)
	}
	return all, nil
}

// SearchOptions say what to look for.
type SearchOptions struct {
	Query string
	// Corpora has names or folders. If it is empty, all corpora, notes and lessons are searched.
	Corpora []string
	Limit   int
	job.Settings
}

// SearchResult is the answer to a search.
type SearchResult struct {
	memory.Found
	Cost
}

// Search brings the index up to date, and searches it.
func Search(ctx context.Context, h *home.Home, o SearchOptions) (SearchResult, error) {
	if strings.TrimSpace(o.Query) == "" {
		return SearchResult{}, usage.Error("the query is empty; give some words to look for")
	}
	return withStore(ctx, h, func(store *memory.Store) (result SearchResult, err error) {
		query := memory.Query{Text: o.Query, Limit: o.Limit}
		if len(o.Corpora) == 0 {
			query.Notes = true
			query.AllLessons = true
			query.Corpora, err = store.Corpora(ctx)
		} else {
			query.Corpora, query.Notes, err = recall.FindCorpora(ctx, store, o.Corpora)
		}
		if err != nil {
			return result, err
		}
		var found memory.Found
		cost, warnings, err := withEmbedder(ctx, h, o.Settings, func(ctx context.Context, e memory.Embedder) ([]string, error) {
			warnings, err := store.Refresh(ctx, query.Corpora, e)
			if err != nil {
				return warnings, err
			}
			found, err = store.Search(ctx, query, e)
			return append(warnings, found.Warnings...), err
		})
		found.Warnings = warnings
		return SearchResult{found, cost}, err
	})
}

// Entries is the part of the memory that bob stores itself, the oldest first.
type Entries struct {
	Notes   []memory.Entry `json:"notes"`
	Lessons []memory.Entry `json:"lessons"`
}

// Export returns the notes, and the lessons with their evidence.
func Export(ctx context.Context, h *home.Home) (Entries, error) {
	return withStore(ctx, h, func(store *memory.Store) (Entries, error) { return loadEntries(ctx, store) })
}

func loadEntries(ctx context.Context, store *memory.Store) (Entries, error) {
	entries := Entries{Notes: []memory.Entry{}, Lessons: []memory.Entry{}}
	all, err := store.Entries(ctx)
	for _, entry := range all {
		if entry.Lesson == nil {
			entries.Notes = append(entries.Notes, entry)
		} else {
			entries.Lessons = append(entries.Lessons, entry)
		}
	}
	return entries, err
}

// Listing is all that is in the memory.
type Listing struct {
	Corpora []memory.Contents `json:"corpora"`
	Entries
}

// List describes the memory as it was when last indexed.
func List(ctx context.Context, h *home.Home) (Listing, error) {
	return withStore(ctx, h, func(store *memory.Store) (Listing, error) {
		corpora, err := describeAll(ctx, store)
		if err != nil {
			return Listing{}, err
		}
		entries, err := loadEntries(ctx, store)
		return Listing{corpora, entries}, err
	})
}

// Remember saves a note. The next search embeds it.
func Remember(ctx context.Context, h *home.Home, note string) (memory.Entry, error) {
	return withStore(ctx, h, func(store *memory.Store) (memory.Entry, error) { return store.Remember(ctx, note, nil) })
}

// ForgetResult has the entry or the corpus that was removed.
type ForgetResult struct {
	Entry  *memory.Entry  `json:"entry,omitempty"`
	Corpus *memory.Corpus `json:"corpus,omitempty"`
}

// Forget removes an entry by its id, or a corpus by its name or folder. It changes no file of a corpus.
func Forget(ctx context.Context, h *home.Home, name string) (ForgetResult, error) {
	return withStore(ctx, h, func(store *memory.Store) (ForgetResult, error) {
		entry, err := store.Forget(ctx, strings.TrimPrefix(name, memory.EntryPrefix))
		if err != nil || entry != nil {
			return ForgetResult{Entry: entry}, err
		}
		corpora, err := store.FindCorpora(ctx, []string{name})
		if usage.Is(err) {
			return ForgetResult{}, usage.Errorf("%q is no note, lesson or corpus; `bob memory list` shows their ids and names", name)
		}
		if err != nil {
			return ForgetResult{}, err
		}
		return ForgetResult{Corpus: &corpora[0]}, store.Remove(ctx, corpora[0])
	})
}
