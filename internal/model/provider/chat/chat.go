// Package chat speaks OpenAI's Chat Completions, as its many imitators do.
package chat

import (
	"time"

	"bob/internal/base/llm"
	"bob/internal/config/fleet"
	"bob/internal/model/provider/wire"
)

// New returns the model behind a provider of kind openai.
func New(m *fleet.Model, stall time.Duration) (llm.Model, error) {
	return wire.New(m, stall, wire.Dialect{Path: "chat/completions", Prepare: prepare})
}
