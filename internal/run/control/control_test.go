package control

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"bob/internal/base/usage"
	"bob/internal/record/journal"
	"bob/internal/record/state"
	"bob/internal/workspace/home/hometest"
)

func wantUsageError(t *testing.T, err error, want string) {
	t.Helper()
	if !usage.Is(err) || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want a usage error with %q", err, want)
	}
}

func TestAnswerEndsAHalt(t *testing.T) {
	ctx := t.Context()
	h := hometest.Open(t)
	log := hometest.BeginRun(t, h, "run")
	hometest.Check(t, log.For("alpha").Append(ctx, journal.SprintHalted{Why: journal.Asked}))
	for want, c := range map[string]struct {
		sprint, text string
		overrule     []string
	}{
		"empty":                {"alpha", " ", nil},
		"32 KiB":               {"alpha", strings.Repeat("x", MaxAnswerBytes+1), nil},
		"those that do: alpha": {"beta", "Yes.", nil},
		"no open finding":      {"alpha", "Yes.", []string{"F1"}},
	} {
		_, err := Answer(ctx, h, "run", c.sprint, c.text, c.overrule)
		wantUsageError(t, err, want)
	}
	if live, err := Answer(ctx, h, "run", "alpha", "Yes.", nil); live || err != nil {
		t.Fatalf("got %t, %v", live, err)
	}
	_, err := Answer(ctx, h, "run", "alpha", "Yes.", nil)
	wantUsageError(t, err, "those that do: none")
}

func TestAnAgentAnswersNoLimit(t *testing.T) {
	for why, allowed := range map[journal.HaltReason]bool{
		journal.Asked: true, journal.Stalemate: true, journal.BudgetSpent: false, journal.RoundsSpent: false, journal.Failure: false,
	} {
		s := state.Sprint{Halt: &journal.SprintHalted{Why: why}}
		if err := checkAgentMayAnswer(journal.Agent, s); (err == nil) != allowed {
			t.Errorf("%s: an agent got %v", why, err)
		}
		if err := checkAgentMayAnswer(journal.Person, s); err != nil {
			t.Errorf("%s: the user got %v", why, err)
		}
	}
}

func TestStartRecordsARunAndPreviewDoesNot(t *testing.T) {
	ctx := t.Context()
	h := hometest.Open(t)
	hometest.WriteFleet(t, h, hometest.NoProvider)
	hometest.CreateRepo(t, h, map[string]string{"board.yaml": hometest.Board})
	o := Options{Board: filepath.Join(h.WorkDir, "board.yaml"), NoSandbox: true}
	if got, err := Preview(ctx, h, o); err != nil || len(got.Sprints) != 2 {
		t.Errorf("got %+v, %v", got, err)
	}
	e, err := Start(ctx, h, o)
	hometest.Check(t, err)
	if runs, err := h.Runs(ctx); err != nil || !slices.Equal(runs, []string{e.ID}) {
		t.Errorf("the runs are %v, %v", runs, err)
	}
	if err := CheckCanStart(ctx, h, o, nil); !errors.Is(err, errBusy) {
		t.Errorf("beside a live run, got %v", err)
	}
	hometest.Check(t, e.process.Log.For("alpha").Append(ctx, journal.SprintHalted{Why: journal.BudgetSpent}))
	e.close(nil)
	h.Actor = journal.Agent
	_, err = Start(ctx, h, o)
	wantUsageError(t, err, "has spent its budget")
}

func TestLiveRunMayChangeOnlyItsSprints(t *testing.T) {
	r := state.Fold("run", nil)
	r.Board = hometest.ParseBoard(t, hometest.Board)
	for edited, want := range map[string]bool{
		strings.Replace(hometest.Board, "Add beta.", "Add more.", 1): false,
		hometest.Board + "setup: make\n":                             true,
	} {
		if got := needsRestart(r, hometest.ParseBoard(t, edited), ""); got != want {
			t.Errorf("got %t for:\n%s", got, edited)
		}
	}
}

func TestEditedProjectFileIsLikeAnEditedBoard(t *testing.T) {
	ctx := t.Context()
	h := hometest.Open(t)
	hometest.WriteFleet(t, h, hometest.NoProvider)
	sprints := strings.TrimPrefix(hometest.Board, `test: "true"`)
	hometest.CreateRepo(t, h, map[string]string{"board.yaml": sprints, "bob.yaml": "test: first\nchecks: {}\nformat: ''\n"})
	path := filepath.Join(h.WorkDir, "board.yaml")
	e, err := Start(ctx, h, Options{Board: path, NoSandbox: true})
	hometest.Check(t, err)
	defer e.close(nil)
	r, err := state.Load(ctx, e.process.Log)
	hometest.Check(t, err)
	reload := func(path string) string {
		events, err := reloadBoard(ctx, r, h.WorkDir, path)
		hometest.Check(t, err)
		return fmt.Sprintf("%+v", events)
	}
	if r.Board.Test != "first" || reload("") != "[]" || reload(path) != "[]" {
		t.Errorf("with no edit, the test is %q, and the events are %s and %s", r.Board.Test, reload(""), reload(path))
	}
	hometest.WriteFiles(t, h.WorkDir, map[string]string{"bob.yaml": "test: second\n"})
	if got := reload(""); !strings.Contains(got, "bob.yaml has changed") || strings.Contains(got, "second") {
		t.Errorf("resume gives %s", got)
	}
	if got := reload(path); !strings.Contains(got, "Test:second") || !strings.Contains(got, "CommandsFrom:bob.yaml") {
		t.Errorf("resume --board gives %s", got)
	}
}
