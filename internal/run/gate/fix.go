package gate

import (
	"context"
	"slices"

	"bob/internal/lang"
	"bob/internal/record/journal"
	"bob/internal/record/state"
	"bob/internal/workspace/git"
)

func (t *trial) fixes() []state.Finding {
	return slices.DeleteFunc(slices.Clone(t.sprint.Verdicts.Findings), func(f state.Finding) bool { return !f.Blocks() || f.Response.Action != journal.Fixed })
}

// fixesProven wants, for each serious finding said to be fixed, a test that
// passes now and fails on the code on which the finding was raised.
func (t *trial) fixesProven(ctx context.Context) error {
	if t.failed(journal.GateSuite) {
		return nil
	}
	proofs := map[string]redness{} // by the commit of the finding
	for _, f := range t.fixes() {
		fix, err := t.keeper.pool.Clone.Changes(ctx, f.Commit, t.commit)
		if err != nil {
			return err
		}
		parts, err := t.sort(ctx, fix)
		if err != nil {
			return err
		}
		code := slices.ContainsFunc(parts, func(p part) bool { return p.role == subject && (p.changesCode() || !lang.IsSource(p.Path)) })
		switch {
		case len(fix) == 0:
			t.fail(journal.GateFix, "%s is said to be fixed, but nothing has changed\nFix it, or decline it with a reason.", f.ID)
			continue
		case f.Harness && f.Repro != "":
			if fault, err := t.criterion(ctx, f.Repro); err != nil {
				return err
			} else if fault != "" {
				t.fail(journal.GateFix, "%s is said to be fixed, but %s", f.ID, fault)
			}
			continue
		case f.Harness:
			continue // the audit's rule that raised it looks again
		case lang.IsProse(f.File) || lang.IsManifest(f.File) || lang.IsTest(t.board.ProjectPath(f.File)) && !code:
			t.moot(journal.GateFix, "%s is in a test, a manifest or a document, so no regression test applies", f.ID)
			continue
		}
		red, known := proofs[f.Commit]
		if !known && slices.ContainsFunc(parts, func(p part) bool { return p.changesTests() && t.changed(p.File) }) {
			if red, err = t.redWithout(ctx, parts); err != nil {
				return err
			}
			proofs[f.Commit] = red
		}
		switch {
		case red.ran:
			t.pass(journal.GateFix, "the fix of %s is proven: before it, %s failed", f.ID, red)
		case red.any:
			t.moot(journal.GateFix, "the tests of the fix of %s do not build without it, which is weaker than failing", f.ID)
		default:
			t.fail(journal.GateFix, "the fix of %s has no regression test\nAdd a test that the suite runs, that passes now and would fail on "+
				"the code that the reviewer saw. If no test can show this fault, decline the finding and say so.", f.ID)
		}
	}
	return nil
}

// changed reports whether a file is the sprint's own work, and did not come with a merge.
func (t *trial) changed(f git.File) bool {
	return slices.ContainsFunc(t.changes, func(c git.Change) bool { return c.Path == f.Path })
}

// rerunRepros tells the critic what its repros do now. It blocks nothing, since a repro may be wrong.
func (t *trial) rerunRepros(ctx context.Context) error {
	for _, f := range t.fixes() {
		if f.Reproduced != journal.ReproFails {
			continue
		}
		c, err := t.tidy(ctx)
		if err != nil {
			return err
		}
		outcome, _, err := c.Reproduce(ctx, f.Repro)
		if err != nil {
			return err
		}
		if t.Repros == nil {
			t.Repros = map[string]journal.Repro{}
		}
		t.Repros[f.ID] = outcome
	}
	return nil
}
