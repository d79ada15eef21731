// Package recall connects a run or a job to the memory. It opens the store on first use, and decides what a board's
// models may recall from it. Start with [Store.ForBoard].
package recall

import (
	"context"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"bob/internal/base/llm"
	"bob/internal/base/usage"
	"bob/internal/config/board"
	"bob/internal/config/fleet"
	"bob/internal/evidence/memory"
	"bob/internal/evidence/memory/tool"
	"bob/internal/model"
	"bob/internal/run/preflight"
)

// Store opens the memory when it is first needed, so that a user who has none never gets its files.
type Store struct {
	homeRoot string

	mu     sync.Mutex
	opened *memory.Store
}

// NewStore returns the memory under BOB_HOME, not yet opened. The caller must call [Store.Close].
func NewStore(homeRoot string) *Store { return &Store{homeRoot: homeRoot} }

// Open returns the memory. If there is none, it creates one if create is set, and otherwise returns nil.
func (s *Store) Open(ctx context.Context, create bool) (*memory.Store, error) {
	if !create && !memory.Exists(s.homeRoot) {
		return nil, nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	var err error
	if s.opened == nil {
		s.opened, err = memory.Open(ctx, s.homeRoot)
	}
	return s.opened, err
}

// Close closes the memory if it was opened.
func (s *Store) Close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.opened == nil {
		return nil
	}
	return s.opened.Close()
}

// ForBoard returns the memory tool of a run or a plan that began at the given time. It can recall from the corpora that
// the board names or reads, as far as the user has added them, and from the repository's earlier lessons.
// The caller sets its Log and Embedder.
func (s *Store) ForBoard(ctx context.Context, deps preflight.Deps, b board.Board, boardPath string, began time.Time) (*tool.Memory, error) {
	m := &tool.Memory{Open: s.Open, Repo: deps.User.Root, UseNotes: slices.Contains(b.Memory, board.NotesCorpus)}
	names := slices.DeleteFunc(slices.Clone(b.Memory), func(name string) bool { return name == board.NotesCorpus })
	store, err := s.Open(ctx, len(names) > 0)
	if store == nil && len(b.Memory) == 0 {
		// The board does not depend on the memory. If it cannot be opened, the first recall warns of that.
		return m, nil
	}
	if store == nil {
		return m, err
	}
	m.Corpora, err = store.FindCorpora(ctx, names)
	if err != nil {
		return nil, err
	}

	// The first recall also warns if the corpora or the entries cannot be listed.
	added, _ := store.Corpora(ctx)
	for _, corpus := range added {
		named := slices.ContainsFunc(m.Corpora, func(c memory.Corpus) bool { return c.Path == corpus.Path })
		if !named && readsFolder(b, corpus.Path) {
			m.Corpora = append(m.Corpora, corpus)
		}
	}
	entries, _ := store.Entries(ctx)
	m.HasLessons = slices.ContainsFunc(entries, func(e memory.Entry) bool {
		return e.Lesson != nil && e.Lesson.Repo == m.Repo && e.At.Before(began)
	})

	// The sandbox hides the live corpora, but the models may recall from them.
	b.Corpora = nil
	m.Hidden = append(preflight.HiddenPaths(b, boardPath), deps.Fleet.Path)
	return m, nil
}

// readsFolder reports whether one of the board's corpora resolves to path.
func readsFolder(b board.Board, path string) bool {
	return slices.ContainsFunc(b.Corpora, func(folder string) bool {
		resolved, _ := filepath.EvalSymlinks(folder)
		return resolved == path
	})
}

// Embedder returns the fleet's embedding models for a run or a job, in order of preference. It is nil if there are none.
func Embedder(f *fleet.Fleet, models *model.Set, id string) (embedder memory.Embedder) {
	caller := llm.Caller{Run: id, Role: llm.Embedder}
	for _, m := range f.Roles[llm.Embedder] {
		embedder = append(embedder, &memory.Model{Name: m.Name, ID: m.ID, Context: m.Context, Caller: caller, Model: models.Embedders[m.Name]})
	}
	return embedder
}

// FindCorpora finds corpora by name or folder, and reports whether the names also include the user's notes.
// As on a board, [board.NotesCorpus] means the notes, unless a corpus has that name.
func FindCorpora(ctx context.Context, store *memory.Store, names []string) (corpora []memory.Corpus, notes bool, err error) {
	if slices.Contains(names, board.NotesCorpus) {
		_, err := store.FindCorpora(ctx, []string{board.NotesCorpus})
		notes = usage.Is(err)
	}
	if notes {
		names = slices.DeleteFunc(slices.Clone(names), func(name string) bool { return name == board.NotesCorpus })
	}
	corpora, err = store.FindCorpora(ctx, names)
	return corpora, notes, err
}
