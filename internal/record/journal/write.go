package journal

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"
)

// Charge moves an account's balance, in money or in tokens.
type Charge struct {
	Account string `json:"account"`
	Amount  int64  `json:"amount"`
	Cap     int64  `json:"-"` // the most that the balance may become; 0 is no cap
}

// OverCapError is the refusal of a charge. Nothing was written.
type OverCapError struct {
	Charge
	Balance int64 // without the charge
}

func (e *OverCapError) Error() string { return "over the cap of " + e.Account }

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
			return &OverCapError{Charge: c, Balance: balance - c.Amount}
		}
	}
	return nil
}

// Transact records the events that decide returns. No process can write while it
// runs, so what it reads of the journal is still true when they are recorded. It may be called again.
func (l Log) Transact(ctx context.Context, decide func() ([]Event, error)) error {
	var refusal error
	err := l.write(ctx, func(context.Context, *sql.Tx) (events []Event, _ error) {
		events, refusal = decide()
		return events, refusal
	})
	return cmp.Or(refusal, err)
}

type prepare func(context.Context, *sql.Tx) ([]Event, error)

func (l Log) write(ctx context.Context, prepare prepare) error {
	l.journal.writing.Lock()
	defer l.journal.writing.Unlock()
	var unsure *row
	if err := l.journal.patiently(ctx, func(ctx context.Context) error { return l.try(ctx, prepare, &unsure) }); err != nil {
		return fmt.Errorf("write the journal: %w", err)
	}
	return nil
}

// row is an event as it was stored.
type row struct {
	seq, at int64
	data    string
}

// try is one transaction. If the answer to its commit is lost, unsure is one
// of its rows, by which the next try can tell whether it went through.
func (l Log) try(ctx context.Context, prepare prepare, unsure **row) error {
	tx, err := l.journal.db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer tx.Rollback() //nolint:errcheck // does nothing after a commit
	if l.journal.shared {
		if err := l.fence(ctx, tx); err != nil {
			return err
		}
	}
	if r := *unsure; r != nil {
		err := tx.QueryRowContext(ctx, `SELECT true FROM events WHERE seq = $1 AND at = $2 AND data = $3`, r.seq, r.at, r.data).Scan(new(bool))
		if !errors.Is(err, sql.ErrNoRows) {
			return err
		}
	}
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
		r := &row{at: time.Now().UnixMilli(), data: strings.ToValidUTF8(l.journal.secrets.Replace(string(data)), "\uFFFD")}
		if err := tx.QueryRowContext(ctx, `INSERT INTO events (run, sprint, thread, at, kind, data) VALUES ($1, $2, $3, $4, $5, $6) RETURNING seq`,
			l.Run, l.Sprint, threadOf(e), r.at, e.Kind(), r.data).Scan(&r.seq); err != nil {
			return err
		}
		*unsure = r
	}
	if err := tx.Commit(); err != nil {
		return err
	}
	crashPoint("after", events)
	return nil
}
