package notify

import (
	"context"
	"fmt"
	"slices"
	"time"

	"golang.org/x/time/rate"

	"bob/internal/config/fleet"
	"bob/internal/record/journal"
)

const (
	// maxAttempts limits the attempts to send one notice. With the delays of retryDelay they span a night, and yet
	// they are few, because any of them may arrive as a duplicate.
	maxAttempts = 9
	// attemptsBeforeWarning is the number of failed attempts after which the log warns about a target.
	attemptsBeforeWarning = 3
	// maxDelayAtEnd limits the delay between attempts once the run has ended, when there is little time left.
	maxDelayAtEnd = 2 * time.Second
)

// retryDelay returns the delay after a number of failed attempts: 1, 4, 16, 64 seconds and so on.
func retryDelay(attempts int) time.Duration { return time.Second << (2 * (attempts - 1)) }

// queue sends notices to one target. Each queue has its own goroutine, so a slow target delays no other.
type queue struct {
	target fleet.NotifyTarget
	send   sendFunc
	log    journal.Log
	wakeup chan struct{}

	limiter *rate.Limiter
	// pausedUntil is the time before which the service has asked for no more messages.
	pausedUntil time.Time
	// deliveries holds the progress of each notice, by topic.
	deliveries map[string]delivery
	warned     bool
}

// delivery is the progress of one notice to one target.
type delivery struct {
	accepted bool
	// done is set if the notice was accepted, or bob has stopped trying.
	done        bool
	attempts    int
	nextAttempt time.Time
}

// newQueue returns the queue of a target. delivered lists what earlier processes of the run have sent.
func newQueue(target fleet.NotifyTarget, send sendFunc, log journal.Log, delivered []journal.Notified) *queue {
	q := &queue{
		target: target,
		send:   send,
		log:    log,
		wakeup: make(chan struct{}, 1),
		// This is Slack's limit: one message a second, with short bursts.
		limiter:    rate.NewLimiter(1, 3),
		deliveries: map[string]delivery{},
	}
	for _, e := range delivered {
		if e.Target == target.Name {
			q.deliveries[e.Topic] = delivery{accepted: true, done: true}
		}
	}
	return q
}

// wake makes the queue look at the notices again. It never blocks.
func (q *queue) wake() {
	select {
	case q.wakeup <- struct{}{}:
	default:
	}
}

// wants reports whether the target asked for this kind of notice.
// A target that asked for questions gets every halt, because a spent cap also needs the user.
func (q *queue) wants(n notice) bool {
	return slices.Contains(q.target.On, n.Occasion) || n.isHalt && slices.Contains(q.target.On, fleet.OnQuestion)
}

func (q *queue) isPending(n notice) bool { return q.wants(n) && !q.deliveries[n.topic].done }

// pending removes from notices those that the queue does not have to send.
func (q *queue) pending(notices []notice) []notice {
	return slices.DeleteFunc(notices, func(n notice) bool { return !q.isPending(n) })
}

// run sends each notice when it is due, until ending is closed. It then flushes the notices that it has not tried.
func (q *queue) run(ctx context.Context, current func() []notice, ending <-chan struct{}) {
	for {
		next, due := q.nextDue(current())
		select {
		case <-q.wakeup:
		case <-due:
			// The notice may have become obsolete during the wait.
			if !slices.ContainsFunc(current(), func(n notice) bool { return n.topic == next.topic }) {
				continue
			}
			err := q.attempt(ctx, next)
			if q.deliveries[next.topic].attempts >= attemptsBeforeWarning {
				q.warnOnce(ctx, err)
			}
		case <-ending:
			q.flush(ctx, current())
			return
		}
	}
}

// nextDue returns the pending notice that is due first, and a channel that fires when it is.
// The channel is nil if no notice is pending.
func (q *queue) nextDue(notices []notice) (notice, <-chan time.Time) {
	pending := q.pending(notices)
	if len(pending) == 0 {
		return notice{}, nil
	}
	next := slices.MinFunc(pending, func(a, b notice) int {
		return q.deliveries[a.topic].nextAttempt.Compare(q.deliveries[b.topic].nextAttempt)
	})
	return next, time.After(max(time.Until(q.deliveries[next.topic].nextAttempt), time.Until(q.pausedUntil)))
}

// flush makes the first attempt at each notice that has had none, and stops at the first failure.
func (q *queue) flush(ctx context.Context, notices []notice) {
	for _, n := range notices {
		if !q.isPending(n) || q.deliveries[n.topic].attempts > 0 {
			continue
		}
		if err := q.attempt(ctx, n); err != nil {
			return
		}
	}
}

// finish sends the pending notices and the end notice, with retries, until ctx ends.
func (q *queue) finish(ctx context.Context, notices []notice, end notice) {
	pending := q.pending(notices)
	// The end notice goes second. It sums up the others, so a long backlog must not use up its time.
	for _, n := range slices.Insert(pending, min(1, len(pending)), end) {
		for q.isPending(n) {
			err := q.attempt(ctx, n)
			if !q.isPending(n) {
				break
			}
			delay := min(time.Until(q.deliveries[n.topic].nextAttempt), maxDelayAtEnd)
			delay = max(delay, time.Until(q.pausedUntil))
			if !sleepUntil(ctx, time.Now().Add(delay)) {
				q.warnOnce(ctx, err)
				return
			}
		}
	}
}

// attempt tries once to send a notice, and records the result.
func (q *queue) attempt(ctx context.Context, n notice) *sendError {
	err := q.sendWhenAllowed(ctx, n.Message)
	if err == nil {
		q.deliveries[n.topic] = delivery{accepted: true, done: true}
		// The delivery is recorded after it is made. A kill in between repeats a question, whereas the other order
		// would lose it.
		_ = q.log.Append(ctx, journal.Notified{
			InThread: journal.InThread{Thread: journal.NotifyThread},
			Target:   q.target.Name,
			Occasion: n.Occasion,
			Topic:    n.topic,
		})
		return nil
	}
	attempts := q.deliveries[n.topic].attempts + 1
	giveUp := !err.temporary || attempts == maxAttempts
	q.deliveries[n.topic] = delivery{done: giveUp, attempts: attempts, nextAttempt: time.Now().Add(retryDelay(attempts))}
	if err.retryAfter > 0 {
		q.pausedUntil = time.Now().Add(err.retryAfter)
	}
	if giveUp {
		q.warnOnce(ctx, err)
	}
	return err
}

// sendWhenAllowed waits for the end of the service's pause and for the rate limit, and then sends.
func (q *queue) sendWhenAllowed(ctx context.Context, m Message) *sendError {
	if !sleepUntil(ctx, q.pausedUntil) && time.Now().Before(q.pausedUntil) {
		return &sendError{text: "it asked bob to retry later than bob can wait", temporary: true}
	}
	if err := q.limiter.Wait(ctx); err != nil {
		return &sendError{text: timeoutText, temporary: true}
	}
	return q.send(ctx, q.target, m)
}

// warnOnce adds a warning about the target to the run's log, unless this process has already done so.
func (q *queue) warnOnce(ctx context.Context, err *sendError) {
	if err == nil || q.warned {
		return
	}
	q.warned = true
	const advice = "This does not affect the run. `bob doctor --notify` tests each target."
	recordWarning(ctx, q.log, fmt.Sprintf("could not notify %s: %s\n%s", q.target.Name, err.text, advice))
}

// sleepUntil waits until t, and reports whether t came before ctx ended.
// It returns at once if the deadline of ctx is before t.
func sleepUntil(ctx context.Context, t time.Time) bool {
	if deadline, ok := ctx.Deadline(); ok && deadline.Before(t) {
		return false
	}
	select {
	case <-time.After(time.Until(t)):
		return true
	case <-ctx.Done():
		return false
	}
}
