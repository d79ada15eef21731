// Package texttools carries tool calls in plain text, for models and programs
// that have no other way. The form is the one that most small open models are
// trained on: JSON between <tool_call> tags.
package texttools

import (
	"context"
	_ "embed"
	"fmt"
	"strings"

	"bob/internal/base/llm"
	"bob/internal/model/provider/turns"
)

//go:embed protocol.md
var protocol string

// Overhead bounds the tokens that the protocol adds to a prompt. The tags around
// each call and result take fewer than [llm.Request.Size] allows for a frame.
func Overhead() int { return len(protocol) + llm.Message{}.Size() }

// Wrap returns a model that takes tools, and sends inner only text.
func Wrap(inner llm.Model) llm.Model { return model{inner} }

type model struct{ inner llm.Model }

func (m model) Complete(ctx context.Context, req llm.Request) (llm.Reply, error) {
	tools := req.Tools
	req.Messages = instruct(flatten(req.Messages), tools)
	req.Tools = nil
	reply, err := m.inner.Complete(ctx, req)
	// Some servers know the tags, and have taken the calls out already.
	if err == nil && len(tools) > 0 && len(reply.Message.Calls) == 0 {
		reply.Message.Text, reply.Message.Calls = parse(reply.Message.Text, tools)
	}
	return reply, err
}

// flatten writes calls into their messages, and each run of results into one
// message from the user.
func flatten(messages []llm.Message) []llm.Message {
	flat := make([]llm.Message, 0, len(messages)+1)
	names := map[string]string{}
	for i, m := range messages {
		for _, c := range m.Calls {
			names[c.ID] = c.Name
			call := fmt.Sprintf("%s\n{\"name\": %q, \"arguments\": %s}\n%s", openTag, c.Name, turns.Object(c.Args), closeTag)
			m.Text = strings.TrimSpace(m.Text + "\n" + call)
		}
		if m.From != llm.ToolResult {
			flat = append(flat, llm.Message{From: m.From, Text: m.Text, Images: m.Images, Echo: m.Echo})
			continue
		}
		result := turns.Frame("tool_response", fmt.Sprintf(" name=%q", names[m.CallID]), m.Text)
		if i > 0 && messages[i-1].From == llm.ToolResult {
			flat[len(flat)-1].Text += "\n" + result
		} else {
			flat = append(flat, llm.Message{From: llm.User, Text: result})
		}
	}
	return flat
}

// instruct ends the system prompt with the tools, and the way to call them.
func instruct(messages []llm.Message, tools []llm.Tool) []llm.Message {
	if len(tools) == 0 {
		return messages
	}
	var list strings.Builder
	for _, t := range tools {
		fmt.Fprintf(&list, "## %s\n%s\n%s\n\n", t.Name, t.Description, turns.Schema(t))
	}
	text := strings.Replace(protocol, "{{tools}}\n", list.String(), 1)
	if len(messages) == 0 || messages[0].From != llm.System {
		return append([]llm.Message{{From: llm.System, Text: text}}, messages...)
	}
	messages[0].Text += "\n\n" + text
	return messages
}
