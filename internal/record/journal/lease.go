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

// Between machines, a lease stands in for a lock. One that has missed its heartbeat may be
// taken away, and from then on its log refuses every write. So a process that was
// only paused, and wakes up, can record nothing and reserve no money.

// LeaseSpec is what a lease is for.
type LeaseSpec struct {
	Node    string        // "" for the process that holds the run
	Home    string        // the machine and its BOB_HOME
	Timeout time.Duration // without a heartbeat
}

// The errors of leases.
var (
	ErrLeased = errors.New("a process on another machine holds it")
	ErrFenced = errors.New("this process missed its heartbeat, and its work was taken over")
)

const beatsInPatience = 6

// Lease takes a seat, and records with that the events that decide returns, as in [Log.Decide].
// Its log may write until release, or until the seat is taken away, which ends held.
// The caller must have the seat's lock in its own home, so an earlier lease from there is a dead process's.
func (l Log) Lease(ctx context.Context, s LeaseSpec, decide func() ([]Event, error)) (leased Log, held context.Context, release func(), err error) {
	token := rand.Text()
	var refusal error
	err = l.write(ctx, func(ctx context.Context, tx *sql.Tx) (events []Event, _ error) {
		var taken bool
		err := tx.QueryRowContext(ctx, `SELECT EXISTS (SELECT FROM live_leases WHERE run = $1 AND node = $2 AND home <> $3)`, l.Run, s.Node, s.Home).Scan(&taken)
		if err != nil {
			return nil, err
		}
		events, refusal = decide()
		if taken {
			refusal = ErrLeased
		}
		if refusal != nil {
			return nil, refusal
		}
		_, err = tx.ExecContext(ctx, `INSERT INTO leases (run, node, token, home, patience) VALUES ($1, $2, $3, $4, make_interval(secs => $5))
			ON CONFLICT (run, node) DO UPDATE SET token = $3, home = $4, patience = excluded.patience, beat = excluded.beat`,
			l.Run, s.Node, token, s.Home, s.Timeout.Seconds())
		return events, err
	})
	if err != nil {
		return l, nil, nil, cmp.Or(refusal, err)
	}
	l.Node = s.Node
	l.token = token
	// The heartbeat goes on while an interrupted run winds down.
	beating, stop := context.WithCancel(context.WithoutCancel(ctx))
	held, lose := context.WithCancelCause(ctx)
	go l.beat(beating, s.Timeout/beatsInPatience, lose)
	return l, held, func() {
		stop()
		lose(nil)
		_, _ = l.journal.db.ExecContext(context.WithoutCancel(ctx), `DELETE FROM leases WHERE token = $1`, token) // or it runs out
	}, nil
}

func (l Log) beat(ctx context.Context, every time.Duration, lose context.CancelCauseFunc) {
	for wait.Sleep(ctx, every) == nil {
		err := l.journal.db.QueryRowContext(ctx, `UPDATE leases SET beat = clock_timestamp() WHERE token = $1 RETURNING true`, l.token).Scan(new(bool))
		if errors.Is(err, sql.ErrNoRows) {
			lose(ErrFenced)
			return
		}
	}
}

// fence makes a transaction the only one that writes, as SQLite does by itself, and checks the log's lease.
func (l Log) fence(ctx context.Context, tx *sql.Tx) error {
	const writing = 0x626f62 // "bob"
	if _, err := tx.ExecContext(ctx, `SELECT pg_advisory_xact_lock($1)`, writing); err != nil || l.token == "" {
		return err
	}
	err := tx.QueryRowContext(ctx, `SELECT true FROM leases WHERE token = $1`, l.token).Scan(new(bool))
	if errors.Is(err, sql.ErrNoRows) {
		return ErrFenced
	}
	return err
}

// LeaseHolder is the home of the live process that holds the log's run, or "".
func (l Log) LeaseHolder(ctx context.Context) (home string, err error) {
	err = l.journal.scan(ctx, &home, `SELECT coalesce(max(home), '') FROM live_leases WHERE run = $1 AND node = ''`, l.Run)
	return home, err
}

// LiveNodes lists the nodes of the log's run that have not missed their heartbeat.
func (l Log) LiveNodes(ctx context.Context) ([]string, error) {
	return l.journal.names(ctx, `SELECT node FROM live_leases WHERE run = $1 AND node <> ''`, l.Run)
}

// LeasedRuns lists the runs that a live process holds.
func (j *Journal) LeasedRuns(ctx context.Context) ([]string, error) {
	return j.names(ctx, `SELECT id FROM runs JOIN live_leases ON run = id AND node = '' ORDER BY started`)
}

// RevokeLease takes a node's lease away.
func (l Log) RevokeLease(ctx context.Context, left NodeLeft) error {
	return l.write(ctx, func(ctx context.Context, tx *sql.Tx) ([]Event, error) {
		_, err := tx.ExecContext(ctx, `DELETE FROM leases WHERE run = $1 AND node = $2`, l.Run, left.Node)
		return []Event{left}, err
	})
}
