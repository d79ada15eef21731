package fake

import (
	"image"
	"maps"
	"slices"
	"strings"
)

// Call is a request, as a model sees it.
type Call struct {
	Model    string
	Messages []Message
	Tools    []struct{ Function Function }

	Run    string          `json:"-"`
	Sprint string          `json:"-"`
	Size   int             `json:"-"` // in bytes
	Billed Usage           `json:"-"` // zero unless it was answered
	Done   <-chan struct{} `json:"-"` // closed when the client hangs up
}

// Message is one entry of a conversation.
type Message struct {
	Role    string     `json:"role"`
	Content string     `json:"content,omitempty"`
	Calls   []ToolCall `json:"tool_calls,omitempty"`

	images  []image.Image
	encoded int // the bytes that they took in the request
}

// ToolCall is a model's use of a tool.
type ToolCall struct {
	ID       string   `json:"id"`
	Index    int      `json:"index"`
	Function Function `json:"function"`
}

// Function is a tool's name, with its arguments.
type Function struct {
	Name string `json:"name"`
	Args string `json:"arguments"`
}

// Text is all that the model has been told.
func (c Call) Text() string {
	var b strings.Builder
	for _, m := range c.Messages {
		b.WriteString(m.Content + "\n")
	}
	return b.String()
}

// Says reports whether the model has been told something.
func (c Call) Says(text string) bool { return strings.Contains(c.Text(), text) }

// Offers reports whether the model may use a tool.
func (c Call) Offers(tool string) bool {
	return slices.ContainsFunc(c.Tools, func(t struct{ Function Function }) bool { return t.Function.Name == tool })
}

// Reply is a model's answer: text, a tool call, or an HTTP error with Text as its body.
type Reply struct {
	Text       string
	Tool, Args string
	Finish     string // the finish reason, if not the usual one
	Tokens     int    // billed, if not by length
	Status     int
}

// Args are a tool's arguments.
type Args map[string]any

// Use is a reply that calls a tool.
func Use(tool string, args Args) Reply { return Reply{Tool: tool, Args: encode(args)} }

// Shell is a reply that runs a command.
func Shell(command string) Reply { return Use("shell", Args{"command": command}) }

// Write is the replies that write files, in the order of their names.
func Write(files map[string]string) []Reply {
	var steps []Reply
	for _, path := range slices.Sorted(maps.Keys(files)) {
		steps = append(steps, Use("write", Args{"path": path, "content": files[path]}))
	}
	return steps
}

// Finish is a worker's word that it is done.
func Finish(summary string, files []string, findings ...Args) Reply {
	return Use("finish", Args{"summary": summary, "files": append([]string{}, files...), "findings": findings})
}

// Review is a critic's findings.
func Review(findings ...Args) Reply {
	return Use("review", Args{"findings": append([]Args{}, findings...)})
}

// Error is a provider's refusal.
func Error(status int, code, message string) Reply {
	return Reply{Status: status, Text: encode(Args{"error": Args{"code": code, "message": message}})}
}

// Steps is a model that gives the replies in turn, and then repeats the last.
// It counts by the conversation, so it is the same after any crash or fallback.
func Steps(steps ...Reply) Model {
	return func(c Call) Reply {
		turn := 0
		for _, m := range c.Messages {
			if m.Role == "assistant" {
				turn++
			}
		}
		return steps[min(turn, len(steps)-1)]
	}
}
