package plan

import (
	"os"
	"slices"
	"strings"
	"testing"

	"bob/internal/base/llm"
	"bob/internal/base/usage"
	"bob/internal/config/board"
	"bob/internal/config/fleet"
	"bob/internal/job"
	"bob/internal/job/scaffold"
	"bob/internal/workspace/home/hometest"
)

func TestBadIdeaIsRefusedBeforeAnythingIsLoaded(t *testing.T) {
	for idea, want := range map[string]string{" \n": "empty", strings.Repeat("x", MaxIdeaBytes+1): "64 KiB"} {
		if _, err := Run(t.Context(), nil, Options{Idea: idea}); !usage.Is(err) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestStaticFaults(t *testing.T) {
	for want, edit := range map[string]func(*Draft){
		"":                            func(*Draft) {},
		"e2e is empty":                func(d *Draft) { d.E2E = "" },
		"alpha may change everything": func(d *Draft) { d.Sprints[0].Paths = []string{"**"} },
		"alpha has no run criterion":  func(d *Draft) { d.Sprints[0].Done = []board.DraftCriterion{{Claim: "It works."}} },
	} {
		alpha := board.Draft{ID: "alpha", Goal: "Add alpha.", Paths: []string{"alpha"}, Done: []board.DraftCriterion{{Run: "test -d alpha"}}}
		d := Draft{E2E: "true", Sprints: []board.Draft{alpha}}
		edit(&d)
		got := strings.Join(staticFaults(hometest.ParseBoard(t, BoardFile{Draft: d}.YAML()), d), "\n")
		if !strings.HasPrefix(got, want) || (got == "") != (want == "") {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestOnlyModelsThatACriticCanJudgeMayPlan(t *testing.T) {
	f := hometest.WriteFleet(t, hometest.Open(t), hometest.NoProvider)
	f.Roles[llm.Conductor] = []*fleet.Model{f.Models["reviewer"], f.Models["author"]}
	if got := job.ModelNames(planningFleet(f).Roles[llm.Conductor]); !slices.Equal(got, []string{"author"}) {
		t.Errorf("got %v", got)
	}
}

func TestDetectedCommandsNameTests(t *testing.T) {
	for file, want := range map[string]bool{"go.mod": true, "pyproject.toml": true, "Cargo.toml": true, "README.md": false} {
		dir := t.TempDir()
		hometest.WriteFiles(t, dir, map[string]string{file: "\n"})
		if got := namesTests(os.DirFS(dir), scaffold.Detect(dir, "").Project); got != want {
			t.Errorf("%s: got %t", file, got)
		}
	}
}
