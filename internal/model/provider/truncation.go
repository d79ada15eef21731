package provider

import (
	"context"
	"fmt"
	"unicode"

	"bob/internal/base/llm"
)

const (
	smallestContext = 2048 // no server drops anything from a shorter prompt
	smallestRemnant = 256  // a lower count is a hit in a cache that goes uncounted
)

// local is a model at a local server.
type local struct{ llm.Model }

func (l local) Complete(ctx context.Context, req llm.Request) (llm.Reply, error) {
	reply, err := l.Model.Complete(ctx, req)
	if err != nil {
		return reply, err
	}
	return reply, checkTruncation(req, reply.Usage)
}

// checkTruncation fails a reply if the server counted far fewer tokens than it
// was sent. Ollama and LM Studio drop messages that do not fit, and say nothing.
func checkTruncation(req llm.Request, u *llm.Usage) error {
	if u == nil || u.Prompt() < smallestRemnant {
		return nil
	}
	counted := int(u.Prompt())
	least := fewestTokens(req.Messages)
	if least < smallestContext || counted >= least {
		return nil
	}
	return &llm.Failure{Class: llm.Overflow, Usage: u,
		Message: fmt.Sprintf("the server read only %d tokens of a prompt of at least %d", counted, least),
		Hint:    "raise the server's context size (for Ollama, OLLAMA_CONTEXT_LENGTH), or lower the model's context to match"}
}

// fewestTokens bounds the tokens of messages from below. It goes by words, since
// a long run of spaces or dashes can be one token.
func fewestTokens(messages []llm.Message) int {
	words := 0
	size := 0
	count := func(text string) {
		size += len(text)
		inWord := false
		for _, r := range text {
			was := inWord
			inWord = unicode.IsLetter(r) || unicode.IsDigit(r)
			if inWord && !was {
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
