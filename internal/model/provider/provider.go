// Package provider turns a model of the fleet into an [llm.Model]. A provider
// makes one attempt: retries, fallback and the budget are wrapped around it.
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

// New returns the way to m. It makes no call and starts no process. A reply
// that brings no data for stall has failed.
//
// Keep the model for as long as the run: it adapts to its server's complaints.
func New(m *fleet.Model, stall time.Duration) (llm.Model, error) {
	model, err := ofKind(m, stall)
	if err != nil {
		return nil, fmt.Errorf("model %s: %w", m.Name, err)
	}
	if m.Tier == fleet.Local {
		model = local{model}
	}
	if toolsInText(m) {
		model = texttools.Wrap(model)
	}
	return tidy{model, redactor{m.Provider.Key}}, nil
}

// NewEmbedder is [New] for a model that turns texts into vectors.
func NewEmbedder(m *fleet.Model, stall time.Duration) (llm.EmbeddingModel, error) {
	model, err := embed.New(m, stall)
	if err != nil {
		return nil, fmt.Errorf("model %s: %w", m.Name, err)
	}
	return tidyEmbedder{model, redactor{m.Provider.Key}}, nil
}

// Overhead bounds from above the prompt tokens that a call to m takes beyond
// [llm.Request.MostTokens].
func Overhead(m *fleet.Model) int {
	if !toolsInText(m) {
		return 0
	}
	return texttools.Overhead() + cli.Overhead(m.Provider.Kind)
}

func ofKind(m *fleet.Model, stall time.Duration) (llm.Model, error) {
	switch m.Provider.Kind {
	case fleet.OpenAI:
		return chat.New(m, stall)
	case fleet.OpenAIResponses:
		return responses.New(m, stall)
	case fleet.Anthropic:
		return anthropic.New(m, stall)
	default:
		return cli.New(m, stall)
	}
}

func toolsInText(m *fleet.Model) bool {
	return m.Tools == fleet.TextTools || m.Provider.Kind.IsCLI()
}
