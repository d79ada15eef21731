package fake

import (
	"image"
	"maps"
	"slices"
	"strings"
)

// Call is a request as a scripted model sees it.
type Call struct {
	Model    string
	Messages []Message
	Tools    []struct{ Function Function }

	Run    string `json:"-"`
	Sprint string `json:"-"`
	Size   int    `json:"-"` // in bytes
	// Billed is zero unless the call was answered.
	Billed Usage `json:"-"`
	// Done is closed when the client hangs up.
	Done <-chan struct{} `json:"-"`
}

// Message is one entry of a conversation.
type Message struct {
	Role    string     `json:"role"`
	Content string     `json:"content,omitempty"`
	Calls   []ToolCall `json:"tool_calls,omitempty"`

	images []image.Image
	// imageBytes is how many bytes the images took in the request.
	imageBytes int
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

// Text returns the content of all the messages.
func (c Call) Text() string {
	var b strings.Builder
	for _, m := range c.Messages {
		b.WriteString(m.Content + "\n")
	}
	return b.String()
}

// Says reports whether any message contains text.
func (c Call) Says(text string) bool { return strings.Contains(c.Text(), text) }

// Offers reports whether the model may use a tool.
func (c Call) Offers(tool string) bool {
	return slices.ContainsFunc(c.Tools, func(t struct{ Function Function }) bool { return t.Function.Name == tool })
}

// Reply is a model's answer: text, a tool call, or an HTTP error with Text as its body.
type Reply struct {
	Text       string
	Tool, Args string
	// Finish is the finish reason, if it is not the default.
	Finish string
	// Tokens is the output tokens to bill. If it is 0, they follow from the length of the reply.
	Tokens int
	Status int
}

// Args are a tool's arguments.
type Args map[string]any

// Use returns a reply that calls a tool.
func Use(tool string, args Args) Reply { return Reply{Tool: tool, Args: encode(args)} }

// Shell returns a reply that runs a command.
func Shell(command string) Reply { return Use("shell", Args{"command": command}) }

// Write returns replies that write the files, in the order of their names.
func Write(files map[string]string) []Reply {
	var steps []Reply
	for _, path := range slices.Sorted(maps.Keys(files)) {
		steps = append(steps, Use("write", Args{"path": path, "content": files[path]}))
	}
	return steps
}

// Finish returns the reply with which a worker says that it is done.
func Finish(summary string, files []string, findings ...Args) Reply {
	return Use("finish", Args{"summary": summary, "files": append([]string{}, files...), "findings": findings})
}

// Review returns the reply with which a critic gives its findings.
func Review(findings ...Args) Reply {
	return Use("review", Args{"findings": append([]Args{}, findings...)})
}

// Error returns an HTTP error in OpenAI's format.
func Error(status int, code, message string) Reply {
	return Reply{Status: status, Text: encode(Args{"error": Args{"code": code, "message": message}})}
}

// Steps returns a model that gives the replies in turn, and then repeats the last. It counts the replies in
// the request's conversation, so it behaves the same after a crash or a fallback.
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
