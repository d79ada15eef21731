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

// content is sent as a string unless it has images, since some servers take nothing else.
type content struct {
	text   string
	images []llm.Image
}

type part struct {
	Type  string `json:"type"`
	Text  string `json:"text,omitempty"`
	Image link   `json:"image_url,omitzero"`
}

type link struct {
	URL string `json:"url"`
}

func (c content) MarshalJSON() ([]byte, error) {
	if len(c.images) == 0 {
		return wire.Marshal(c.text)
	}
	var parts []part
	for _, i := range c.images {
		parts = append(parts, part{Type: "image_url", Image: link{i.URL()}})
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

// What stands in for an echo that another model made, or that was trimmed away.
const (
	noThoughts  = " " // Kimi counts an empty string as missing
	noSignature = `{"google":{"thought_signature":"skip_thought_signature_validator"}}`
)

var kimiID = regexp.MustCompile(`^[\w.:-]{1,64}$`)

func prepare(m *fleet.Model, req llm.Request, q quirk.Set) (wire.Body, wire.Assembler) {
	b := wire.Body{"model": m.ID, "messages": messages(m, req.Messages, q), "stream": true}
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

func messages(m *fleet.Model, history []llm.Message, q quirk.Set) []message {
	goodID := turns.PlainID
	if q.Has(quirk.OwnIDs) {
		goodID = kimiID
	}
	out := make([]message, 0, len(history))
	for _, h := range turns.Repair(history, m.Name, goodID) {
		last := len(out) - 1
		switch {
		case h.From == llm.Assistant:
			out = append(out, assistant(h, q))
		case h.From == llm.User && q.Has(quirk.Alternating) && last >= 0 && out[last].Role == llm.User:
			before := out[last].Content
			out[last].Content = content{before.text + "\n\n" + h.Text, slices.Concat(before.images, h.Images)}
		default:
			out = append(out, message{Role: h.From, Content: content{h.Text, h.Images}, CallID: h.CallID})
		}
	}
	return out
}

func assistant(h llm.Message, q quirk.Set) message {
	e := turns.LoadEcho[echo](h)
	m := message{Role: llm.Assistant, Content: content{text: e.Inline + h.Text}, reasoning: e.reasoning}
	if q.Has(quirk.NoReasoning) {
		m.reasoning = reasoning{}
	} else if q.Has(quirk.NeedsReasoning) && e.empty() {
		m.ReasoningContent = noThoughts
	}
	for i, c := range h.Calls {
		m.Calls = append(m.Calls, call{c.ID, "function", invocation{c.Name, c.Args}, e.Extras[i]})
	}
	// Gemini checks only the first call of a turn.
	if q.Has(quirk.NeedsSignature) && len(m.Calls) > 0 && m.Calls[0].Extra == nil && len(e.Details) == 0 {
		m.Calls[0].Extra = json.RawMessage(noSignature)
	}
	return m
}
