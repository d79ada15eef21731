package engine

import (
	"context"
	"encoding/json"
	"errors"
	"path/filepath"
	"testing"
)

func TestStoredWorkflowIsRead(t *testing.T) {
	var got Workflow
	if err := json.Unmarshal([]byte(`{"Sprint":"alpha","Episode":2,"Errand":true}`), &got); err != nil {
		t.Fatal(err)
	}
	if want := (Workflow{Sprint: "alpha", Generation: 2, IntegrationOnly: true}); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func start(t *testing.T, path string, step Step) *Engine {
	t.Helper()
	e, err := Start(path, step)
	if err != nil {
		t.Fatal(err)
	}
	return e
}

func TestStepIsRepeatedUntilItIsDone(t *testing.T) {
	steps := 0
	e := start(t, filepath.Join(t.TempDir(), "checkpoints.db"), func(context.Context, Workflow) (bool, error) {
		steps++
		return steps%3 == 0, nil
	})
	// The second workflow has the id of the first, whose checkpoints must not answer for it.
	w := Workflow{Sprint: "alpha"}
	if err := errors.Join(e.Run(w), e.Run(w), e.Stop()); err != nil {
		t.Fatal(err)
	}
	if steps != 6 {
		t.Errorf("two workflows took %d steps, want 6", steps)
	}
}

func TestFailedStepIsTakenAgainAtTheNextStart(t *testing.T) {
	path := filepath.Join(t.TempDir(), "checkpoints.db")
	w := Workflow{Sprint: "alpha", Generation: 1, IntegrationOnly: true}
	errDisk := errors.New("the disk is full")

	failing := start(t, path, func(context.Context, Workflow) (bool, error) { return false, errDisk })
	ended := make(chan error, 1)
	go func() { ended <- failing.Run(w) }()
	if err := <-failing.Errors(); !errors.Is(err, errDisk) {
		t.Errorf("got %v, want %v", err, errDisk)
	}
	if err := failing.Stop(); err != nil {
		t.Fatal(err)
	}
	if <-ended == nil {
		t.Error("the stopped workflow reported success")
	}

	recovered := make(chan Workflow, 1)
	next := start(t, path, func(_ context.Context, w Workflow) (bool, error) {
		recovered <- w
		return true, nil
	})
	if got := <-recovered; got != w {
		t.Errorf("recovered %+v, want %+v", got, w)
	}
	if err := next.Stop(); err != nil {
		t.Fatal(err)
	}
}
