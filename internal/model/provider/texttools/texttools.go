// Package texttools carries tool calls in plain text, for models and programs that have no native tool calls.
// The form is the one that most small open models are trained on: JSON between <tool_call> tags. Start
// reading at [Wrap].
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

// Overhead returns an upper bound on the tokens that the protocol adds to a prompt. The tags around each call
// and result take fewer than [llm.Request.Size] already allows for each.
func Overhead() int { return len(protocol) + llm.Message{}.Size() }

// Wrap returns a model that accepts tools, and sends only text to inner.
func Wrap(inner llm.Model) llm.Model { return model{inner} }

type model struct{ inner llm.Model }

func (m model) Complete(ctx context.Context, req llm.Request) (llm.Reply, error) {
	tools := req.Tools
	req.Messages = addToolInstructions(flatten(req.Messages), tools)
	req.Tools = nil
	reply, err := m.inner.Complete(ctx, req)
	// Some servers know the tags, and have extracted the calls already.
	if err == nil && len(tools) > 0 && len(reply.Message.Calls) == 0 {
		reply.Message.Text, reply.Message.Calls = parse(reply.Message.Text, tools)
	}
	return reply, err
}

// flatten writes calls into the text of their messages, and joins consecutive results into one user message.
func flatten(messages []llm.Message) []llm.Message {
	flat := make([]llm.Message, 0, len(messages)+1)
	names := map[string]string{}
	for i, m := range messages {
		for _, c := range m.Calls {
			names[c.ID] = c.Name
			call := fmt.Sprintf("%s\n{\"name\": %q, \"arguments\": %s}\n%s", openTag, c.Name, turns.ArgsObject(c.Args), closeTag)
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

// addToolInstructions appends the list of tools, and how to call them, to the system prompt.
func addToolInstructions(messages []llm.Message, tools []llm.Tool) []llm.Message {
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
