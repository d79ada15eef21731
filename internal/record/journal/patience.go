package journal

import (
	"context"
	"fmt"
	"os"
	"time"

	"bob/internal/record/db"
)

const (
	longestAbsence = 30 * time.Minute
	whenStopping   = 5 * time.Second
	retryEvery     = 250 * time.Millisecond
)

// patiently does something with the database, and again while that is away. What
// has happened is recorded even while a run is being stopped, so do's context never ends.
func (j *Journal) patiently(ctx context.Context, do func(context.Context) error) error {
	var since time.Time
	for {
		err := do(context.WithoutCancel(ctx))
		if !j.Shared() || !db.IsUnreachable(err) {
			if !since.IsZero() && j.away.Swap(false) {
				fmt.Fprintln(os.Stderr, "bob: the database is back")
			}
			return err
		}
		if since.IsZero() {
			since = time.Now()
		}
		switch waited := time.Since(since); {
		case waited > longestAbsence || waited > whenStopping && ctx.Err() != nil:
			return err
		case waited > time.Second && !j.away.Swap(true): // the journal cannot take this news
			fmt.Fprintf(os.Stderr, "bob: waiting up to %.0f minutes for the database: %v\n", longestAbsence.Minutes(), err)
		}
		time.Sleep(retryEvery)
	}
}

// scan reads one row.
func (j *Journal) scan(ctx context.Context, into any, query string, args ...any) error {
	return j.patiently(ctx, func(ctx context.Context) error { return j.db.QueryRowContext(ctx, query, args...).Scan(into) })
}
