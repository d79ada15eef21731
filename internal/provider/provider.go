// Package provider turns a model of the fleet into an [llm.Model]. A provider
// makes one attempt: retries, fallback and the budget are wrapped around it.
package provider

import (
	"fmt"
	"time"

	"bob/internal/fleet"
	"bob/internal/llm"
	"bob/internal/provider/anthropic"
	"bob/internal/provider/chat"
	"bob/internal/provider/responses"
	"bob/internal/provider/texttools"
)

// New returns the way to m. It makes no call and starts no process. A reply
// that brings no data for stall has failed.
func New(m *fleet.Model, stall time.Duration) (llm.Model, error) {
	model, err := ofKind(m, stall)
	if err != nil {
		return nil, fmt.Errorf("model %s: %w", m.Name, err)
	}
	if m.Tools == fleet.TextTools {
		model = texttools.Wrap(model)
	}
	return tidy{model, m.Provider.Key}, nil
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
		return nil, fmt.Errorf("unknown kind of provider %q", m.Provider.Kind)
	}
}

// Overhead bounds from above the prompt tokens that a call to m takes beyond
// [llm.Request.Size].
func Overhead(m *fleet.Model) int {
	if m.Tools == fleet.TextTools {
		return texttools.Overhead()
	}
	return 0
}
