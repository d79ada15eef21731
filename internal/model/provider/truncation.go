package provider

import (
	"context"
	"fmt"
	"unicode"

	"bob/internal/base/llm"
)

const (
	// minContextTokens is the smallest context of any server, so nothing is dropped from a shorter prompt.
	minContextTokens = 2048
	// minTruncatedTokens is the least that a truncated prompt counts. A lower count means a cache hit that
	// the server did not count.
	minTruncatedTokens = 256
)

// localModel is a model on a local server, whose replies are checked for silent truncation of the prompt.
type localModel struct{ llm.Model }

func (l localModel) Complete(ctx context.Context, req llm.Request) (llm.Reply, error) {
	reply, err := l.Model.Complete(ctx, req)
	if err != nil {
		return reply, err
	}
	return reply, checkTruncation(req, reply.Usage)
}

// checkTruncation returns a failure if the server counted far fewer tokens than it was sent. Ollama and LM
// Studio silently drop the messages that do not fit.
func checkTruncation(req llm.Request, u *llm.Usage) error {
	if u == nil || u.Prompt() < minTruncatedTokens {
		return nil
	}
	counted := int(u.Prompt())
	atLeast := minTokens(req.Messages)
	if atLeast < minContextTokens || counted >= atLeast {
		return nil
	}
	return &llm.Failure{Class: llm.Overflow, Usage: u,
		Message: fmt.Sprintf("the server read only %d tokens of a prompt of at least %d", counted, atLeast),
		Hint:    "raise the server's context size (for Ollama, OLLAMA_CONTEXT_LENGTH), or lower the model's context to match"}
}

// minTokens returns a lower bound on the tokens of messages. It counts words, because a long run of spaces or
// dashes can be a single token.
func minTokens(messages []llm.Message) int {
	words := 0
	size := 0
	count := func(text string) {
		size += len(text)
		inWord := false
		for _, r := range text {
			wasInWord := inWord
			inWord = unicode.IsLetter(r) || unicode.IsDigit(r)
			if inWord && !wasInWord {
				words++
			}
		}
	}
	for _, m := range messages {
		count(m.Text)
		for _, c := range m.Calls {
			count(c.Args)
		}
	}
	return min(words*9/10, size/6)
}
