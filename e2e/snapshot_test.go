package e2e

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"bob/internal/model/fake"
	"bob/internal/record/journal"
)

// The status of a long run is read from a cached snapshot of its state. It must stay right when the run continues,
// when the snapshot is damaged, and when the journal is restored from a backup that is older than the snapshot.
func TestStatusOfALongRunIsCorrectFromItsSnapshot(t *testing.T) {
	w := shellWorld(t)
	w.model("author", "ash", rounds(first(fake.Use("ask", fake.Args{"question": "Which?"})), round(module("alpha"))))
	w.run(3)
	id := w.status().ID
	path := w.path("state/journal.db")
	addManyEvents := func() {
		j, err := journal.Open(t.Context(), path)
		w.must(err)
		w.must(j.Log(id).Append(t.Context(), slices.Repeat([]journal.Event{journal.Warned{Text: "noise"}}, 1000)...), j.Close())
	}
	addManyEvents()
	backup, err := os.ReadFile(path)
	w.must(err)
	waiting := w.bob(0, "status", "--json")
	snapshots, _ := filepath.Glob(w.path("state/cache/*/*"))
	if len(snapshots) != 1 {
		t.Fatalf("got the snapshots %q, want one", snapshots)
	}
	wantEqual(w, "the status from the snapshot", w.bob(0, "status", "--json"), waiting)

	w.bob(0, "answer", "alpha", "That one.")
	w.bob(0, "resume")
	addManyEvents()
	green := w.bob(0, "status", "--json")
	w.wantContains(green, `"state": "green"`)
	w.must(os.Truncate(snapshots[0], 100))
	wantEqual(w, "the status with a broken snapshot", w.bob(0, "status", "--json"), green)
	wantEqual(w, "the status from the rebuilt snapshot", w.bob(0, "status", "--json"), green)

	w.must(os.WriteFile(path, backup, 0o600))
	addManyEvents()
	addManyEvents()
	wantEqual(w, "the status from a backup", w.bob(0, "status", "--json"), waiting)
}
