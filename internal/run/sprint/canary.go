package sprint

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"math"

	"bob/internal/model/budget"
	"bob/internal/record/journal"
	"bob/internal/record/state"
)

// canaryDue reports whether the sprint's current round is drawn for a canary that has not run yet, and returns its seed.
// The rate is the fraction of rounds to draw. The draw is a hash, so a resumed run draws the same rounds.
func canaryDue(run string, s state.Sprint, rate float64) (seed uint64, due bool) {
	sum := sha256.Sum256(fmt.Appendf(nil, "%s %s %d", run, s.ID, s.Rounds.Current))
	seed = binary.BigEndian.Uint64(sum[:])
	drawn := float64(seed)/math.MaxUint64 < rate
	return seed, drawn && s.Rounds.LastCanary != s.Rounds.Current
}

// runCanary tests a critic: it plants a bug in a copy of the submitted commit, and records whether a review catches it.
// The event names no critic if the canary could not be run, or cannot be scored.
func (l Loop) runCanary(ctx context.Context, in Input, seed uint64) (journal.Event, error) {
	canary := journal.Canary{Round: in.Sprint.Rounds.Current}
	bug, err := l.Auditor.PlantBug(ctx, in, seed)
	if bug == nil || err != nil {
		return canary, err
	}
	findings, critics, err := l.Auditor.ReviewOnce(ctx, in, bug.Commit)
	if _, capped := errors.AsType[*budget.CapError](err); capped {
		// Whatever money is left is kept for the real audit.
		return canary, nil
	}
	// After a fallback several critics have taken part, and it is unclear which of them missed the bug.
	if len(critics) == 1 {
		canary.Critic = critics[0]
		canary.Bug = bug.Mutant
		canary.Caught = bug.CaughtBy(findings)
	}
	return canary, err
}
