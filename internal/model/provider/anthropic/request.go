package anthropic

import (
	"encoding/json"
	"strings"

	"bob/internal/base/llm"
	"bob/internal/config/fleet"
	"bob/internal/model/provider/quirk"
	"bob/internal/model/provider/turns"
	"bob/internal/model/provider/wire"
)

type message struct {
	Role    llm.Speaker `json:"role"`
	Content []block     `json:"content"`
}

// block is any kind of content. Pointers mark fields that are sent even if empty.
type block struct {
	Type      string          `json:"type"`
	Text      string          `json:"text,omitempty"`
	Thinking  *string         `json:"thinking,omitempty"`
	Signature *string         `json:"signature,omitempty"`
	Data      string          `json:"data,omitempty"`
	ID        string          `json:"id,omitempty"`
	Name      string          `json:"name,omitempty"`
	Input     json.RawMessage `json:"input,omitempty"`
	CallID    string          `json:"tool_use_id,omitempty"`
	Content   string          `json:"content,omitempty"`
	Source    source          `json:"source,omitzero"`
	Cache     json.RawMessage `json:"cache_control,omitempty"`
}

type source struct {
	Type  string `json:"type"`
	Media string `json:"media_type"`
	Data  string `json:"data"`
}

type tool struct {
	Name        string          `json:"name"`
	Description string          `json:"description,omitempty"`
	Schema      json.RawMessage `json:"input_schema"`
}

func prepare(m *fleet.Model, req llm.Request, q quirk.Set) (wire.Body, wire.Assembler) {
	var tools []tool
	for _, t := range req.Tools {
		tools = append(tools, tool{t.Name, t.Description, turns.Schema(t)})
	}
	c := conversation{quirks: q, prefix: newPrefix(tools)}
	for _, h := range turns.Repair(req.Messages, m.Name, turns.PlainID) {
		c.add(h)
	}

	b := wire.Body{"model": m.ID, "max_tokens": m.MaxOutput, "messages": c.messages, "stream": true}
	if tools != nil {
		b["tools"] = tools
	}
	if c.system != nil {
		b["system"] = c.system
	}
	c.markForCache(m.Params["cache_control"])
	return b, &assembler{model: m.Name, prefix: c.prefix.String()}
}

type conversation struct {
	quirks   quirk.Set
	prefix   prefix
	system   []block
	messages []message
}

func (c *conversation) add(h llm.Message) {
	var layout turns.Layout
	switch h.From {
	case llm.System:
		c.system = append(c.system, block{Type: "text", Text: h.Text})
	case llm.User:
		for _, i := range h.Images {
			c.say(llm.User, block{Type: "image", Source: source{"base64", "image/png", i.Base64()}})
		}
		c.say(llm.User, block{Type: "text", Text: h.Text})
	case llm.ToolResult:
		c.say(llm.User, block{Type: "tool_result", CallID: h.CallID, Content: h.Text})
	case llm.Assistant:
		if e := turns.LoadEcho[echo](h); e.Prefix == c.prefix.String() && !c.quirks.Has(quirk.NoReasoning) {
			layout = e.Layout
		}
		c.reply(h, layout)
	}
	c.prefix.add(h, layout != nil)
}

func (c *conversation) reply(h llm.Message, layout turns.Layout) {
	if layout == nil && c.quirks.Has(quirk.NeedsReasoning) {
		c.say(llm.Assistant, block{Type: "thinking", Thinking: new(" "), Signature: new("")})
	}
	for _, p := range layout.Fill(h) {
		var thought block
		switch {
		case p.Call != nil:
			c.say(llm.Assistant, block{Type: "tool_use", ID: p.Call.ID, Name: p.Call.Name, Input: json.RawMessage(p.Call.Args)})
		case strings.TrimSpace(p.Text) != "":
			c.say(llm.Assistant, block{Type: "text", Text: p.Text})
		case json.Unmarshal(p.Reasoning, &thought) == nil:
			c.say(llm.Assistant, thought)
		}
	}
}

// markForCache marks the system prompt, which with the tools is shared between
// conversations, and the last block. Marks go on blocks because a server that
// does not know the request's own cache_control ignores it without a word.
func (c *conversation) markForCache(mark json.RawMessage) {
	switch string(mark) {
	case "null":
		return
	case "":
		mark = json.RawMessage(`{"type":"ephemeral"}`)
	}
	if n := len(c.system); n > 0 {
		c.system[n-1].Cache = mark
	}
	if n := len(c.messages); n > 0 {
		last := c.messages[n-1].Content
		last[len(last)-1].Cache = mark
	}
}

// say adds a block, and starts a message only when the speaker changes.
func (c *conversation) say(role llm.Speaker, b block) {
	if len(c.messages) == 0 || c.messages[len(c.messages)-1].Role != role {
		c.messages = append(c.messages, message{Role: role})
	}
	last := &c.messages[len(c.messages)-1]
	last.Content = append(last.Content, b)
}
