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
	"bob/internal/run/audit"
)

// canary has a share of the commits that are about to be audited first reviewed
// with a planted bug. It returns nil for one that is not, or has been.
func (m Runner) canary(ctx context.Context, in Input) (journal.Event, error) {
	s := in.Sprint
	sum := sha256.Sum256(fmt.Appendf(nil, "%s %s %d", m.Log.Run, s.ID, s.Rounds.Current))
	seed := binary.BigEndian.Uint64(sum[:])
	if s.Rounds.LastCanary == s.Rounds.Current || float64(seed)/math.MaxUint64 >= m.Limits.Canaries {
		return nil, nil
	}
	e := journal.Canary{Round: s.Rounds.Current}
	bug, err := audit.PlantBug(ctx, m.Pool, in.Board, s.Workspace.Base, s.Verdicts.Submitted.Commit, seed)
	if bug == nil || err != nil {
		return e, err
	}
	findings, critics, err := m.audit(in).ReviewOnce(ctx, bug.Commit)
	if _, spent := errors.AsType[*budget.CapError](err); spent { // what is left is the audit's
		return e, nil
	}
	if len(critics) == 1 { // or a fallback leaves it unclear who missed it
		e.Critic = critics[0]
		e.Bug = bug.Mutant
		e.Caught = bug.CaughtBy(findings)
	}
	return e, err
}
