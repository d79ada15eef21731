package route

import (
	"context"

	"bob/internal/base/llm"
)

// Slots bound how many calls a provider has at once. Nil is no bound.
type Slots chan struct{}

// Limit wraps a model so that each call takes a slot.
func (s Slots) Limit(inner llm.Model) llm.Model {
	if s == nil {
		return inner
	}
	return limited{s, inner}
}

type limited struct {
	slots Slots
	inner llm.Model
}

func (l limited) Complete(ctx context.Context, req llm.Request) (llm.Reply, error) {
	select {
	case l.slots <- struct{}{}:
		defer func() { <-l.slots }()
		return l.inner.Complete(ctx, req)
	case <-ctx.Done():
		return llm.Reply{}, ctx.Err()
	}
}
