package llm_test

import (
	"strings"
	"testing"

	"bob/internal/base/llm"
)

// The budget reserves by MaxPromptTokens, so a part of a request that it missed could break a cap.
func TestMaxPromptTokensCoversEveryPartOfARequest(t *testing.T) {
	long := strings.Repeat("x", 10_000)
	for part, req := range map[string]llm.Request{
		"text":        {Messages: []llm.Message{{Text: long}}},
		"call":        {Messages: []llm.Message{{Calls: []llm.ToolCall{{Args: long}}}}},
		"echo":        {Messages: []llm.Message{{Echo: &llm.Echo{Data: []byte(long)}}}},
		"image":       {Messages: []llm.Message{{Images: []llm.Image{{Width: 513, Height: 1}}}}},
		"description": {Tools: []llm.Tool{{Description: long}}},
		"schema":      {Tools: []llm.Tool{{Schema: []byte(long)}}},
	} {
		if got := req.MaxPromptTokens(); got <= len(long) {
			t.Errorf("%s: got %d tokens, want more than %d", part, got, len(long))
		}
	}
	if got := (llm.EmbedRequest{Texts: []string{long, long}}).MaxPromptTokens(); got <= 2*len(long) {
		t.Errorf("two texts to embed: got %d tokens, want more than %d", got, 2*len(long))
	}
}
