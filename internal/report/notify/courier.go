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
	// The pauses are 1, 4, 16… seconds, so these span a night, and few can be duplicates.
	mostAttempts = 9
	warnAtTry    = 3
	lastPause    = 2 * time.Second // at the end, when there is no night to span
)

// courier serves one target from a goroutine of its own, so that it holds up no other.
type courier struct {
	target fleet.NotifyTarget
	send   sender
	log    journal.Log
	nudged chan struct{}

	pace   *rate.Limiter
	free   time.Time           // when the service will listen again
	topics map[string]delivery // how far each has come
	warned bool
}

type delivery struct {
	taken bool
	over  bool // it was taken, or is given up
	tries int
	due   time.Time
}

func newCourier(t fleet.NotifyTarget, send sender, log journal.Log, sent []journal.Notified) *courier {
	c := &courier{target: t, send: send, log: log, nudged: make(chan struct{}, 1), topics: map[string]delivery{},
		pace: rate.NewLimiter(1, 3)} // Slack's limit: one a second, in short bursts
	for _, e := range sent {
		if e.Target == t.Name {
			c.topics[e.Topic] = delivery{taken: true, over: true}
		}
	}
	return c
}

func (c *courier) nudge() {
	select {
	case c.nudged <- struct{}{}:
	default:
	}
}

// wants reports whether the target asked for such news. A spent cap needs a person as a question does.
func (c *courier) wants(n notice) bool {
	return slices.Contains(c.target.On, n.Occasion) || n.halt && slices.Contains(c.target.On, fleet.OnQuestion)
}

func (c *courier) owes(n notice) bool { return c.wants(n) && !c.topics[n.topic].over }

// serve sends each notice as it comes. Once the run is ending, it sends what it has yet to try.
func (c *courier) serve(ctx context.Context, standing func() []notice, ending <-chan struct{}) {
	for {
		var next notice
		var due <-chan time.Time
		if owed := slices.DeleteFunc(standing(), func(n notice) bool { return !c.owes(n) }); len(owed) > 0 {
			next = slices.MinFunc(owed, func(a, b notice) int { return c.topics[a.topic].due.Compare(c.topics[b.topic].due) })
			due = time.After(max(time.Until(c.topics[next.topic].due), time.Until(c.free)))
		}
		select {
		case <-c.nudged:
		case <-due:
			if slices.ContainsFunc(standing(), func(n notice) bool { return n.topic == next.topic }) {
				if failed := c.try(ctx, next); c.topics[next.topic].tries >= warnAtTry {
					c.warn(ctx, failed)
				}
			}
		case <-ending:
			for _, n := range standing() {
				if c.owes(n) && c.topics[n.topic].tries == 0 && c.try(ctx, n) != nil {
					break
				}
			}
			return
		}
	}
}

// finish tries what is still owed, and the last notice, until ctx ends.
func (c *courier) finish(ctx context.Context, standing []notice, last notice) {
	owed := slices.DeleteFunc(standing, func(n notice) bool { return !c.owes(n) })
	// The end sums up the rest, so a long backlog must not crowd it out.
	for _, n := range slices.Insert(owed, min(1, len(owed)), last) {
		for c.owes(n) {
			failed := c.try(ctx, n)
			if pause := min(time.Until(c.topics[n.topic].due), lastPause); c.owes(n) && !sleepUntil(ctx, time.Now().Add(max(pause, time.Until(c.free)))) {
				c.warn(ctx, failed)
				return
			}
		}
	}
}

func (c *courier) try(ctx context.Context, n notice) *failure {
	failed := &failure{text: tooSlow, passing: true}
	if !sleepUntil(ctx, c.free) && time.Now().Before(c.free) {
		failed.text = "it asks for a longer wait than bob has"
	} else if c.pace.Wait(ctx) == nil {
		failed = c.send(ctx, c.target, n.Message)
	}
	if failed == nil {
		c.topics[n.topic] = delivery{taken: true, over: true}
		// Recorded after the fact: a kill in between repeats a question, where the other order would lose it.
		_ = c.log.Append(ctx, journal.Notified{InThread: journal.InThread{Thread: journal.NotifyThread}, Target: c.target.Name, Occasion: n.Occasion, Topic: n.topic})
		return nil
	}
	tries := c.topics[n.topic].tries + 1
	c.topics[n.topic] = delivery{over: !failed.passing || tries == mostAttempts, tries: tries, due: time.Now().Add(time.Second << (2 * (tries - 1)))}
	if failed.wait > 0 {
		c.free = time.Now().Add(failed.wait)
	}
	if c.topics[n.topic].over {
		c.warn(ctx, failed)
	}
	return failed
}

// warn tells of a target's first failure.
func (c *courier) warn(ctx context.Context, failed *failure) {
	if failed == nil || c.warned {
		return
	}
	c.warned = true
	text := fmt.Sprintf("could not notify %s: %s\nThis does not affect the run. `bob doctor --notify` tests each target.", c.target.Name, failed.text)
	_ = c.log.Append(ctx, journal.Warned{Text: text}) // the run itself reports a journal that fails
}

// sleepUntil reports whether the time came before ctx ended. It does not wait in vain.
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
