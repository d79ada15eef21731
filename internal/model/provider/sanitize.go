package provider

import (
	"context"
	"crypto/rand"
	"errors"
	"regexp"
	"strings"

	"bob/internal/base/llm"
	"bob/internal/base/text"
	"bob/internal/config/fleet"
)

const (
	maxMessageColumns = 400
	// minKeyBytes is the length below which a key is only a placeholder, which would match ordinary words.
	minKeyBytes = 4
)

// credential matches the login tokens that bob does not know, but that a vendor's program may print.
var credential = regexp.MustCompile(`\b(sk-[\w-]{16,}|eyJ[\w.-]{24,})`)

// sanitizedModel gives the replies and errors of every kind of provider the same guarantees: they hold no key
// or control character, and each tool call has a unique id and arguments.
type sanitizedModel struct {
	model llm.Model
	redactor
}

func (t sanitizedModel) Complete(ctx context.Context, req llm.Request) (llm.Reply, error) {
	reply, err := t.model.Complete(ctx, req)
	if err != nil {
		return llm.Reply{}, t.redactError(ctx, err)
	}
	reply.ServedBy = t.redactLine(reply.ServedBy)
	reply.Message.From = llm.Assistant
	completeCalls(reply.Message.Calls)
	return reply, nil
}

type sanitizedEmbedder struct {
	model llm.EmbeddingModel
	redactor
}

func (t sanitizedEmbedder) Embed(ctx context.Context, req llm.EmbedRequest) (llm.Embeddings, error) {
	reply, err := t.model.Embed(ctx, req)
	if err != nil {
		return llm.Embeddings{}, t.redactError(ctx, err)
	}
	reply.ServedBy = t.redactLine(reply.ServedBy)
	return reply, nil
}

// redactor keeps a provider's key out of the texts that the provider sends back.
type redactor struct{ key fleet.Secret }

// redactError returns the error of a failed call in a form that is safe to show and to store.
func (t redactor) redactError(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if f, ok := errors.AsType[*llm.Failure](err); ok {
		f.Message = t.redactLine(f.Message)
	}
	return err
}

// redactLine returns s as one short line without keys. It redacts first, because shortening could leave half
// of a key.
func (t redactor) redactLine(s string) string {
	s = text.Sanitize(s)
	if len(t.key) >= minKeyBytes {
		s = strings.ReplaceAll(s, string(t.key), t.key.String())
	}
	s = credential.ReplaceAllLiteralString(s, t.key.String())
	// The limit in bytes is for zero-width characters, which a limit in columns does not count.
	return text.Line(s[:min(len(s), 4*maxMessageColumns)], maxMessageColumns)
}

// completeCalls gives each call a unique id, and an empty object if it has no arguments.
func completeCalls(calls []llm.ToolCall) {
	taken := map[string]bool{"": true}
	for i := range calls {
		c := &calls[i]
		if taken[c.ID] {
			c.ID = "call_" + rand.Text()[:10]
		}
		taken[c.ID] = true
		if args := strings.TrimSpace(c.Args); args == "" || args == "null" {
			c.Args = "{}"
		}
	}
}
