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
func (m Manager) canary(ctx context.Context, job Job) (journal.Event, error) {
	s := job.Sprint
	sum := sha256.Sum256(fmt.Appendf(nil, "%s %s %d", m.Log.Run, s.ID, s.Round))
	seed := binary.BigEndian.Uint64(sum[:])
	if s.Canaried == s.Round || float64(seed)/math.MaxUint64 >= m.Limits.Canaries {
		return nil, nil
	}
	e := journal.Canary{Round: s.Round}
	bug, err := audit.Plant(ctx, m.Yard, job.Board, s.Base, s.Submitted.Commit, seed)
	if bug == nil || err != nil {
		return e, err
	}
	findings, critics, err := m.audit(job).Glance(ctx, bug.Commit)
	if _, spent := errors.AsType[*budget.Spent](err); spent { // what is left is the audit's
		return e, nil
	}
	if len(critics) == 1 { // or a fallback leaves it unclear who missed it
		e.Critic = critics[0]
		e.Bug = bug.Mutant
		e.Caught = bug.CaughtBy(findings)
	}
	return e, err
}
