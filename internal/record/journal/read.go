package journal

import (
	"context"
	"crypto/sha256"
	"database/sql"
	"errors"
	"fmt"
	"time"
)

// Entry is an event with its place in the journal.
type Entry struct {
	// Seq numbers the events of the whole journal, in the order in which they were written.
	Seq int64 `json:"seq"`
	// At is the time when the event was written.
	At time.Time `json:"at"`
	// Sprint is the sprint that the event belongs to. It is empty for an event of the run as a whole.
	Sprint string `json:"sprint,omitempty"`
	Kind   Kind   `json:"kind"`
	Event  Event  `json:"data"`
	// Stored is the event's JSON, byte for byte as it was written.
	Stored []byte `json:"-"`
}

// NewEntry decodes a stored event.
func NewEntry(seq, unixMilli int64, sprint string, kind Kind, data []byte) (Entry, error) {
	event, err := decode(kind, data)
	return Entry{Seq: seq, At: time.UnixMilli(unixMilli), Sprint: sprint, Kind: kind, Event: event, Stored: data}, err
}

// Chain returns the digest of a run's record up to this entry, given the digest up to the entry before.
func (e Entry) Chain(previous string) string {
	chained := fmt.Appendf(nil, "%s\n%d\n%s\n%s\n%s", previous, e.At.UnixMilli(), e.Sprint, e.Kind, e.Stored)
	return fmt.Sprintf("%x", sha256.Sum256(chained))
}

// Events returns the run's events after a sequence number, without the bulky
// ones that belong to a thread.
func (l Log) Events(ctx context.Context, after int64) ([]Entry, error) {
	return l.Thread(ctx, "", after)
}

// Thread returns the events of one thread after a sequence number.
func (l Log) Thread(ctx context.Context, thread string, after int64) ([]Entry, error) {
	return l.read(ctx, `SELECT seq, at, sprint, kind, data FROM events WHERE run = $1 AND thread = $2 AND seq > $3 ORDER BY seq`,
		l.Run, thread, after)
}

// AllEvents returns the run's events after a sequence number, including those of every thread.
func (l Log) AllEvents(ctx context.Context, after int64) ([]Entry, error) {
	// Appending '' to run keeps the database from using the index by thread, so that it reads only the rows
	// after that number.
	return l.read(ctx, `SELECT seq, at, sprint, kind, data FROM events WHERE run || '' = $1 AND seq > $2 ORDER BY seq`, l.Run, after)
}

func (l Log) read(ctx context.Context, query string, args ...any) ([]Entry, error) {
	return queryRows(ctx, l.journal, query, args, func(rows *sql.Rows) (e Entry, err error) {
		var at int64
		var data []byte
		if err := rows.Scan(&e.Seq, &at, &e.Sprint, &e.Kind, &data); err != nil {
			return e, err
		}
		e, err = NewEntry(e.Seq, at, e.Sprint, e.Kind, data)
		if err != nil {
			return e, fmt.Errorf("event %d: %w", e.Seq, err)
		}
		return e, nil
	})
}

// queryRows runs a query, and returns what scan makes of each row.
func queryRows[T any](ctx context.Context, j *Journal, query string, args []any, scan func(*sql.Rows) (T, error)) (all []T, err error) {
	err = j.retryOutage(ctx, func(ctx context.Context) error {
		// An earlier try may have read some of the rows.
		all = nil
		rows, err := j.db.QueryContext(ctx, query, args...)
		if err != nil {
			return err
		}
		defer rows.Close()
		for rows.Next() {
			one, err := scan(rows)
			if err != nil {
				return err
			}
			all = append(all, one)
		}
		return rows.Err()
	})
	if err != nil {
		return nil, fmt.Errorf("read the journal: %w", err)
	}
	return all, nil
}

// Suite returns the last result in a suite's thread, and its sequence number,
// which is 0 if there is none.
func (l Log) Suite(ctx context.Context, thread string) (last SuiteRan, seq int64, err error) {
	entries, err := l.Thread(ctx, thread, 0)
	for _, e := range entries {
		if ran, ok := e.Event.(SuiteRan); ok {
			last = ran
			seq = e.Seq
		}
	}
	return last, seq, err
}

// HasEntry reports whether the run has an entry of that number and time.
func (l Log) HasEntry(ctx context.Context, seq int64, at time.Time) bool {
	const query = `SELECT true FROM events WHERE seq = $1 AND run = $2 AND at = $3`
	return l.journal.queryValue(ctx, new(bool), query, seq, l.Run, at.UnixMilli()) == nil
}

// Balance returns what an account has been charged, open reservations included.
func (l Log) Balance(ctx context.Context, account string) (int64, error) {
	var balance int64
	err := l.journal.queryValue(ctx, &balance, `SELECT balance FROM accounts WHERE name = $1`, account)
	if errors.Is(err, sql.ErrNoRows) {
		return 0, nil
	}
	return balance, err
}

// Runs lists the runs of a repository, the latest first. If repo is empty, it lists those of all
// repositories.
func (j *Journal) Runs(ctx context.Context, repo string) ([]string, error) {
	return j.queryStrings(ctx, `SELECT id FROM runs WHERE $1 IN (repo, '') ORDER BY started DESC`, repo)
}

// queryValue runs a query that returns one value, and stores that in dest.
func (j *Journal) queryValue(ctx context.Context, dest any, query string, args ...any) error {
	return j.retryOutage(ctx, func(ctx context.Context) error {
		return j.db.QueryRowContext(ctx, query, args...).Scan(dest)
	})
}

// queryStrings runs a query that returns one column of text.
func (j *Journal) queryStrings(ctx context.Context, query string, args ...any) ([]string, error) {
	return queryRows(ctx, j, query, args, func(rows *sql.Rows) (name string, err error) {
		err = rows.Scan(&name)
		return name, err
	})
}

// All returns a thread's events of one type. The thread "" stands for the events that belong to no thread.
func All[E Event](ctx context.Context, l Log, thread string) (all []E, err error) {
	entries, err := l.Thread(ctx, thread, 0)
	for _, entry := range entries {
		if e, ok := entry.Event.(E); ok {
			all = append(all, e)
		}
	}
	return all, err
}

// Jobs lists the ids of the jobs of one kind, the latest first.
func (j *Journal) Jobs(ctx context.Context, kind JobKind) ([]string, error) {
	// The ids that begin with "kind-" sort between that and "kind.", and a range can use the index.
	const query = `SELECT run FROM events WHERE run > $1 AND run < $2 AND thread = '' GROUP BY run ORDER BY min(seq) DESC`
	return j.queryStrings(ctx, query, kind.ID(""), string(kind)+".")
}

// Conversations lists the threads that contain messages for the log's sprint, the oldest first.
func (l Log) Conversations(ctx context.Context) ([]string, error) {
	const query = `SELECT thread FROM events WHERE run = $1 AND sprint = $2 AND kind = $3 GROUP BY thread ORDER BY min(seq)`
	return l.journal.queryStrings(ctx, query, l.Run, l.Sprint, MessageAdded{}.Kind())
}

// Last returns the sequence number of the latest event in the whole journal.
func (j *Journal) Last(ctx context.Context) (seq int64, err error) {
	err = j.queryValue(ctx, &seq, `SELECT coalesce(max(seq), 0) FROM events`)
	return seq, err
}
