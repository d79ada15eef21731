package route

import (
	"context"
	"errors"
	"math/rand/v2"
	"time"

	"bob/internal/base/llm"
	"bob/internal/base/wait"
)

const (
	attempts = 4
	// longestPause is the most that is slept here; past it, another model is the better bet.
	longestPause = time.Minute
)

// Retry wraps a model so that passing failures are tried again, with back-off
// and as the provider asks. A fleet that is impatient with stalls is taken to
// be so with retries too.
func Retry(inner llm.Model, stall time.Duration) llm.Model {
	return retry{inner: inner, first: min(stall/30, 2*time.Second)}
}

type retry struct {
	inner llm.Model
	first time.Duration
}

func (r retry) Complete(ctx context.Context, req llm.Request) (llm.Reply, error) {
	if req.Embed != nil && req.Optional { // someone is waiting for a search, which words can answer
		r.first /= 8
	}
	for attempt := 1; ; attempt++ {
		reply, err := r.inner.Complete(ctx, req)
		failure, ok := errors.AsType[*llm.Failure](err)
		if !ok || failure.Class != llm.Transient || failure.Wait > longestPause || attempt == attempts || req.FailOnStall && failure.Stalled {
			return reply, err
		}
		// The jitter keeps lanes that failed together from coming back together.
		pause := max(failure.Wait, r.first<<(attempt-1))
		if err := wait.Sleep(ctx, pause+rand.N(pause/4+1)); err != nil {
			return llm.Reply{}, err
		}
	}
}
