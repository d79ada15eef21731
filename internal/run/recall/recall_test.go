package recall

import (
	"slices"
	"testing"
	"time"

	"bob/internal/base/usage"
	"bob/internal/config/board"
	"bob/internal/config/fleet"
	"bob/internal/evidence/memory"
	"bob/internal/run/preflight"
	"bob/internal/workspace/home/hometest"
)

func TestBoardRecallsOnlyWhatItNamesOrReads(t *testing.T) {
	ctx := t.Context()
	root := t.TempDir()
	store := NewStore(root)
	defer store.Close()
	deps := preflight.Deps{Fleet: &fleet.Fleet{Path: "fleet.yaml"}}
	if _, err := store.ForBoard(ctx, deps, board.Board{}, "", time.Now()); err != nil || memory.Exists(root) {
		t.Fatalf("a board with no memory created one, or gave %v", err)
	}

	opened, err := store.Open(ctx, true)
	hometest.Check(t, err)
	add := func() string {
		corpus, err := opened.Add(ctx, t.TempDir())
		hometest.Check(t, err)
		return corpus.Path
	}
	named := add()
	read := add()
	add()
	m, err := store.ForBoard(ctx, deps, board.Board{Memory: []string{named, board.NotesCorpus}, Corpora: []string{read}}, "", time.Now())
	hometest.Check(t, err)
	if len(m.Corpora) != 2 || m.Corpora[0].Path != named || m.Corpora[1].Path != read || !m.UseNotes {
		t.Errorf("got the corpora %v, and UseNotes %t", m.Corpora, m.UseNotes)
	}
	if !slices.Equal(m.Hidden, []string{"fleet.yaml"}) {
		t.Errorf("it hides %v", m.Hidden)
	}
	if _, err := store.ForBoard(ctx, deps, board.Board{Memory: []string{"unknown"}}, "", time.Now()); !usage.Is(err) {
		t.Errorf("got %v", err)
	}
}
