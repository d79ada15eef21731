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

// openGates sets s.Sprints.Gates. That clones the board's corpora, which the gates read, and openGates returns them.
// A corpus that changed since the run last cloned it only causes a warning, because the user chose to resume.
func (s *Scheduler) openGates(ctx context.Context) (corpus.Set, error) {
	r, err := state.Load(ctx, s.Sprints.Log)
	if err != nil {
		return nil, err
	}
	corpora := corpus.NewSet(filepath.Join(s.Sprints.Pool.Dir, "corpora"), r.Board.Corpora)
	var events []journal.Event
	for _, c := range corpora {
		clonedBefore := slices.ContainsFunc(r.Corpora, func(recorded journal.Corpus) bool { return recorded.Path == c.Path })
		if !clonedBefore {
			continue
		}
		if changed, ok := errors.AsType[*corpus.ChangedError](c.Check(ctx)); ok {
			events = append(events, journal.Warned{Text: changed.Error() + "; the run goes on with a new clone of it"})
		}
	}
	s.Sprints.Gates, err = gate.Open(ctx, s.Sprints.Pool, s.Sprints.Log, corpora)
	if err != nil {
		return nil, err
	}
	s.Sprints.Gates.Lenient = !r.StrictBaseline
	if len(corpora)+len(r.Corpora) == 0 {
		return corpora, nil
	}
	events = append(events, journal.CorporaCloned{Corpora: s.Sprints.Gates.Corpora})
	return corpora, s.Sprints.Log.Append(ctx, events...)
}

// recordCorporaUnchanged checks that the run has left its corpora as they were, and records that.
func (d *dispatcher) recordCorporaUnchanged(ctx context.Context) error {
	if len(d.corpora) == 0 {
		return nil
	}
	green, err := state.Read(ctx, d.state, (*state.Run).Green)
	if err != nil {
		return err
	}
	// A green run's last step has just checked them.
	if !green {
		if err := d.corpora.Check(ctx); err != nil {
			return err
		}
	}
	return d.log.Append(ctx, journal.CorporaChecked{})
}
