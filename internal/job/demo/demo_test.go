package demo

import (
	"errors"
	"testing"

	"bob/internal/config/board"
	"bob/internal/config/fleet"
	"bob/internal/workspace/git"
	"bob/internal/workspace/home/hometest"
)

func TestPreparedDemoHasAValidBoardAndFleet(t *testing.T) {
	d, err := Prepare(t.Context(), t.TempDir())
	hometest.Check(t, err)
	defer d.Close()
	_, boardErr := board.Load(d.Board)
	_, fleetErr := fleet.Load(d.Fleet, func(string) string { return "" })
	user, gitErr := git.Find(t.Context(), d.Repo)
	if err := errors.Join(boardErr, fleetErr, gitErr); err != nil || user.Head == "" {
		t.Errorf("got %v, at the commit %q", err, user.Head)
	}
}

func TestEachProjectHasEveryPartOfTheScript(t *testing.T) {
	for _, project := range []string{"go.txtar", "sh.txtar"} {
		for _, part := range []string{"base/", "boast/", "draft/", "finding/", "fix/", "total/"} {
			if len(files(project, part)) == 0 {
				t.Errorf("%s has nothing under %s", project, part)
			}
		}
	}
}
