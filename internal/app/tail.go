package app

import (
	"context"
	"time"

	"bob/internal/record/journal"
)

// tail gives a log's events after seq to each as they come, and the rest when it is stopped.
func tail(ctx context.Context, log journal.Log, seq int64, each func(journal.Entry)) (stop func()) {
	stopped := make(chan struct{})
	done := make(chan struct{})
	go func() {
		defer close(done)
		for last := false; !last; {
			select {
			case <-stopped:
				last = true
			case <-time.After(followEvery):
			}
			entries, _ := log.Events(ctx, seq) // the job itself reports a journal that fails
			for _, e := range entries {
				seq = e.Seq
				each(e)
			}
		}
	}()
	return func() {
		close(stopped)
		<-done
	}
}

// heed is tail for a job, with a context that `bob stop` ends.
func heed(ctx context.Context, log journal.Log, seq int64, each func(journal.Entry)) (_ context.Context, stop func()) {
	stoppable, cancel := context.WithCancel(ctx)
	end := tail(ctx, log, seq, func(e journal.Entry) {
		each(e)
		if e.Kind == (journal.StopRequested{}).Kind() {
			cancel()
		}
	})
	return stoppable, func() {
		end()
		cancel()
	}
}
