// Package notify tells a user who is away what a run needs, and how it ended.
//
// A [Notifier] passes each event to a tracker, which decides what is worth a notice. Each target has a queue,
// which sends it the notices that it asked for, and retries them. The package records only deliveries and
// warnings, and the run does not wait for it, so a target that fails cannot harm the run.
package notify

import (
	"context"
	"slices"
	"sync"
	"time"

	"bob/internal/base/text"
	"bob/internal/config/fleet"
	"bob/internal/record/journal"
)

const (
	// flushTimeout limits the time spent, when a run ends, on the notices that have not been tried yet.
	flushTimeout = 5 * time.Second
	// endTimeout limits the whole of [Notifier.End], including that flush.
	endTimeout = 15 * time.Second
)

// Notifier sends the notifications of one run or job. It belongs to the process that is executing it.
type Notifier struct {
	queues  []*queue
	senders sync.WaitGroup
	// cancelFlush makes the queues stop sending their backlog, and go on to the end notice.
	cancelFlush func()
	warn        func(text string)

	// ending is closed when the run has ended. endNotice and endDeadline are set before that.
	ending      chan struct{}
	endNotice   notice
	endDeadline time.Time

	silenceTimer *time.Timer

	// mu guards tracker.
	mu      sync.Mutex
	tracker *tracker
}

// Start starts notifying for a run or job whose process has started.
//
// The Notifier has seen the events up to seq, and the caller must pass the later ones to [Notifier.Observe].
// A job has no repository, so its messages name dir instead.
func Start(ctx context.Context, f *fleet.Fleet, log journal.Log, dir string) (n *Notifier, seq int64) {
	return start(ctx, f, log, dir, func(ctx context.Context, t fleet.NotifyTarget, m Message) *sendError {
		return send(ctx, f, t, m)
	})
}

func start(ctx context.Context, f *fleet.Fleet, log journal.Log, dir string, send sendFunc) (n *Notifier, seq int64) {
	// Notifications outlive the run's context, because the user must also learn that the run was stopped.
	ctx = context.WithoutCancel(ctx)
	flushCtx, cancelFlush := context.WithCancel(ctx)
	n = &Notifier{
		cancelFlush: cancelFlush,
		warn:        func(text string) { recordWarning(ctx, log, text) },
		ending:      make(chan struct{}),
		tracker:     newTracker(log.Run, dir, f.Limits.Silence),
	}

	// Errors are ignored here. A journal that fails ends the run, and the user must still be told of that end.
	history, _ := log.Events(ctx, 0)
	delivered, _ := journal.All[journal.Notified](ctx, log, journal.NotifyThread)
	for _, entry := range history {
		n.tracker.apply(entry)
		seq = entry.Seq
	}
	for _, target := range f.Notify {
		q := newQueue(target, send, log, delivered)
		n.queues = append(n.queues, q)
		n.senders.Go(func() {
			q.run(flushCtx, n.currentNotices, n.ending)
			ctx, cancel := context.WithDeadline(ctx, n.endDeadline)
			defer cancel()
			q.finish(ctx, n.currentNotices(), n.endNotice)
		})
	}
	n.silenceTimer = time.AfterFunc(f.Limits.Silence, func() { n.update(n.tracker.addSilenceNotice) })
	return n, seq
}

// Observe takes the run's next event. It does not wait for any target.
func (n *Notifier) Observe(entry journal.Entry) {
	if isProgress(entry.Event) {
		n.silenceTimer.Reset(n.tracker.silenceTimeout)
	}
	n.update(func() { n.tracker.apply(entry) })
}

// update changes the tracker under the lock, and wakes the queues if the notices have changed.
func (n *Notifier) update(change func()) {
	n.mu.Lock()
	defer n.mu.Unlock()
	before := len(n.tracker.notices)
	change()
	if len(n.tracker.notices) != before {
		for _, q := range n.queues {
			q.wake()
		}
	}
}

func (n *Notifier) currentNotices() []notice {
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.tracker.currentNotices()
}

// End sends the remaining notices and the notice of the run's end, and returns within endTimeout.
// unrecorded is an error that ended the run but is not in the journal, or nil.
func (n *Notifier) End(unrecorded error) {
	n.silenceTimer.Stop()
	n.update(func() {
		n.endNotice = n.tracker.endNotice(unrecorded)
		n.endDeadline = time.Now().Add(endTimeout)
	})
	close(n.ending)
	flushTimer := time.AfterFunc(flushTimeout, n.cancelFlush)
	defer flushTimer.Stop()
	n.senders.Wait()
	if subjects := n.undelivered(); len(subjects) > 0 {
		n.warn("nobody was told that " + text.List(subjects, maxListedSprints) +
			"\nNo target accepted the message, and bob has stopped trying.")
	}
}

// undelivered returns the subjects of the halts and of the end, if a target asked for them and none accepted them.
// It returns nothing if the end notice was delivered, because that notice sums up the halts.
func (n *Notifier) undelivered() []string {
	delivered := func(one notice) bool {
		return slices.ContainsFunc(n.queues, func(q *queue) bool { return q.deliveries[one.topic].accepted })
	}
	if delivered(n.endNotice) {
		return nil
	}
	halts := slices.DeleteFunc(n.currentNotices(), func(one notice) bool { return !one.isHalt })
	var subjects []string
	for _, one := range append(halts, n.endNotice) {
		wanted := slices.ContainsFunc(n.queues, func(q *queue) bool { return q.wants(one) })
		if wanted && !delivered(one) {
			subjects = append(subjects, one.subject)
		}
	}
	return subjects
}

// recordWarning adds a warning to the run's log. It ignores an error, because the run itself reports a failing journal.
func recordWarning(ctx context.Context, log journal.Log, text string) {
	_ = log.Append(ctx, journal.Warned{Text: text})
}
