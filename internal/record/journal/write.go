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

// Charge changes the balance of an account.
type Charge struct {
	// Account names the account, which sums up what one cap limits.
	Account string `json:"account"`
	// Amount is added to the balance. It is in the account's unit: [Money] or tokens.
	Amount int64 `json:"amount"`
	// Cap is the highest balance that the charge may lead to. 0 means that there is no cap.
	Cap int64 `json:"-"`
}

// OverCapError says that a charge was refused because of its cap. Nothing was written.
type OverCapError struct {
	Charge
	// Balance is the account's balance without the charge.
	Balance int64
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

// Charge records events as Append does, and applies charges in the same transaction. That is what enforces a
// cap across goroutines, processes and crashes.
func (l Log) Charge(ctx context.Context, charges []Charge, events ...Event) error {
	return l.write(ctx, func(ctx context.Context, tx *sql.Tx) ([]Event, error) {
		return events, charge(ctx, tx, charges)
	})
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

// Transact records the events that decide returns. No other process can write while decide runs, so what it
// reads from the journal is still true when its events are recorded. After an outage, decide may be called
// again.
func (l Log) Transact(ctx context.Context, decide func() ([]Event, error)) error {
	var refusal error
	err := l.write(ctx, func(context.Context, *sql.Tx) (events []Event, _ error) {
		events, refusal = decide()
		return events, refusal
	})
	return cmp.Or(refusal, err)
}

// prepareFunc does a transaction's other work, and returns the events to record in it.
type prepareFunc func(context.Context, *sql.Tx) ([]Event, error)

// write is the one way in which events are stored.
func (l Log) write(ctx context.Context, prepare prepareFunc) error {
	l.journal.writeMu.Lock()
	defer l.journal.writeMu.Unlock()
	var lastInserted row
	err := l.journal.retryOutage(ctx, func(ctx context.Context) error {
		return l.tryWrite(ctx, prepare, &lastInserted)
	})
	if err != nil {
		return fmt.Errorf("write the journal: %w", err)
	}
	return nil
}

// row is an event as it was stored.
type row struct {
	seq, at int64
	data    string
}

// tryWrite runs one transaction. The connection may break after a commit and before its answer, so each try
// leaves a row that it inserted in lastInserted. If the next try finds that row stored, it writes nothing.
func (l Log) tryWrite(ctx context.Context, prepare prepareFunc, lastInserted *row) error {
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
	if *lastInserted != (row{}) {
		err := tx.QueryRowContext(ctx, `SELECT true FROM events WHERE seq = $1 AND at = $2 AND data = $3`,
			lastInserted.seq, lastInserted.at, lastInserted.data).Scan(new(bool))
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
		inserted, err := l.insert(ctx, tx, e)
		if err != nil {
			return err
		}
		*lastInserted = inserted
	}
	if err := tx.Commit(); err != nil {
		return err
	}
	crashPoint("after", events)
	return nil
}

func (l Log) insert(ctx context.Context, tx *sql.Tx, e Event) (row, error) {
	data, err := json.Marshal(e)
	if err != nil {
		return row{}, err
	}
	redacted := l.journal.secrets.Replace(string(data))
	r := row{at: time.Now().UnixMilli(), data: strings.ToValidUTF8(redacted, "\uFFFD")}
	err = tx.QueryRowContext(ctx, `INSERT INTO events (run, sprint, thread, at, kind, data) VALUES ($1, $2, $3, $4, $5, $6) RETURNING seq`,
		l.Run, l.Sprint, threadOf(e), r.at, e.Kind(), r.data).Scan(&r.seq)
	return r, err
}
