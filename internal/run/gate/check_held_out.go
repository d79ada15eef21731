package gate

import (
	"context"
	"fmt"
	"os"

	"bob/internal/record/journal"
	"bob/internal/record/state"
)

// checkHeldOut runs the held-out checks of some sprints, which no model may see.
// Their files are copied straight into the checkout, because a worker could read them if they were git objects.
func checkHeldOut(ctx context.Context, t *tester, sprints ...state.Sprint) (result, error) {
	var res result
	for _, s := range sprints {
		for _, heldOut := range s.HeldOut {
			c, err := t.openClean(ctx)
			if err != nil {
				return res, err
			}
			if heldOut.Files != "" {
				if err := c.CopyIn(t.board.Dir, os.DirFS(heldOut.Files)); err != nil {
					return res, fmt.Errorf("the held-out files of %s: %w", s.ID, err)
				}
			}
			run, err := runScriptIn(ctx, c, heldOut.Run)
			if err != nil {
				return res, err
			}
			fault := scriptFault(heldOut.Run, run)
			if fault == "" {
				res.add(pass(journal.GateHeldOut, "a held-out check of %s passed", s.ID))
				continue
			}
			check := fail(journal.GateHeldOut, "a held-out check of %s failed\n"+
				"You are not shown it. It tries other inputs than your tests do: "+
				"read the task again, and make the code right for every case that it describes.", s.ID)
			check.Private = fault
			res.add(check)
		}
	}
	return res, nil
}
