// Package follow polls the journal for new events. [Poll] is the loop, and [Tail] runs it in the background.
package follow

import (
	"context"
	"time"

	"bob/internal/record/journal"
)

// Interval is the time between two reads of the journal.
const Interval = 100 * time.Millisecond

// Cursor reads each event of a log once.
type Cursor struct {
	Log journal.Log
	// Seq is the sequence number of the last event that was read.
	Seq int64
	// Threads includes the events of the conversations.
	Threads bool
}

// Next returns the events that were recorded since the last call.
func (c *Cursor) Next(ctx context.Context) ([]journal.Entry, error) {
	read := c.Log.Events
	if c.Threads {
		read = c.Log.AllEvents
	}
	entries, err := read(ctx, c.Seq)
	if err != nil || len(entries) == 0 {
		return nil, err
	}
	c.Seq = entries[len(entries)-1].Seq
	return entries, nil
}

// Poll calls step at once and then after every [Interval], until step is done or fails.
// When stop is closed, it calls step one last time, so that no event is missed.
func Poll(stop <-chan struct{}, step func() (done bool, err error)) error {
	for {
		if done, err := step(); done || err != nil {
			return err
		}
		select {
		case <-time.After(Interval):
		case <-stop:
			_, err := step()
			return err
		}
	}
}

// Tail passes each event after seq to handle, from another goroutine. stop passes the remaining events, and then returns.
func Tail(ctx context.Context, log journal.Log, seq int64, handle func(journal.Entry)) (stop func()) {
	cursor := Cursor{Log: log, Seq: seq}
	stopping := make(chan struct{})
	stopped := make(chan struct{})
	go func() {
		defer close(stopped)
		_ = Poll(stopping, func() (bool, error) {
			// A failed read is tried again. The work that is being followed reports a broken journal itself.
			entries, _ := cursor.Next(ctx)
			for _, entry := range entries {
				handle(entry)
			}
			return false, nil
		})
	}()
	return func() {
		close(stopping)
		<-stopped
	}
}
