package chat

import (
	"encoding/json"
	"regexp"
	"slices"

	"bob/internal/base/llm"
	"bob/internal/config/fleet"
	"bob/internal/model/provider/quirk"
	"bob/internal/model/provider/turns"
	"bob/internal/model/provider/wire"
)

type message struct {
	Role    llm.Speaker `json:"role"`
	Content content     `json:"content"`
	reasoning
	Calls  []call `json:"tool_calls,omitempty"`
	CallID string `json:"tool_call_id,omitempty"`
}

// content is sent as a string unless it has images, because some servers accept only strings.
type content struct {
	text   string
	images []llm.Image
}

type part struct {
	Type  string   `json:"type"`
	Text  string   `json:"text,omitempty"`
	Image imageURL `json:"image_url,omitzero"`
}

type imageURL struct {
	URL string `json:"url"`
}

func (c content) MarshalJSON() ([]byte, error) {
	if len(c.images) == 0 {
		return wire.Marshal(c.text)
	}
	var parts []part
	for _, i := range c.images {
		parts = append(parts, part{Type: "image_url", Image: imageURL{i.URL()}})
	}
	return wire.Marshal(append(parts, part{Type: "text", Text: c.text}))
}

type call struct {
	ID       string          `json:"id"`
	Type     string          `json:"type"`
	Function invocation      `json:"function"`
	Extra    json.RawMessage `json:"extra_content,omitempty"`
}

type invocation struct {
	Name      string `json:"name"`
	Arguments string `json:"arguments"`
}

type tool struct {
	Type     string   `json:"type"`
	Function function `json:"function"`
}

type function struct {
	Name        string          `json:"name"`
	Description string          `json:"description,omitempty"`
	Parameters  json.RawMessage `json:"parameters"`
}

// These placeholders stand in for an echo that another model produced, or that a trim removed.
const (
	// This is a space because Kimi treats an empty string as missing.
	placeholderReasoning = " "
	placeholderSignature = `{"google":{"thought_signature":"skip_thought_signature_validator"}}`
)

var kimiID = regexp.MustCompile(`^[\w.:-]{1,64}$`)

// prepare returns the body of a request, and the assembler for its reply.
func prepare(m *fleet.Model, req llm.Request, q quirk.Set) (wire.Body, wire.Assembler) {
	b := wire.Body{"model": m.ID, "messages": buildMessages(m, req.Messages, q), "stream": true}
	if q.Has(quirk.CompletionLimit) {
		b["max_completion_tokens"] = m.MaxOutput
	} else {
		b["max_tokens"] = m.MaxOutput
	}
	if !q.Has(quirk.NoStreamOptions) {
		b["stream_options"] = json.RawMessage(`{"include_usage":true}`)
	}
	if len(req.Tools) > 0 {
		tools := make([]tool, len(req.Tools))
		for i, t := range req.Tools {
			tools[i] = tool{"function", function{t.Name, t.Description, turns.Schema(t)}}
		}
		b["tools"] = tools
	}
	return b, &assembler{model: m.Name}
}

func buildMessages(m *fleet.Model, history []llm.Message, q quirk.Set) []message {
	goodID := turns.PlainID
	if q.Has(quirk.OwnIDs) {
		goodID = kimiID
	}
	out := make([]message, 0, len(history))
	for _, msg := range turns.Repair(history, m.Name, goodID) {
		last := len(out) - 1
		switch {
		case msg.From == llm.Assistant:
			out = append(out, assistantMessage(msg, q))
		case msg.From == llm.User && q.Has(quirk.Alternating) && last >= 0 && out[last].Role == llm.User:
			before := out[last].Content
			out[last].Content = content{before.text + "\n\n" + msg.Text, slices.Concat(before.images, msg.Images)}
		default:
			out = append(out, message{Role: msg.From, Content: content{msg.Text, msg.Images}, CallID: msg.CallID})
		}
	}
	return out
}

func assistantMessage(msg llm.Message, q quirk.Set) message {
	e := turns.LoadEcho[echo](msg)
	m := message{Role: llm.Assistant, Content: content{text: e.Inline + msg.Text}, reasoning: e.reasoning}
	if q.Has(quirk.NoReasoning) {
		m.reasoning = reasoning{}
	} else if q.Has(quirk.NeedsReasoning) && e.empty() {
		m.ReasoningContent = placeholderReasoning
	}
	for i, c := range msg.Calls {
		m.Calls = append(m.Calls, call{c.ID, "function", invocation{c.Name, c.Args}, e.Extras[i]})
	}
	// Gemini checks only the first call of a turn.
	if q.Has(quirk.NeedsSignature) && len(m.Calls) > 0 && m.Calls[0].Extra == nil && len(e.Details) == 0 {
		m.Calls[0].Extra = json.RawMessage(placeholderSignature)
	}
	return m
}
