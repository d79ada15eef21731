package journal

import (
	"context"
	"fmt"
	"os"
	"time"

	"bob/internal/record/db"
)

const (
	// maxOutage is how long bob waits for an unreachable database.
	maxOutage = 30 * time.Minute
	// maxOutageWhenStopping replaces maxOutage once the caller's context has ended.
	maxOutageWhenStopping = 5 * time.Second
	retryInterval         = 250 * time.Millisecond
)

// retryOutage calls do, and calls it again for as long as a shared database is unreachable.
// What has happened must be recorded even while a run is being stopped, so the context that do gets is never cancelled.
func (j *Journal) retryOutage(ctx context.Context, do func(context.Context) error) error {
	var outageStart time.Time
	for {
		err := do(context.WithoutCancel(ctx))
		if !j.Shared() || !db.IsUnreachable(err) {
			if !outageStart.IsZero() {
				j.reportRecovery()
			}
			return err
		}
		if outageStart.IsZero() {
			outageStart = time.Now()
		}
		waited := time.Since(outageStart)
		if waited > maxOutage || waited > maxOutageWhenStopping && ctx.Err() != nil {
			return err
		}
		if waited > time.Second {
			j.reportOutage(err)
		}
		time.Sleep(retryInterval)
	}
}

// reportOutage warns the user once in each outage. It writes to standard error, because the journal cannot store a warning now.
func (j *Journal) reportOutage(cause error) {
	alreadyReported := j.outageReported.Swap(true)
	if !alreadyReported {
		fmt.Fprintf(os.Stderr, "bob: waiting up to %.0f minutes for the database: %v\n", maxOutage.Minutes(), cause)
	}
}

// reportRecovery tells a user who was warned of an outage that it is over.
func (j *Journal) reportRecovery() {
	wasReported := j.outageReported.Swap(false)
	if wasReported {
		fmt.Fprintln(os.Stderr, "bob: the database is back")
	}
}
