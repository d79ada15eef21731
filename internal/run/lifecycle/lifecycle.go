// Package lifecycle is what the process of a run and the process of a job have in common. It acquires the work, records
// its start and its caps, watches for `bob stop`, sends notifications, and releases the work.
//
// Start with [Acquire]. Package control uses it for runs, and package job for jobs.
package lifecycle

import (
	"context"
	"fmt"
	"time"

	"bob/internal/config/fleet"
	"bob/internal/record/journal"
	"bob/internal/report/follow"
	"bob/internal/report/notify"
	"bob/internal/workspace/home"
)

// Process is this process's ownership of one run or job.
type Process struct {
	// Log refuses every write once the lease is lost or released.
	Log journal.Log

	home  *home.Home
	claim home.Claim
	// Release calls the functions below. They do nothing until Watch and Notify set them.
	stopWatching     func()
	stopObserving    func()
	endNotifications func(unrecorded error)
}

// Acquire locks and leases a run or a job, together with any extra locks. It returns [home.ErrLocked] if another
// process has it. The caller must call [Process.Release].
func Acquire(ctx context.Context, h *home.Home, id string, extraLocks ...string) (*Process, error) {
	claim, err := h.Claim(ctx, id, extraLocks...)
	if err != nil {
		return nil, err
	}
	return &Process{
		Log:              claim.Log,
		home:             h,
		claim:            claim,
		stopWatching:     func() {},
		stopObserving:    func() {},
		endNotifications: func(error) {},
	}, nil
}

// Watch returns a context that is cancelled by `bob stop`, and when the lease is lost. It passes each event after seq to
// onEvent, which may be nil.
func (p *Process) Watch(ctx context.Context, seq int64, onEvent func(journal.Entry)) context.Context {
	watched, cancel := context.WithCancel(ctx)
	// After a lost lease, the next write to the log gives the reason.
	unwatchLease := context.AfterFunc(p.claim.Valid, cancel)
	stopTail := follow.Tail(ctx, p.Log, seq, func(entry journal.Entry) {
		if onEvent != nil {
			onEvent(entry)
		}
		if _, stop := entry.Event.(journal.StopRequested); stop {
			cancel()
		}
	})
	p.stopWatching = func() {
		stopTail()
		unwatchLease()
		cancel()
	}
	return watched
}

// Notify sends news of the work to the fleet's notification targets, until [Process.Release].
// The process's start must already be recorded.
func (p *Process) Notify(ctx context.Context, f *fleet.Fleet) {
	if len(f.Notify) == 0 {
		return
	}
	// The last messages are sent after the lease is released, so their outcome is recorded without it.
	log := p.home.Journal.Log(p.Log.Run)
	notifier, seq := notify.Start(ctx, f, log, p.home.WorkDir)
	p.stopObserving = follow.Tail(ctx, log, seq, notifier.Observe)
	p.endNotifications = notifier.End
}

// Release gives up the lock and the lease, and only then waits for the last notifications, so that a slow target cannot
// delay a resume. unrecorded is an error that ended the work and could not be written to the journal, or nil.
func (p *Process) Release(unrecorded error) {
	p.stopObserving()
	p.claim.Release()
	p.endNotifications(unrecorded)
	// The watcher stops last, so that it passes on the warning about a notification that failed.
	p.stopWatching()
}

const stopTimeout = time.Minute

// Stop asks the process of a run or a job to stop, and waits until it has. It reports whether there was such a process.
func Stop(ctx context.Context, h *home.Home, id string) (wasLive bool, err error) {
	log, live, err := h.FindLive(ctx, id)
	if err != nil || !live {
		return false, err
	}
	if err := log.Append(ctx, journal.StopRequested{By: h.Actor}); err != nil {
		return true, err
	}
	deadline := time.Now().Add(stopTimeout)
	return true, follow.Poll(ctx.Done(), func() (bool, error) {
		live, err := h.IsLive(ctx, log.Run)
		if live && (ctx.Err() != nil || time.Now().After(deadline)) {
			return false, fmt.Errorf("run %s was asked to stop, and has not yet; killing its process is safe", log.Run)
		}
		return !live, err
	})
}
