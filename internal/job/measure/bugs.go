package measure

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"

	"bob/internal/base/text"
	"bob/internal/config/board"
	"bob/internal/evidence/verify"
	"bob/internal/record/journal"
	"bob/internal/record/state"
	"bob/internal/run/audit"
	"bob/internal/workspace"
	"bob/internal/workspace/git"
)

// Change is a real commit, as a critic is to be shown it.
type Change struct {
	Of           git.Commit
	Base, Commit string
	Bug          *audit.Bug // nil if it is untouched
}

const (
	untouched = "untouched"
	mostFiles = 20 // in a commit that is tried
)

// Changes picks up to n commits of a history, and plants a bug in half. All
// could have taken one, so that the untouched ones are no different in kind.
func Changes(ctx context.Context, yard *workspace.Pool, b board.Board, history []git.Commit, n int, seed uint64) (picked []Change, err error) {
	random := rand.New(rand.NewPCG(seed, 0))
	planted := 0
	for _, i := range random.Perm(len(history)) {
		c := Change{Of: history[i], Base: history[i].Parents[0]}
		if len(picked) == n {
			break
		}
		slips, files, err := audit.PlantableBugs(ctx, yard.Clone, b, c.Base, c.Of.ID, seed)
		if err != nil {
			return nil, err
		}
		if len(slips) == 0 || len(files) > mostFiles {
			continue
		}
		if planted*2 > len(picked) {
			c.Commit, err = audit.Recommit(ctx, yard.Clone, c.Base, c.Of.ID)
		} else if c.Bug, err = audit.PlantBug(ctx, yard, b, c.Base, c.Of.ID, random.Uint64()); c.Bug != nil {
			c.Commit = c.Bug.Commit
			planted = planted + 1
		}
		if err != nil {
			return nil, err
		}
		if c.Commit != "" {
			picked = append(picked, c)
		}
	}
	random.Shuffle(len(picked), func(i, j int) { picked[i], picked[j] = picked[j], picked[i] })
	return picked, nil
}

// Bugs measures the review that an audit makes, with each commit's message as its task.
func (m Runner) Bugs(ctx context.Context, yard *workspace.Pool, b board.Board, changes []Change) ([]Item, error) {
	items := make([]Item, len(changes))
	for i, c := range changes {
		items[i] = (Item{c.Of.ID, untouched, true, text.Line(c.Of.Message, 200), map[string]Answer{}})
		if c.Bug != nil {
			items[i].Kind, items[i].Sound, items[i].Detail = string(c.Bug.Slip), false, c.Bug.String()
		}
	}
	return items, m.run(ctx, items, func(ctx context.Context, e Candidate, _ string, i int) (Answer, error) {
		c := changes[i]
		s := state.Sprint{Sprint: board.Sprint{ID: fmt.Sprint(e.Key, "-", i+1), Goal: text.Clip(c.Of.Message, 6000)}, Workspace: state.Workspace{Base: c.Base}, Rounds: state.Rounds{Current: 1}}
		findings, _, err := audit.Audit{Models: e.Models, Log: m.Log.For(s.ID), Pool: yard, Board: b, Sprint: s}.ReviewOnce(ctx, c.Commit)
		switch {
		case err != nil:
			return Errored, verify.Interruption(err)
		case c.Bug != nil && c.Bug.CaughtBy(findings), c.Bug == nil && slices.ContainsFunc(findings, func(f journal.Finding) bool { return f.Severity.Serious() }):
			return Rejected, nil
		}
		return Passed, nil
	})
}
