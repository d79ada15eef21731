// Package chat implements OpenAI's Chat Completions API, which most other servers offer too. Start reading at
// prepare, which builds a request, and at assembler, which reads the reply.
package chat

import (
	"time"

	"bob/internal/base/llm"
	"bob/internal/config/fleet"
	"bob/internal/model/provider/wire"
)

// New returns the model behind a provider of kind openai.
func New(m *fleet.Model, stallTimeout time.Duration) (llm.Model, error) {
	return wire.New(m, stallTimeout, wire.Dialect{Path: "chat/completions", Prepare: prepare})
}
