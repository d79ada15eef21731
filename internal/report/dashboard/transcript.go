package dashboard

import (
	"context"

	"bob/internal/base/llm"
	"bob/internal/record/journal"
)

// Transcript is one conversation with models.
type Transcript struct {
	Run      string    `json:"run"`
	Thread   string    `json:"thread"`
	Messages []Message `json:"messages"`
}

// Message is one message of a transcript.
type Message struct {
	From llm.Speaker `json:"from"`
	// Model names the model that wrote the message, if a model did.
	Model string         `json:"model,omitempty"`
	Text  string         `json:"text"`
	Calls []llm.ToolCall `json:"calls,omitempty"`
}

// LoadTranscript reads the conversation that is stored in a thread.
func LoadTranscript(ctx context.Context, log journal.Log, thread string) (Transcript, error) {
	t := Transcript{Run: log.Run, Thread: thread}
	events, err := journal.All[journal.MessageAdded](ctx, log, thread)
	for _, e := range events {
		t.Messages = append(t.Messages, Message{From: e.Message.From, Model: e.By.Model, Text: e.Message.Text, Calls: e.Message.Calls})
	}
	return t, err
}
