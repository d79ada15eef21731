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
	maxAttempts = 4
	// maxPause is the longest wait before a retry. If a provider asks for more, falling back is the better
	// choice.
	maxPause = time.Minute
)

// Retry wraps a model so that transient failures are tried again, with back-off and as the provider asks.
// The first pause follows from stall, so a fleet with a short stall limit also retries sooner.
func Retry(inner llm.Model, stallTimeout time.Duration) llm.Model {
	return retriedModel{inner, firstPause(stallTimeout)}
}

// RetryEmbedder is [Retry] for an embedding model. A call that stalled is not repeated, so that the caller can ask for less.
func RetryEmbedder(inner llm.EmbeddingModel, stallTimeout time.Duration) llm.EmbeddingModel {
	return retriedEmbedder{inner, firstPause(stallTimeout)}
}

// RetrySearch is [Retry] for a search engine.
func RetrySearch(inner llm.SearchEngine, stallTimeout time.Duration) llm.SearchEngine {
	return retriedSearch{inner, firstPause(stallTimeout)}
}

func firstPause(stallTimeout time.Duration) time.Duration { return min(stallTimeout/30, 2*time.Second) }

type retriedModel struct {
	inner llm.Model
	first time.Duration
}

func (r retriedModel) Complete(ctx context.Context, req llm.Request) (llm.Reply, error) {
	b := backoff{first: r.first, failOnStall: req.FailOnStall}
	return retry(ctx, b, func() (llm.Reply, error) { return r.inner.Complete(ctx, req) })
}

type retriedEmbedder struct {
	inner llm.EmbeddingModel
	first time.Duration
}

func (r retriedEmbedder) Embed(ctx context.Context, req llm.EmbedRequest) (llm.Embeddings, error) {
	b := backoff{first: r.first, failOnStall: true}
	if req.Interactive {
		b.first /= 8
	}
	return retry(ctx, b, func() (llm.Embeddings, error) { return r.inner.Embed(ctx, req) })
}

type retriedSearch struct {
	inner llm.SearchEngine
	first time.Duration
}

func (r retriedSearch) Search(ctx context.Context, caller llm.Caller, query string) ([]string, error) {
	return retry(ctx, backoff{first: r.first}, func() ([]string, error) { return r.inner.Search(ctx, caller, query) })
}

// backoff says how a call is repeated.
type backoff struct {
	// first is the pause after the first failure. Each later pause is twice the one before.
	first       time.Duration
	failOnStall bool
}

// retries reports whether a failure is worth another attempt.
func (b backoff) retries(f *llm.Failure) bool {
	if f.Stalled && b.failOnStall {
		return false
	}
	return f.Class == llm.Transient && f.Wait <= maxPause
}

func retry[R any](ctx context.Context, b backoff, call func() (R, error)) (R, error) {
	for attempt := 1; ; attempt++ {
		reply, err := call()
		failure, ok := errors.AsType[*llm.Failure](err)
		if !ok || !b.retries(failure) || attempt == maxAttempts {
			return reply, err
		}
		// The jitter keeps sprints that failed together from retrying together.
		pause := max(failure.Wait, b.first<<(attempt-1))
		if err := wait.Sleep(ctx, pause+rand.N(pause/4+1)); err != nil {
			var none R
			return none, err
		}
	}
}
