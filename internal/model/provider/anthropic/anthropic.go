// Package anthropic implements Anthropic's Messages API, which several coding plans offer too. Start reading
// at prepare, which builds a request, and at assembler, which reads the reply.
package anthropic

import (
	"strings"
	"time"

	"bob/internal/base/llm"
	"bob/internal/config/fleet"
	"bob/internal/model/provider/wire"
)

// New returns the model behind a provider of kind anthropic.
func New(m *fleet.Model, stallTimeout time.Duration) (llm.Model, error) {
	d := wire.Dialect{Path: "v1/messages", Headers: map[string]string{"Anthropic-Version": "2023-06-01"}, Prepare: prepare}
	if strings.HasSuffix(strings.TrimRight(m.Provider.BaseURL, "/"), "/v1") {
		d.Path = "messages"
	}
	if key := string(m.Provider.Key); key != "" {
		// The key is also sent as a bearer token, because vendors read one header or the other.
		d.Headers["X-Api-Key"] = key
	}
	return wire.New(m, stallTimeout, d)
}
