package memory

import (
	"os"
	"strings"
	"testing"

	"bob/internal/base/usage"
	"bob/internal/job"
	"bob/internal/workspace/home/hometest"
)

func TestFoldersAndNotesAreFoundUntilForgotten(t *testing.T) {
	ctx := t.Context()
	h := hometest.Open(t)
	hometest.WriteFleet(t, h, hometest.NoProvider)
	hometest.WriteFiles(t, h.WorkDir, map[string]string{"bridge.md": "The bridge is red.\n"})
	_, err := Add(ctx, h, h.WorkDir, job.Settings{})
	hometest.Check(t, err)
	note, err := Remember(ctx, h, "The bridge opened in May.")
	hometest.Check(t, err)
	wantResults := func(want int) {
		t.Helper()
		got, err := Search(ctx, h, SearchOptions{Query: "bridge", Limit: 5})
		if err != nil || len(got.Results) != want || got.Job != "" {
			t.Errorf("got %+v, %v; want %d results and no job", got, err, want)
		}
	}
	wantResults(2)
	for i, name := range []string{note.ID, h.WorkDir} {
		_, err := Forget(ctx, h, name)
		hometest.Check(t, err)
		wantResults(1 - i)
	}
	if _, err := Forget(ctx, h, "nothing"); !usage.Is(err) {
		t.Errorf("got %v", err)
	}
}

func TestBrokenFleetIsOnlyAWarning(t *testing.T) {
	h := hometest.Open(t)
	hometest.Check(t, os.WriteFile(h.Fleet, []byte("models: ["), 0o600))
	got, err := Search(t.Context(), h, SearchOptions{Query: "bridge", Limit: 5})
	if err != nil || !strings.Contains(strings.Join(got.Warnings, "\n"), "no embedder is used") {
		t.Errorf("got %v, %v", got.Warnings, err)
	}
}
