package run

import (
	"context"
	"errors"
	"path/filepath"
	"slices"

	"bob/internal/record/journal"
	"bob/internal/record/state"
	"bob/internal/run/gate"
	"bob/internal/workspace/corpus"
)

// takeCorpora clones the board's corpora, and readies the gates that read them.
// A resume is a person's word to go on from how they are now.
func (c *Scheduler) takeCorpora(ctx context.Context) error {
	r, err := state.Load(ctx, c.Sprints.Log)
	if err != nil {
		return err
	}
	c.corpora = corpus.NewSet(filepath.Join(c.Sprints.Pool.Dir, "corpora"), r.Board.Corpora)
	var events []journal.Event
	for _, live := range c.corpora {
		if !slices.ContainsFunc(r.Corpora, func(was journal.Corpus) bool { return was.Path == live.Path }) {
			continue
		}
		if moved, ok := errors.AsType[*corpus.ChangedError](live.Check(ctx)); ok {
			events = append(events, journal.Warned{Text: moved.Error() + "; the run goes on with a new clone of it"})
		}
	}
	c.Sprints.Gates, err = gate.Open(ctx, c.Sprints.Pool, c.Sprints.Log, c.corpora)
	if err != nil || len(c.corpora)+len(r.Corpora) == 0 {
		return err
	}
	return c.Sprints.Log.Append(ctx, append(events, journal.CorporaCloned{Corpora: c.Sprints.Gates.Corpora})...)
}

// lastLook shows that the corpora have not moved. A green run has just had that shown.
func (c *Scheduler) lastLook(ctx context.Context) error {
	green, err := state.Read(ctx, c.State, (*state.Run).Green)
	if err == nil && !green {
		err = c.corpora.Check(ctx)
	}
	if err != nil || len(c.corpora) == 0 {
		return err
	}
	return c.Sprints.Log.Append(ctx, journal.CorporaChecked{})
}
