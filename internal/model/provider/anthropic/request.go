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

// prepare returns the body of a request, and the assembler for its reply.
func prepare(m *fleet.Model, req llm.Request, q quirk.Set) (wire.Body, wire.Assembler) {
	var tools []tool
	for _, t := range req.Tools {
		tools = append(tools, tool{t.Name, t.Description, turns.Schema(t)})
	}
	c := conversation{quirks: q, prefix: newPrefixHash(tools)}
	for _, msg := range turns.Repair(req.Messages, m.Name, turns.PlainID) {
		c.add(msg)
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

// conversation builds the messages of a request.
type conversation struct {
	quirks   quirk.Set
	prefix   prefixHash
	system   []block
	messages []message
}

func (c *conversation) add(msg llm.Message) {
	var layout turns.Layout
	switch msg.From {
	case llm.System:
		c.system = append(c.system, block{Type: "text", Text: msg.Text})
	case llm.User:
		for _, i := range msg.Images {
			c.addBlock(llm.User, block{Type: "image", Source: source{"base64", "image/png", i.Base64()}})
		}
		c.addBlock(llm.User, block{Type: "text", Text: msg.Text})
	case llm.ToolResult:
		c.addBlock(llm.User, block{Type: "tool_result", CallID: msg.CallID, Content: msg.Text})
	case llm.Assistant:
		e := turns.LoadEcho[echo](msg)
		if e.Prefix == c.prefix.String() && !c.quirks.Has(quirk.NoReasoning) {
			layout = e.Layout
		}
		c.addReply(msg, layout)
	}
	c.prefix.add(msg, layout != nil)
}

func (c *conversation) addReply(msg llm.Message, layout turns.Layout) {
	if layout == nil && c.quirks.Has(quirk.NeedsReasoning) {
		c.addBlock(llm.Assistant, block{Type: "thinking", Thinking: new(" "), Signature: new("")})
	}
	for _, p := range layout.Fill(msg) {
		var thought block
		switch {
		case p.Call != nil:
			c.addBlock(llm.Assistant, block{Type: "tool_use", ID: p.Call.ID, Name: p.Call.Name, Input: json.RawMessage(p.Call.Args)})
		case strings.TrimSpace(p.Text) != "":
			c.addBlock(llm.Assistant, block{Type: "text", Text: p.Text})
		case json.Unmarshal(p.Reasoning, &thought) == nil:
			c.addBlock(llm.Assistant, thought)
		}
	}
}

// markForCache sets cache marks on the system prompt, which conversations share along with the tools, and on
// the last block. The marks go on blocks because some servers silently ignore a cache_control on the request
// itself.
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

// addBlock adds a block, and starts a new message only when the speaker changes.
func (c *conversation) addBlock(role llm.Speaker, b block) {
	if len(c.messages) == 0 || c.messages[len(c.messages)-1].Role != role {
		c.messages = append(c.messages, message{Role: role})
	}
	last := &c.messages[len(c.messages)-1]
	last.Content = append(last.Content, b)
}
