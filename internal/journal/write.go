package journal

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"time"
)

// Charge moves an account's balance, in money or in tokens.
type Charge struct {
	Account string `json:"account"`
	Amount  int64  `json:"amount"`
	Cap     int64  `json:"-"` // the most that the balance may become; 0 is no cap
}

// OverCap is the refusal of a charge. Nothing was written.
type OverCap struct {
	Charge
	Balance int64 // without the charge
}

func (e *OverCap) Error() string { return "over the cap of " + e.Account }

// Begin records a new run in a repository, and returns its log.
func (j *Journal) Begin(ctx context.Context, run string, started RunStarted, charges []Charge, more ...Event) (Log, error) {
	log := j.Log(run)
	return log, log.write(ctx, func(ctx context.Context, tx *sql.Tx) ([]Event, error) {
		_, err := tx.ExecContext(ctx, `INSERT INTO runs (id, repo, started) VALUES ($1, $2, $3)`,
			run, started.Repo, time.Now().UnixMicro())
		return append([]Event{started}, more...), errors.Join(err, charge(ctx, tx, charges))
	})
}

// Append records all of the events durably, or none.
func (l Log) Append(ctx context.Context, events ...Event) error {
	return l.Charge(ctx, nil, events...)
}

// Charge is Append with charges in the same transaction, which is what makes a
// cap hold across goroutines, processes and crashes.
func (l Log) Charge(ctx context.Context, charges []Charge, events ...Event) error {
	return l.write(ctx, func(ctx context.Context, tx *sql.Tx) ([]Event, error) { return events, charge(ctx, tx, charges) })
}

func charge(ctx context.Context, tx *sql.Tx, charges []Charge) error {
	for _, c := range charges {
		var balance int64
		err := tx.QueryRowContext(ctx, `INSERT INTO accounts (name, balance) VALUES ($1, $2)
			ON CONFLICT (name) DO UPDATE SET balance = accounts.balance + $2 RETURNING balance`,
			c.Account, c.Amount).Scan(&balance)
		if err != nil {
			return err
		}
		if c.Cap > 0 && balance > c.Cap {
			return &OverCap{Charge: c, Balance: balance - c.Amount}
		}
	}
	return nil
}

// Decide records the events that decide returns. No process can write while it
// runs, so what it reads of the journal is still true when they are recorded.
func (l Log) Decide(ctx context.Context, decide func() ([]Event, error)) error {
	var refusal error
	err := l.write(ctx, func(context.Context, *sql.Tx) (events []Event, _ error) {
		events, refusal = decide()
		return events, refusal
	})
	return cmp.Or(refusal, err)
}

func (l Log) write(ctx context.Context, prepare func(context.Context, *sql.Tx) ([]Event, error)) (err error) {
	defer func() {
		if err != nil {
			err = fmt.Errorf("write the journal: %w", err)
		}
	}()
	// What has happened is recorded even while the run is being stopped.
	ctx = context.WithoutCancel(ctx)
	l.journal.writing.Lock()
	defer l.journal.writing.Unlock()

	tx, err := l.journal.db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer tx.Rollback() //nolint:errcheck // does nothing after a commit
	events, err := prepare(ctx, tx)
	if err != nil {
		return err
	}
	crashPoint("before", events)
	for _, e := range events {
		data, err := json.Marshal(e)
		if err != nil {
			return err
		}
		if _, err := tx.ExecContext(ctx, `INSERT INTO events (run, sprint, thread, at, kind, data) VALUES ($1, $2, $3, $4, $5, $6)`,
			l.Run, l.Sprint, threadOf(e), time.Now().UnixMilli(), e.Kind(), l.journal.secrets.Replace(string(data))); err != nil {
			return err
		}
	}
	if err := tx.Commit(); err != nil {
		return err
	}
	crashPoint("after", events)
	return nil
}
