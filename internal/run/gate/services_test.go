package gate

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"bob/internal/base/testkit"
	"bob/internal/config/board"
	"bob/internal/config/project"
	"bob/internal/record/journal"
	"bob/internal/record/state"
	"bob/internal/run/roletest"
	"bob/internal/workspace/git"
)

func TestServiceThatFailsIsBlamedOnAChangeOnlyIfTheBaseIsSound(t *testing.T) {
	testkit.Slow(t)
	ctx := t.Context()
	outage := filepath.Join(t.TempDir(), "outage")
	pool, base := roletest.NewPool(t, map[string]string{
		"serve.sh": "if [ -e \"$OUTAGE\" ]; then echo no licence; exit 1; fi\necho $$ >\"$TMPDIR/pid\"; exec sleep 600\n",
	})
	b := board.Board{Project: project.Project{
		Test:     "true",
		Env:      map[string]string{"OUTAGE": outage},
		Services: []project.Service{{Name: "api", Start: "sh serve.sh", Ready: `kill -0 "$(cat "$TMPDIR/pid")"`}},
	}}
	j, err := journal.Open(ctx, filepath.Join(t.TempDir(), "journal.db"))
	must(t, err)
	defer j.Close()
	r, err := Open(ctx, pool, j.Log("run"), nil)
	must(t, err)
	_, err = r.Baseline(ctx, b, base)
	must(t, err)

	broken, err := pool.Clone.WithContent(ctx, git.File{Path: "serve.sh", Mode: git.Plain}, "echo bad route; exit 1\n")
	must(t, err)
	tree, err := pool.Clone.Overlay(ctx, base, []git.File{broken})
	must(t, err)
	s := state.Sprint{Sprint: board.Sprint{ID: "a", Paths: []string{"**"}}}
	s.Workspace.Base = base
	s.Verdicts.Submitted = &journal.WorkSubmitted{}
	s.Verdicts.Submitted.Commit, err = pool.Clone.Commit(ctx, tree, base, "Break the service")
	must(t, err)
	gated, err := r.Inspect(ctx, b, s)
	must(t, err)
	if last := gated.Checks[len(gated.Checks)-1]; last.Gate != journal.GateSetup || !strings.Contains(last.Detail, "bad route") {
		t.Errorf("the last check is %+v", last)
	}

	must(t, os.WriteFile(outage, nil, 0o600))
	if _, err := r.Inspect(ctx, b, s); err == nil || !strings.Contains(err.Error(), "not to blame") {
		t.Errorf("during an outage, got %v", err)
	}
	b.Test = "true again"
	_, err = r.Baseline(ctx, b, base)
	if failure, ok := errors.AsType[*BaselineError](err); !ok || !failure.OfService || !strings.Contains(failure.What, "no licence") {
		t.Errorf("on the base, got %v", err)
	}
}
