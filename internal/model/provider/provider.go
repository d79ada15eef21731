// Package provider turns a model of the fleet into an [llm.Model]. A provider makes one attempt at a call:
// retries, fallback and the budget are wrapped around it. Start reading at [New].
//
// The sub-packages chat, responses, anthropic and embed each implement one HTTP API on top of wire, and cli
// runs the vendors' programs. They share fault (classifies errors), quirk (adapts to servers) and turns
// (repairs conversations). texttools carries tool calls in plain text. The tests in this package run all of
// them against one conformance suite.
package provider

import (
	"fmt"
	"time"

	"bob/internal/base/llm"
	"bob/internal/config/fleet"
	"bob/internal/model/provider/anthropic"
	"bob/internal/model/provider/chat"
	"bob/internal/model/provider/cli"
	"bob/internal/model/provider/embed"
	"bob/internal/model/provider/responses"
	"bob/internal/model/provider/texttools"
)

// New returns a client for m. It makes no call and starts no process. A call fails if it brings no data for
// stallTimeout.
//
// Keep the client for the whole run, because it adapts to the errors that its server sends.
func New(m *fleet.Model, stallTimeout time.Duration) (llm.Model, error) {
	model, err := newOfKind(m, stallTimeout)
	if err != nil {
		return nil, fmt.Errorf("model %s: %w", m.Name, err)
	}
	if m.Tier == fleet.Local {
		model = localModel{model}
	}
	if toolsInText(m) {
		model = texttools.Wrap(model)
	}
	return sanitizedModel{model, redactor{m.Provider.Key}}, nil
}

// NewEmbedder is [New] for a model that turns texts into vectors.
func NewEmbedder(m *fleet.Model, stallTimeout time.Duration) (llm.EmbeddingModel, error) {
	model, err := embed.New(m, stallTimeout)
	if err != nil {
		return nil, fmt.Errorf("model %s: %w", m.Name, err)
	}
	return sanitizedEmbedder{model, redactor{m.Provider.Key}}, nil
}

// Overhead returns an upper bound on the prompt tokens that a call to m takes beyond
// [llm.Request.MaxPromptTokens].
func Overhead(m *fleet.Model) int {
	if !toolsInText(m) {
		return 0
	}
	return texttools.Overhead() + cli.Overhead(m.Provider.Kind)
}

func newOfKind(m *fleet.Model, stallTimeout time.Duration) (llm.Model, error) {
	switch m.Provider.Kind {
	case fleet.OpenAI:
		return chat.New(m, stallTimeout)
	case fleet.OpenAIResponses:
		return responses.New(m, stallTimeout)
	case fleet.Anthropic:
		return anthropic.New(m, stallTimeout)
	default:
		return cli.New(m, stallTimeout)
	}
}

func toolsInText(m *fleet.Model) bool {
	return m.Tools == fleet.TextTools || m.Provider.Kind.IsCLI()
}
