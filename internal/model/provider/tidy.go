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
	messageWidth = 400
	shortestKey  = 4 // anything shorter is a placeholder, and would match ordinary words
)

// credential matches the tokens that bob never sees but a CLI may print.
var credential = regexp.MustCompile(`\b(sk-[\w-]{16,}|eyJ[\w.-]{24,})`)

// tidy keeps the promises that every kind of provider makes to its caller.
type tidy struct {
	model llm.Model
	redactor
}

func (t tidy) Complete(ctx context.Context, req llm.Request) (llm.Reply, error) {
	reply, err := t.model.Complete(ctx, req)
	if err != nil {
		return llm.Reply{}, t.failure(ctx, err)
	}
	reply.ServedBy = t.line(reply.ServedBy)
	reply.Message.From = llm.Assistant
	completeCalls(reply.Message.Calls)
	return reply, nil
}

type tidyEmbedder struct {
	model llm.EmbeddingModel
	redactor
}

func (t tidyEmbedder) Embed(ctx context.Context, req llm.EmbedRequest) (llm.Embeddings, error) {
	reply, err := t.model.Embed(ctx, req)
	if err != nil {
		return llm.Embeddings{}, t.failure(ctx, err)
	}
	reply.ServedBy = t.line(reply.ServedBy)
	return reply, nil
}

// redactor keeps a provider's key out of the texts that the provider sends back.
type redactor struct{ key fleet.Secret }

// failure returns the error of a failed call, fit to be shown and stored.
func (t redactor) failure(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if f, ok := errors.AsType[*llm.Failure](err); ok {
		f.Message = t.line(f.Message)
	}
	return err
}

// line redacts before it shortens, or a cut could leave half of a key behind.
func (t redactor) line(s string) string {
	s = text.Sanitize(s)
	if len(t.key) >= shortestKey {
		s = strings.ReplaceAll(s, string(t.key), t.key.String())
	}
	s = credential.ReplaceAllLiteralString(s, t.key.String())
	// Marks that have no width would slip past a bound in columns.
	return text.Line(s[:min(len(s), 4*messageWidth)], messageWidth)
}

// completeCalls gives each call an id of its own, and arguments.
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
