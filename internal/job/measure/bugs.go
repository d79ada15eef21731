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

// Change is a commit for a critic to review: a real one, with or without a planted bug.
type Change struct {
	// Of is the commit of the user's history from which the change was made.
	Of           git.Commit
	Base, Commit string
	// Bug is nil if no bug was planted.
	Bug *audit.Bug
}

const (
	// untouched is the kind of a change with no planted bug.
	untouched = "untouched"
	// maxFiles is the most files that a commit may change and still be used.
	maxFiles = 20
)

// PickChanges picks up to n commits of a history, and plants a bug in half of them. It picks only commits that could take a
// bug, so that the untouched ones do not differ in any other way.
func PickChanges(
	ctx context.Context, pool *workspace.Pool, b board.Board, history []git.Commit, n int, seed uint64,
) (picked []Change, err error) {
	random := rand.New(rand.NewPCG(seed, 0))
	planted := 0
	for _, i := range random.Perm(len(history)) {
		c := Change{Of: history[i], Base: history[i].Parents[0]}
		if len(picked) == n {
			break
		}
		kinds, files, err := audit.PlantableBugs(ctx, pool.Clone, b, c.Base, c.Of.ID, seed)
		if err != nil {
			return nil, err
		}
		if len(kinds) == 0 || len(files) > maxFiles {
			continue
		}
		if planted*2 > len(picked) {
			c.Commit, err = audit.Recommit(ctx, pool.Clone, c.Base, c.Of.ID)
		} else {
			c.Bug, err = audit.PlantBug(ctx, pool, b, c.Base, c.Of.ID, random.Uint64())
		}
		if c.Bug != nil {
			c.Commit = c.Bug.Commit
			planted++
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

// Bugs measures the audit's review of each change. The commit's message serves as the sprint's goal.
func (r Runner) Bugs(ctx context.Context, pool *workspace.Pool, b board.Board, changes []Change) ([]Item, error) {
	items := make([]Item, len(changes))
	for i, c := range changes {
		items[i] = Item{
			ID:      c.Of.ID,
			Kind:    untouched,
			Sound:   true,
			Detail:  text.Line(c.Of.Message, 200),
			Answers: map[string]Answer{},
		}
		if c.Bug != nil {
			items[i].Kind = string(c.Bug.Slip)
			items[i].Sound = false
			items[i].Detail = c.Bug.String()
		}
	}
	return items, r.collectAnswers(ctx, items, func(ctx context.Context, candidate Candidate, _ string, i int) (Answer, error) {
		c := changes[i]
		s := state.Sprint{
			Sprint:    board.Sprint{ID: fmt.Sprint(candidate.Key, "-", i+1), Goal: text.Clip(c.Of.Message, 6000)},
			Workspace: state.Workspace{Base: c.Base},
			Rounds:    state.Rounds{Current: 1},
		}
		review := audit.Audit{Models: candidate.Models, Log: r.Log.For(s.ID), Pool: pool, Board: b, Sprint: s}
		findings, _, err := review.ReviewOnce(ctx, c.Commit)
		switch {
		case err != nil:
			return Errored, verify.Interruption(err)
		case c.rejectedBy(findings):
			return Rejected, nil
		}
		return Passed, nil
	})
}

// rejectedBy reports whether findings reject the change. For a planted bug, only a finding that points at the bug counts.
func (c Change) rejectedBy(findings []journal.Finding) bool {
	if c.Bug != nil {
		return c.Bug.CaughtBy(findings)
	}
	return slices.ContainsFunc(findings, func(f journal.Finding) bool { return f.Severity.Serious() })
}
