package route

import (
	"context"

	"bob/internal/base/llm"
)

// Slots limit how many calls a provider has in flight. A nil value sets no limit.
type Slots chan struct{}

// Limit wraps a model so that each call waits for a free slot.
func (s Slots) Limit(inner llm.Model) llm.Model { return limitedModel{s, inner} }

// LimitEmbedder is [Slots.Limit] for an embedding model.
func (s Slots) LimitEmbedder(inner llm.EmbeddingModel) llm.EmbeddingModel {
	return limitedEmbedder{s, inner}
}

type limitedModel struct {
	slots Slots
	inner llm.Model
}

func (l limitedModel) Complete(ctx context.Context, req llm.Request) (llm.Reply, error) {
	return inSlot(ctx, l.slots, func() (llm.Reply, error) { return l.inner.Complete(ctx, req) })
}

type limitedEmbedder struct {
	slots Slots
	inner llm.EmbeddingModel
}

func (l limitedEmbedder) Embed(ctx context.Context, req llm.EmbedRequest) (llm.Embeddings, error) {
	return inSlot(ctx, l.slots, func() (llm.Embeddings, error) { return l.inner.Embed(ctx, req) })
}

func inSlot[R any](ctx context.Context, slots Slots, call func() (R, error)) (R, error) {
	if slots == nil {
		return call()
	}
	select {
	case slots <- struct{}{}:
		defer func() { <-slots }()
		return call()
	case <-ctx.Done():
		var none R
		return none, ctx.Err()
	}
}
