package app

import (
	"context"
	"sync"

	"bob/internal/base/llm"
	"bob/internal/config/fleet"
	"bob/internal/evidence/memory"
	"bob/internal/model"
)

// lazyStore is the memory, once something has needed it.
type lazyStore struct {
	mu   sync.Mutex
	open *memory.Store
}

// memory opens the store, and first creates it if need be. [memory.Exists] tells for less whether there is one.
func (a *App) memory(ctx context.Context) (_ *memory.Store, err error) {
	a.store.mu.Lock()
	defer a.store.mu.Unlock()
	if a.store.open == nil {
		a.store.open, err = memory.Open(ctx, a.Home)
	}
	return a.store.open, err
}

func (s *lazyStore) close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.open == nil {
		return nil
	}
	return s.open.Close()
}

// embedderOf is the fleet's embedders, or nil.
func embedderOf(f *fleet.Fleet, models *model.Set, caller llm.Caller) (e memory.Embedder) {
	caller.Role = llm.Embedder
	for _, m := range f.Roles[llm.Embedder] {
		e = append(e, &memory.Model{Name: m.Name, ID: m.ID, Context: m.Context, Caller: caller, Model: models.Embedders[m.Name]})
	}
	return e
}
