package chat

import (
	"encoding/json"
	"strings"

	"github.com/tidwall/gjson"
)

// reasoning is sent back in the field in which it arrived, so only one field is set.
type reasoning struct {
	ReasoningContent string   `json:"reasoning_content,omitempty"` // DeepSeek, GLM, Kimi, Qwen, llama.cpp
	Reasoning        string   `json:"reasoning,omitempty"`         // Ollama, vLLM
	Details          []detail `json:"reasoning_details,omitempty"` // OpenRouter, MiniMax
}

// detail is one block of reasoning_details, with whatever fields it came with.
type detail map[string]json.RawMessage

// echo holds everything in a reply that must be sent back to the same model.
type echo struct {
	reasoning
	// Inline is the <think> block at the start of the content.
	Inline string `json:"inline,omitempty"`
	// Extras holds Gemini's signatures, by the position of the call.
	Extras map[int]json.RawMessage `json:"extras,omitempty"`
}

func (e echo) empty() bool {
	return e.ReasoningContent == "" && e.Reasoning == "" && len(e.Details) == 0 && e.Inline == ""
}

// partialReasoning gathers reasoning from deltas.
type partialReasoning struct {
	content, plain strings.Builder
	details        []*partialDetail
}

// partialDetail is a detail whose text arrives in pieces.
type partialDetail struct {
	kind, index string
	fields      detail
	text        strings.Builder
}

// textFields maps the type of a detail to the field that is streamed.
var textFields = map[string]string{"reasoning.text": "text", "reasoning.summary": "summary"}

func (p *partialReasoning) add(delta gjson.Result) int {
	content, _ := p.content.WriteString(delta.Get("reasoning_content").Str)
	plain, _ := p.plain.WriteString(delta.Get("reasoning").Str)
	details := 0
	for _, piece := range delta.Get("reasoning_details").Array() {
		details += p.addDetail(piece)
	}
	return max(content, plain, details)
}

// addDetail joins the pieces of a detail, because a signature is valid only for the whole.
func (p *partialReasoning) addDetail(piece gjson.Result) (n int) {
	kind := piece.Get("type").Str
	index := piece.Get("index").Raw
	textField := textFields[kind]
	last := len(p.details) - 1
	if last < 0 || textField == "" || p.details[last].kind != kind || p.details[last].index != index {
		p.details = append(p.details, &partialDetail{kind: kind, index: index, fields: detail{}})
	}
	b := p.details[len(p.details)-1]
	for name, value := range piece.Map() {
		switch {
		case name == textField:
			b.text.WriteString(value.Str)
			n += len(value.Str)
		case b.fields[name] == nil || value.Str != "":
			b.fields[name] = json.RawMessage(value.Raw)
		}
	}
	return n + len(piece.Get("data").Str) + len(piece.Get("signature").Str)
}

// result returns the reasoning in its most complete form. Servers that send several forms repeat the same
// text in each.
func (p *partialReasoning) result() (r reasoning) {
	for _, b := range p.details {
		if textField := textFields[b.kind]; textField != "" {
			b.fields[textField], _ = json.Marshal(b.text.String())
		}
		r.Details = append(r.Details, b.fields)
	}
	switch {
	case len(r.Details) > 0:
	case p.content.Len() > 0:
		r.ReasoningContent = p.content.String()
	default:
		r.Reasoning = p.plain.String()
	}
	return r
}

// splitThink separates a leading <think> block from the answer that follows it.
func splitThink(content string) (think, answer string) {
	if !strings.HasPrefix(strings.TrimSpace(content), "<think>") {
		return "", content
	}
	_, answer, _ = strings.Cut(content, "</think>")
	answer = strings.TrimLeft(answer, " \r\n")
	return content[:len(content)-len(answer)], answer
}
