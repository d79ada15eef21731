// Package anthropic speaks Anthropic's Messages API, which several coding plans
// offer too.
package anthropic

import (
	"strings"
	"time"

	"bob/internal/base/llm"
	"bob/internal/config/fleet"
	"bob/internal/model/provider/wire"
)

// New returns the model behind a provider of kind anthropic.
func New(m *fleet.Model, stall time.Duration) (llm.Model, error) {
	d := wire.Dialect{Path: "v1/messages", Headers: map[string]string{"Anthropic-Version": "2023-06-01"}, Prepare: prepare}
	if strings.HasSuffix(strings.TrimRight(m.Provider.BaseURL, "/"), "/v1") {
		d.Path = "messages"
	}
	if key := string(m.Provider.Key); key != "" {
		d.Headers["X-Api-Key"] = key // beside the bearer token, as vendors read one or the other
	}
	return wire.New(m, stall, d)
}
