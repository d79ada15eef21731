package responses

import (
	"cmp"
	"encoding/json"
	"strings"

	"github.com/tidwall/gjson"

	"bob/internal/base/llm"
	"bob/internal/model/provider/fault"
	"bob/internal/model/provider/turns"
)

// assembler builds a reply from whole items. Deltas only show that the stream has not stalled.
type assembler struct {
	model string
	// items collects the items as they finish, for servers whose last event lists none.
	items []gjson.Result
	final gjson.Result
	state string
}

func (a *assembler) Add(event gjson.Result) int {
	switch kind := event.Get("type").Str; kind {
	case "response.output_item.added":
		return 1
	case "response.output_item.done":
		a.items = append(a.items, event.Get("item"))
		return 1
	case "response.completed", "response.incomplete", "response.failed":
		a.final = event.Get("response")
		a.state = cmp.Or(a.final.Get("status").Str, strings.TrimPrefix(kind, "response."))
	case "":
		// The reply was not streamed.
		if state := event.Get("status").Str; state != "queued" && state != "in_progress" {
			a.final = event
			a.state = state
		}
	}
	return len(event.Get("delta").Str)
}

func (a *assembler) Finished() bool { return a.state != "" }

func (a *assembler) Usage() *llm.Usage {
	u := a.final.Get("usage")
	if u.Get("output_tokens").Type != gjson.Number {
		return nil
	}
	return turns.UsageWithCache(u.Get("input_tokens").Int(), u.Get("input_tokens_details.cached_tokens").Int(),
		u.Get("input_tokens_details.cache_write_tokens").Int(), u.Get("output_tokens").Int())
}

func (a *assembler) Reply() (llm.Reply, *llm.Failure) {
	reason := a.final.Get("incomplete_details.reason").Str
	if f := cmp.Or(fault.FromFinishReason(reason), fault.FromFinishReason(a.state)); f != nil {
		return llm.Reply{}, f
	}
	items := a.final.Get("output").Array()
	if len(items) <= len(a.items) {
		items = a.items
	}
	var m llm.Message
	var layout turns.Layout
	for _, it := range items {
		id := it.Get("id").Str
		switch it.Get("type").Str {
		case "message":
			if text := textOf(it); text != "" {
				m.Text += text
				layout = append(layout, turns.Slot{Bytes: len(text), ID: id, Phase: it.Get("phase").Str})
			}
		case "function_call":
			call := llm.ToolCall{ID: it.Get("call_id").Str, Name: it.Get("name").Str, Args: it.Get("arguments").String()}
			m.Calls = append(m.Calls, call)
			layout = append(layout, turns.Slot{ID: id})
		case "reasoning":
			// Reasoning that has only an id cannot be sent back, because the server did not store it.
			if it.Get("encrypted_content").Str != "" || it.Get("content.0").Exists() {
				layout = append(layout, turns.Slot{Reasoning: reasoningOf(it)})
			}
		}
	}
	// The server rejects reasoning that no item follows.
	if layout.HasReasoning() && layout[len(layout)-1].Reasoning == nil {
		m.Echo = turns.StoreEcho(a.model, layout)
	}
	return llm.Reply{Message: m, CutOff: a.state == "incomplete", ServedBy: a.final.Get("model").Str}, nil
}

func textOf(message gjson.Result) string {
	var text strings.Builder
	for _, part := range message.Get("content").Array() {
		text.WriteString(cmp.Or(part.Get("text").Str, part.Get("refusal").Str))
	}
	return text.String()
}

// reasoningOf returns a reasoning item with only the fields that are valid as input.
func reasoningOf(it gjson.Result) json.RawMessage {
	kept := item{Type: "reasoning", ID: it.Get("id").Str, Encrypted: it.Get("encrypted_content").Str, Summary: json.RawMessage("[]")}
	if summary := it.Get("summary"); summary.IsArray() {
		kept.Summary = json.RawMessage(summary.Raw)
	}
	if text := textOf(it); text != "" && kept.Encrypted == "" {
		kept.Content = []content{{Type: "reasoning_text", Text: text}}
	}
	raw, _ := json.Marshal(kept) // its one raw field came from valid JSON
	return raw
}
