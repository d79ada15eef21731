// Package chat speaks OpenAI's Chat Completions, as its many imitators do.
package chat

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"bob/internal/fleet"
	"bob/internal/llm"
	"bob/internal/provider/wire"
)

type model struct {
	*fleet.Model
	client *wire.Client
	quirks atomic.Uint32
}

// New returns the model behind a provider of kind openai.
func New(m *fleet.Model, stall time.Duration) (llm.Model, error) {
	client, err := wire.New(m, stall, "chat/completions", nil)
	if err != nil {
		return nil, err
	}
	chat := &model{Model: m, client: client}
	chat.quirks.Store(uint32(expected(m)))
	return chat, nil
}

func (m *model) Complete(ctx context.Context, req llm.Request) (llm.Reply, error) {
	q := quirks(m.quirks.Load())
	reply, err := m.client.Call(ctx, req.Caller, body(m.Model, req, q), &assembler{model: m.Name})
	if f, ok := errors.AsType[*llm.Failure](err); ok {
		if learned := lesson(f.Message) &^ q; learned != 0 {
			m.quirks.Or(uint32(learned))
			f.Class, f.Hint = llm.Passing, "the next attempt is adapted to this"
		}
	}
	if err == nil && m.Tier == fleet.Local {
		err = checkTruncation(req, reply.Usage)
	}
	return reply, err
}
