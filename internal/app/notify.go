package app

import (
	"context"

	"bob/internal/config/fleet"
	"bob/internal/record/journal"
	"bob/internal/report/notify"
)

// notifying tells the fleet's targets how a run or a job goes, from its launch
// until leave, which takes the error that the journal could not. That lets go
// of the run before it waits for the last messages, so no target holds up a resume.
func (a *App) notifying(ctx context.Context, f *fleet.Fleet, log journal.Log, release func()) (leave func(error)) {
	if len(f.Notify) == 0 {
		return func(error) { release() }
	}
	n, seq := notify.Start(ctx, f, log, a.Dir)
	stop := tail(ctx, log, seq, n.Observe)
	return func(err error) {
		stop()
		release()
		n.End(err)
	}
}
