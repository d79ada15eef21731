package gate

import (
	"context"
	"slices"

	"bob/internal/journal"
	"bob/internal/repo"
	"bob/internal/source"
	"bob/internal/testreport"
)

// fixesProven wants, for each serious finding said to be fixed, a test that
// passes now and fails on the commit on which the finding was raised.
func (t *trial) fixesProven(ctx context.Context) error {
	inLane := set(repo.Paths(t.changes))
	for _, f := range t.sprint.Findings {
		if !f.Blocks() || f.Response.Action != journal.Fixed {
			continue
		}
		fix, err := t.keeper.yard.Clone.Changes(ctx, f.Commit, t.commit)
		if err != nil {
			return err
		}
		tests := slices.DeleteFunc(slices.Clone(fix), func(c repo.Change) bool { return !inLane[c.Path] || !source.IsTest(c.Path) })
		switch {
		case len(fix) == 0:
			t.fail(journal.GateFix, "%s is said to be fixed, but nothing has changed\nFix it, or decline it with a reason.", f.ID)
			continue
		case source.IsProse(f.File) || source.IsTest(f.File):
			t.pass(journal.GateFix, "%s is in a test or a document, so no regression test applies", f.ID)
			continue
		}
		proven, err := t.failsOn(ctx, f.Commit, tests)
		if err != nil {
			return err
		}
		if proven {
			t.pass(journal.GateFix, "%s has a test that fails before the fix and passes after", f.ID)
		} else {
			t.fail(journal.GateFix, "the fix of %s has no regression test\nAdd a test that the suite runs, that passes now and would fail on "+
				"the code that the reviewer saw. If no test can show this fault, decline the finding and say so.", f.ID)
		}
	}
	return nil
}

// failsOn reports whether tests that pass now fail when laid over another commit.
func (t *trial) failsOn(ctx context.Context, commit string, tests []repo.Change) (bool, error) {
	if len(tests) == 0 {
		return false, nil
	}
	clone := t.keeper.yard.Clone
	tree, err := clone.Overlay(ctx, commit, tests)
	if err != nil {
		return false, err
	}
	mixed, err := clone.Commit(ctx, tree, commit, "New tests on old code")
	if err != nil {
		return false, err
	}
	s := t.keeper.site(t.board, mixed)
	defer s.close()
	old, err := s.suite(ctx, nil)
	if err != nil {
		return false, err
	}
	if !t.after.Named {
		return !old.ok(), nil
	}
	delta := testreport.Compare(t.after.Tests, old.Tests)
	return len(delta.Broken)+len(delta.Failing) > 0, nil
}
