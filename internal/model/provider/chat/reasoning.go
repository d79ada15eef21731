package chat

import (
	"encoding/json"
	"strings"

	"github.com/tidwall/gjson"
)

// reasoning goes back under the name that it came by. Only one field is set.
type reasoning struct {
	ReasoningContent string   `json:"reasoning_content,omitempty"` // DeepSeek, GLM, Kimi, Qwen, llama.cpp
	Reasoning        string   `json:"reasoning,omitempty"`         // Ollama, vLLM
	Details          []detail `json:"reasoning_details,omitempty"` // OpenRouter, MiniMax
}

// detail is one block of reasoning_details, with whatever fields it came with.
type detail map[string]json.RawMessage

// echo is all that a reply holds for the model's own later use.
type echo struct {
	reasoning
	Inline string                  `json:"inline,omitempty"` // the <think> block that led the content
	Extras map[int]json.RawMessage `json:"extras,omitempty"` // Gemini's signatures, by the position of the call
}

func (e echo) empty() bool {
	return e.ReasoningContent == "" && e.Reasoning == "" && len(e.Details) == 0 && e.Inline == ""
}

// thoughts gathers reasoning from deltas.
type thoughts struct {
	content, plain strings.Builder
	blocks         []*block
}

// block is a detail whose prose arrives in pieces.
type block struct {
	kind, index string
	fields      detail
	prose       strings.Builder
}

// proseFields name the field that is streamed, by the type of the detail.
var proseFields = map[string]string{"reasoning.text": "text", "reasoning.summary": "summary"}

func (t *thoughts) add(delta gjson.Result) int {
	content, _ := t.content.WriteString(delta.Get("reasoning_content").Str)
	plain, _ := t.plain.WriteString(delta.Get("reasoning").Str)
	details := 0
	for _, piece := range delta.Get("reasoning_details").Array() {
		details += t.addDetail(piece)
	}
	return max(content, plain, details)
}

// addDetail joins the pieces of a block: a signature holds only for the whole.
func (t *thoughts) addDetail(piece gjson.Result) (n int) {
	kind := piece.Get("type").Str
	index := piece.Get("index").Raw
	prose := proseFields[kind]
	if last := len(t.blocks) - 1; last < 0 || prose == "" || t.blocks[last].kind != kind || t.blocks[last].index != index {
		t.blocks = append(t.blocks, &block{kind: kind, index: index, fields: detail{}})
	}
	b := t.blocks[len(t.blocks)-1]
	for name, value := range piece.Map() {
		switch {
		case name == prose:
			b.prose.WriteString(value.Str)
			n += len(value.Str)
		case b.fields[name] == nil || value.Str != "":
			b.fields[name] = json.RawMessage(value.Raw)
		}
	}
	return n + len(piece.Get("data").Str) + len(piece.Get("signature").Str)
}

// fullest picks one form: servers that send several repeat the same text.
func (t *thoughts) fullest() (r reasoning) {
	for _, b := range t.blocks {
		if prose := proseFields[b.kind]; prose != "" {
			b.fields[prose], _ = json.Marshal(b.prose.String())
		}
		r.Details = append(r.Details, b.fields)
	}
	switch {
	case len(r.Details) > 0:
	case t.content.Len() > 0:
		r.ReasoningContent = t.content.String()
	default:
		r.Reasoning = t.plain.String()
	}
	return r
}

// splitThink parts a leading <think> block from the answer that follows it.
func splitThink(content string) (think, answer string) {
	if !strings.HasPrefix(strings.TrimSpace(content), "<think>") {
		return "", content
	}
	_, answer, _ = strings.Cut(content, "</think>")
	answer = strings.TrimLeft(answer, " \r\n")
	return content[:len(content)-len(answer)], answer
}
