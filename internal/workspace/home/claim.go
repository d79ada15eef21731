package home

import (
	"context"
	"errors"
	"os"
	"slices"
	"time"

	"bob/internal/record/journal"
)

// DefaultLeaseTimeout is how long a process may go without a heartbeat before another may take over its work.
const DefaultLeaseTimeout = 30 * time.Second

// Claim is the exclusive right of this process to work on a run or a job.
type Claim struct {
	// Log refuses every write once the claim is lost.
	Log journal.Log
	// Valid is cancelled if another machine takes the work over.
	Valid   context.Context
	Release func()
}

// Claim locks a run or a job on this machine, together with any extra locks. If machines share the journal, it also
// leases it. It returns [ErrLocked] if another process, here or elsewhere, has it.
func (h *Home) Claim(ctx context.Context, id string, extraLocks ...string) (Claim, error) {
	unlock, err := h.Lock(ctx, slices.Concat(extraLocks, []string{id})...)
	if err != nil {
		return Claim{}, err
	}
	log := h.Journal.Log(id)
	if !h.Journal.Shared() {
		return Claim{Log: log, Valid: context.Background(), Release: unlock}, nil
	}
	spec := journal.LeaseSpec{Home: h.Machine(), Timeout: DefaultLeaseTimeout}
	noEvents := func() ([]journal.Event, error) { return nil, nil }
	log, valid, endLease, err := log.Lease(context.WithoutCancel(ctx), spec, noEvents)
	if errors.Is(err, journal.ErrLeased) {
		err = ErrLocked
	}
	if err != nil {
		unlock()
		return Claim{}, err
	}
	release := func() {
		endLease()
		unlock()
	}
	return Claim{Log: log, Valid: valid, Release: release}, nil
}

// Machine returns the name that identifies this home in leases. If two homes had the same name, one would end the
// other's lease early, which is safe because the loser can no longer write.
func (h *Home) Machine() string {
	host, _ := os.Hostname()
	return host + ":" + h.Root
}

// IsLive reports whether a process on any machine is working on a run or a job.
func (h *Home) IsLive(ctx context.Context, id string) (bool, error) {
	if locked, err := h.IsLocked(id); locked || err != nil {
		return locked, err
	}
	return h.IsLeasedElsewhere(ctx, id)
}

// IsLeasedElsewhere reports whether another machine has the lease of a run or a job.
func (h *Home) IsLeasedElsewhere(ctx context.Context, id string) (bool, error) {
	if !h.Journal.Shared() {
		return false, nil
	}
	holder, err := h.Journal.Log(id).LeaseHolder(ctx)
	return holder != "" && holder != h.Machine(), err
}
