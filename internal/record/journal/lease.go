package journal

import (
	"cmp"
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"time"

	"bob/internal/base/wait"
)

// A file lock works only on one machine, so each process that writes to a shared journal also renews a lease in Postgres.
// A lease that has missed its heartbeat may be revoked, and from then on its log refuses every write.
// A process that was only paused, and wakes up, can therefore record nothing and reserve no money.

// LeaseSpec describes a lease on a run.
type LeaseSpec struct {
	// Node is the node that the lease is for. It is empty for the process that owns the run.
	Node string
	// Home identifies the machine and its BOB_HOME.
	Home string
	// Timeout is how long the lease lasts without a heartbeat.
	Timeout time.Duration
}

var (
	// ErrLeased says that another machine has a live lease on the same run and node.
	ErrLeased = errors.New("a process on another machine is running it")
	// ErrLeaseRevoked says that the log's lease was revoked or taken over, so the log may no longer write.
	ErrLeaseRevoked = errors.New("this process missed its heartbeat, and its work was taken over")
)

// heartbeatsPerTimeout is how many heartbeats are sent within a lease's timeout.
const heartbeatsPerTimeout = 6

// Lease acquires a lease. In the same transaction it records the events that decide returns, as [Log.Transact] does.
//
// The log that it returns may write until release is called or the lease is lost. Either cancels leaseCtx.
// The caller must already have the matching file lock in its own home. An earlier lease from that home is
// then known to belong to a dead process, and is replaced without waiting for it to expire.
func (l Log) Lease(ctx context.Context, spec LeaseSpec, decide func() ([]Event, error)) (
	leased Log, leaseCtx context.Context, release func(), err error,
) {
	token := rand.Text()
	var refusal error
	err = l.write(ctx, func(ctx context.Context, tx *sql.Tx) (events []Event, _ error) {
		var leasedElsewhere bool
		err := tx.QueryRowContext(ctx, `SELECT EXISTS (SELECT FROM live_leases WHERE run = $1 AND node = $2 AND home <> $3)`,
			l.Run, spec.Node, spec.Home).Scan(&leasedElsewhere)
		if err != nil {
			return nil, err
		}
		events, refusal = decide()
		if leasedElsewhere {
			refusal = ErrLeased
		}
		if refusal != nil {
			return nil, refusal
		}
		// The column "patience" is the lease's timeout.
		_, err = tx.ExecContext(ctx, `INSERT INTO leases (run, node, token, home, patience) VALUES ($1, $2, $3, $4, make_interval(secs => $5))
			ON CONFLICT (run, node) DO UPDATE SET token = $3, home = $4, patience = excluded.patience, beat = excluded.beat`,
			l.Run, spec.Node, token, spec.Home, spec.Timeout.Seconds())
		return events, err
	})
	if err != nil {
		return l, nil, nil, cmp.Or(refusal, err)
	}
	l.Node = spec.Node
	l.token = token

	// The heartbeat goes on while an interrupted run shuts down.
	heartbeatCtx, stopHeartbeat := context.WithCancel(context.WithoutCancel(ctx))
	leaseCtx, cancel := context.WithCancelCause(ctx)
	go l.sendHeartbeats(heartbeatCtx, spec.Timeout/heartbeatsPerTimeout, cancel)
	release = func() {
		stopHeartbeat()
		cancel(nil)
		// If the lease cannot be deleted, it expires by itself.
		_, _ = l.journal.db.ExecContext(context.WithoutCancel(ctx), `DELETE FROM leases WHERE token = $1`, token)
	}
	return l, leaseCtx, release, nil
}

// sendHeartbeats renews the log's lease until ctx ends. If the lease is gone, it calls onLost.
func (l Log) sendHeartbeats(ctx context.Context, interval time.Duration, onLost context.CancelCauseFunc) {
	const renew = `UPDATE leases SET beat = clock_timestamp() WHERE token = $1 RETURNING true`
	for wait.Sleep(ctx, interval) == nil {
		err := l.journal.db.QueryRowContext(ctx, renew, l.token).Scan(new(bool))
		if errors.Is(err, sql.ErrNoRows) {
			onLost(ErrLeaseRevoked)
			return
		}
	}
}

// fence makes a Postgres transaction the only one that writes, as SQLite does by itself. It returns ErrFenced
// if the log's lease is gone.
func (l Log) fence(ctx context.Context, tx *sql.Tx) error {
	const writeLockID = 0x626f62 // "bob"
	if _, err := tx.ExecContext(ctx, `SELECT pg_advisory_xact_lock($1)`, writeLockID); err != nil {
		return err
	}
	if l.token == "" {
		return nil
	}
	err := tx.QueryRowContext(ctx, `SELECT true FROM leases WHERE token = $1`, l.token).Scan(new(bool))
	if errors.Is(err, sql.ErrNoRows) {
		return ErrLeaseRevoked
	}
	return err
}

// LeaseHolder returns the home of the live process that owns the log's run, or "" if there is none.
func (l Log) LeaseHolder(ctx context.Context) (home string, err error) {
	err = l.journal.queryValue(ctx, &home, `SELECT coalesce(max(home), '') FROM live_leases WHERE run = $1 AND node = ''`, l.Run)
	return home, err
}

// LiveNodes lists the nodes of the log's run that have not missed their heartbeat.
func (l Log) LiveNodes(ctx context.Context) ([]string, error) {
	return l.journal.queryStrings(ctx, `SELECT node FROM live_leases WHERE run = $1 AND node <> ''`, l.Run)
}

// LeasedRuns lists the runs that a live process owns.
func (j *Journal) LeasedRuns(ctx context.Context) ([]string, error) {
	return j.queryStrings(ctx, `SELECT id FROM runs JOIN live_leases ON run = id AND node = '' ORDER BY started`)
}

// RevokeLease deletes a node's lease, and records in the same transaction that the node has left.
func (l Log) RevokeLease(ctx context.Context, left NodeLeft) error {
	return l.write(ctx, func(ctx context.Context, tx *sql.Tx) ([]Event, error) {
		_, err := tx.ExecContext(ctx, `DELETE FROM leases WHERE run = $1 AND node = $2`, l.Run, left.Node)
		return []Event{left}, err
	})
}
