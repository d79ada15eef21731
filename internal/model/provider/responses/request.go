// Package responses implements OpenAI's Responses API. It stores nothing at the provider: reasoning comes
// back encrypted, and is sent again with each call. Start reading at prepare, which builds a request, and at
// assembler, which reads the reply.
package responses

import (
	"encoding/json"
	"time"

	"bob/internal/base/llm"
	"bob/internal/config/fleet"
	"bob/internal/model/provider/quirk"
	"bob/internal/model/provider/turns"
	"bob/internal/model/provider/wire"
)

// New returns the model behind a provider of kind openai-responses.
func New(m *fleet.Model, stallTimeout time.Duration) (llm.Model, error) {
	return wire.New(m, stallTimeout, wire.Dialect{Path: "responses", Prepare: prepare})
}

// item is any kind of input.
type item struct {
	Type      string          `json:"type"`
	ID        string          `json:"id,omitempty"`
	Role      llm.Speaker     `json:"role,omitempty"`
	Status    string          `json:"status,omitempty"`
	Phase     string          `json:"phase,omitempty"`
	Content   []content       `json:"content,omitempty"`
	Summary   json.RawMessage `json:"summary,omitempty"`
	Encrypted string          `json:"encrypted_content,omitempty"`
	CallID    string          `json:"call_id,omitempty"`
	Name      string          `json:"name,omitempty"`
	Arguments string          `json:"arguments,omitempty"`
	Output    string          `json:"output,omitempty"`
}

type content struct {
	Type        string     `json:"type"`
	Text        string     `json:"text,omitempty"`
	Image       string     `json:"image_url,omitempty"`
	Detail      string     `json:"detail,omitempty"`
	Annotations []struct{} `json:"annotations,omitzero"`
}

type tool struct {
	Type        string          `json:"type"`
	Name        string          `json:"name"`
	Description string          `json:"description,omitempty"`
	Parameters  json.RawMessage `json:"parameters"`
	// Strict is sent as false, because the default would make optional arguments required.
	Strict bool `json:"strict"`
}

// prepare returns the body of a request, and the assembler for its reply.
func prepare(m *fleet.Model, req llm.Request, q quirk.Set) (wire.Body, wire.Assembler) {
	var input []item
	for _, msg := range turns.Repair(req.Messages, m.Name, turns.PlainID) {
		switch msg.From {
		case llm.Assistant:
			input = append(input, assistantItems(msg, q)...)
		case llm.ToolResult:
			input = append(input, item{Type: "function_call_output", CallID: msg.CallID, Output: msg.Text})
		default:
			var parts []content
			for _, i := range msg.Images {
				parts = append(parts, content{Type: "input_image", Image: i.URL(), Detail: "high"})
			}
			parts = append(parts, content{Type: "input_text", Text: msg.Text})
			input = append(input, item{Type: "message", Role: msg.From, Content: parts})
		}
	}
	b := wire.Body{
		"model":             m.ID,
		"input":             input,
		"max_output_tokens": m.MaxOutput,
		"stream":            true,
		"store":             false,
		"include":           []string{"reasoning.encrypted_content"},
	}
	if len(req.Tools) > 0 {
		tools := make([]tool, len(req.Tools))
		for i, t := range req.Tools {
			tools[i] = tool{Type: "function", Name: t.Name, Description: t.Description, Parameters: turns.Schema(t)}
		}
		b["tools"] = tools
	}
	return b, &assembler{model: m.Name}
}

// assistantItems returns the input items for one reply of the model. The ids of items are sent only together
// with the reasoning that led to them, because the server rejects either without the other.
func assistantItems(msg llm.Message, q quirk.Set) (items []item) {
	var layout turns.Layout
	if !q.Has(quirk.NoReasoning) {
		layout = turns.LoadEcho[turns.Layout](msg)
	}
	for _, p := range layout.Fill(msg) {
		var reasoning item
		switch {
		case p.Call != nil:
			items = append(items, item{Type: "function_call", ID: p.ID, CallID: p.Call.ID, Name: p.Call.Name, Arguments: p.Call.Args})
		case p.Text != "":
			items = append(items, item{Type: "message", ID: p.ID, Role: llm.Assistant, Status: "completed", Phase: p.Phase,
				Content: []content{{Type: "output_text", Text: p.Text, Annotations: []struct{}{}}}})
		case json.Unmarshal(p.Reasoning, &reasoning) == nil:
			items = append(items, reasoning)
		}
	}
	return items
}
