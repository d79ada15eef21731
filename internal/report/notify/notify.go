// Package notify tells a person who is away what a run needs, and how it ended.
// It only reads the run's events, so nothing that goes wrong here can harm the run.
package notify

import (
	"context"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"bob/internal/base/text"
	"bob/internal/config/fleet"
	"bob/internal/record/journal"
)

const (
	sendWithin  = 10 * time.Second // one attempt
	flushWithin = 5 * time.Second  // for what is still untried at the end
	endWithin   = 15 * time.Second // for that, and all attempts after it
)

// Notifier serves one run or job, in the process that holds it.
type Notifier struct {
	couriers []*courier
	working  sync.WaitGroup
	ending   chan struct{}
	last     notice    // set before ending is closed
	deadline time.Time // likewise
	giveUp   func()    // on the backlog
	warn     func(text string)

	mu      sync.Mutex
	news    *news
	silence *time.Timer
}

// Start begins to notify for a log that has been launched. It has seen the
// events up to seq, and must be shown the rest. dir stands for a job's repository.
func Start(ctx context.Context, f *fleet.Fleet, log journal.Log, dir string) (n *Notifier, seq int64) {
	return start(ctx, f, log, dir, func(ctx context.Context, t fleet.NotifyTarget, m Message) *failure { return send(ctx, f, t, m) })
}

func start(ctx context.Context, f *fleet.Fleet, log journal.Log, dir string, send sender) (n *Notifier, seq int64) {
	ctx = context.WithoutCancel(ctx) // that a run was stopped is news too
	backlog, giveUp := context.WithCancel(ctx)
	n = &Notifier{ending: make(chan struct{}), giveUp: giveUp, news: newNews(log.Run, dir, f.Limits.Silence)}

	n.warn = func(text string) { _ = log.Append(ctx, journal.Warned{Text: text}) } // the run itself reports a journal that fails

	// A journal that fails will end the run, and that end must still be told.
	history, _ := log.Events(ctx, 0)
	sent, _ := journal.All[journal.Notified](ctx, log, journal.NotifyThread)
	for _, e := range history {
		n.news.see(e)
		seq = e.Seq
	}
	for _, t := range f.Notify {
		c := newCourier(t, send, log, sent)
		n.couriers = append(n.couriers, c)
		n.working.Go(func() {
			c.serve(backlog, n.standing, n.ending)
			ctx, cancel := context.WithDeadline(ctx, n.deadline)
			defer cancel()
			c.finish(ctx, n.standing(), n.last)
		})
	}
	n.silence = time.AfterFunc(f.Limits.Silence, func() { n.update(n.news.fallSilent) })
	return n, seq
}

// Observe takes the run's next event. It waits for no target.
func (n *Notifier) Observe(e journal.Entry) {
	if isProgress(e.Event) {
		n.silence.Reset(n.news.patience)
	}
	n.update(func() { n.news.see(e) })
}

func (n *Notifier) update(change func()) {
	n.mu.Lock()
	defer n.mu.Unlock()
	before := len(n.news.notices)
	change()
	if len(n.news.notices) != before {
		for _, c := range n.couriers {
			c.nudge()
		}
	}
}

func (n *Notifier) standing() []notice {
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.news.standing()
}

// End sends what is left and then the end, within a bounded time. unrecorded is
// an error that ended the run and is not in the journal.
func (n *Notifier) End(unrecorded error) {
	n.silence.Stop()
	n.update(func() {
		n.last = n.news.end(unrecorded)
		n.deadline = time.Now().Add(endWithin)
	})
	close(n.ending)
	defer time.AfterFunc(flushWithin, n.giveUp).Stop()
	n.working.Wait()
	if untold := n.untold(); len(untold) > 0 {
		n.warn("nobody was told that " + text.List(untold, mostSprints) + "\nNo target took the message, and bob has stopped trying.")
	}
}

// untold is the news that needs a person and reached none. One who has the end has the rest with it.
func (n *Notifier) untold() (news []string) {
	taken := func(one notice) bool {
		return slices.ContainsFunc(n.couriers, func(c *courier) bool { return c.topics[one.topic].taken })
	}
	if taken(n.last) {
		return nil
	}
	for _, one := range append(slices.DeleteFunc(n.standing(), func(one notice) bool { return !one.halt }), n.last) {
		if !taken(one) && slices.ContainsFunc(n.couriers, func(c *courier) bool { return c.wants(one) }) {
			news = append(news, one.what)
		}
	}
	return news
}

// SendTest sends a target one message, whatever its occasions.
func SendTest(ctx context.Context, f *fleet.Fleet, t fleet.NotifyTarget, dir string) error {
	m := Message{Occasion: "test", At: time.Now(), Repository: dir, Title: title(dir, "this is a test"),
		Text: "Notifications will arrive here.", Commands: []string{"bob run"}}
	if failed := send(ctx, f, t, m); failed != nil {
		return failed
	}
	return nil
}

type sender func(context.Context, fleet.NotifyTarget, Message) *failure

func send(ctx context.Context, f *fleet.Fleet, t fleet.NotifyTarget, m Message) *failure {
	ctx, cancel := context.WithTimeout(ctx, sendWithin)
	defer cancel()
	if t.Kind == fleet.Command {
		return pipe(ctx, t, filepath.Dir(f.Path), m)
	}
	return post(ctx, t, m)
}

// failure is why a target did not take a message. Its text holds no secret.
type failure struct {
	text    string
	passing bool          // another attempt may do
	wait    time.Duration // that the service asked for
}

func (f *failure) Error() string { return f.text }

const tooSlow = "it did not answer in time"
