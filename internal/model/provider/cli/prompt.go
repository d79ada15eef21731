package cli

import (
	_ "embed"
	"encoding/json"
	"strings"

	"bob/internal/base/llm"
	"bob/internal/model/provider/turns"
)

//go:embed transcript.md
var transcriptNote string

// prompt is a conversation in the form that a program accepts: one piece of valid UTF-8. The transcript
// starts with a tag, so it is never mistaken for a slash command.
type prompt struct{ system, transcript string }

func render(messages []llm.Message) prompt {
	var system, transcript strings.Builder
	for _, m := range messages {
		text := strings.ToValidUTF8(m.Text, "\uFFFD")
		if m.From == llm.System {
			system.WriteString(text + "\n\n")
		} else {
			transcript.WriteString(turns.Frame(string(m.From), "", text) + "\n")
		}
	}
	return prompt{system.String() + transcriptNote, transcript.String()}
}

// quote returns s as a JSON string, which is also a valid TOML string.
func quote(s string) string {
	quoted, _ := json.Marshal(s)
	return string(quoted)
}
