package anthropic

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"bob/internal/base/llm"
	"bob/internal/model/provider/fault"
	"bob/internal/model/provider/turns"
)

// assembler builds a reply from events.
type assembler struct {
	model, prefix string
	blocks        []*partialBlock
	stop          string
	servedBy      string
	usage         llm.Usage
	// counted is set once the final count of output tokens has arrived.
	counted bool
}

// partialBlock is a block's start event, and the deltas since.
type partialBlock struct {
	index           int64
	start           gjson.Result
	body, signature strings.Builder
}

func (a *assembler) Add(event gjson.Result) int {
	switch event.Get("type").Str {
	case "message_start":
		a.servedBy = event.Get("message.model").Str
		a.usage = Usage(event.Get("message.usage"))
	case "content_block_start":
		return a.begin(event.Get("index").Int(), event.Get("content_block"))
	case "content_block_delta":
		return a.extend(event.Get("index").Int(), event.Get("delta"))
	case "message_delta":
		a.end(event.Get("delta.stop_reason").Str, event.Get("usage"))
	case "message":
		// The reply was not streamed.
		for i, b := range event.Get("content").Array() {
			a.begin(int64(i), b)
		}
		a.servedBy = event.Get("model").Str
		a.end(event.Get("stop_reason").Str, event.Get("usage"))
	}
	return 0
}

func (a *assembler) begin(index int64, start gjson.Result) int {
	a.blocks = append(a.blocks, &partialBlock{index: index, start: start})
	return len(start.Raw)
}

func (a *assembler) extend(index int64, delta gjson.Result) int {
	for _, b := range slices.Backward(a.blocks) {
		if b.index == index {
			piece := cmp.Or(delta.Get("text").Str, delta.Get("thinking").Str, delta.Get("partial_json").Str)
			n, _ := b.body.WriteString(piece)
			signed, _ := b.signature.WriteString(delta.Get("signature").Str)
			return n + signed
		}
	}
	if delta.Get("text").Str == "" {
		return 0
	}
	// A gateway left out the block's start event.
	a.begin(index, gjson.Parse(`{"type":"text"}`))
	return a.extend(index, delta)
}

// end records the stop reason and the final counts. Vendors count the prompt at the start, at the end, or
// both.
func (a *assembler) end(stop string, counts gjson.Result) {
	a.stop = cmp.Or(stop, a.stop)
	if counts.Get("output_tokens").Type != gjson.Number {
		return
	}
	u := Usage(counts)
	if u.Prompt() != 0 && counts.Get("input_tokens").Type == gjson.Number {
		a.usage.Input = u.Input
	}
	a.usage.Cached = cmp.Or(u.Cached, a.usage.Cached)
	a.usage.CacheWrite = cmp.Or(u.CacheWrite, a.usage.CacheWrite)
	a.usage.Output = u.Output
	a.counted = true
}

// Usage reads counts in Anthropic's form, whose parts do not overlap.
func Usage(u gjson.Result) llm.Usage {
	return llm.Usage{
		Input:      u.Get("input_tokens").Int(),
		Cached:     u.Get("cache_read_input_tokens").Int(),
		CacheWrite: u.Get("cache_creation_input_tokens").Int(),
		Output:     u.Get("output_tokens").Int(),
	}
}

func (a *assembler) Finished() bool { return a.stop != "" }

func (a *assembler) Usage() *llm.Usage {
	if !a.counted || !a.Finished() {
		return nil
	}
	return turns.ValidUsage(a.usage)
}

func (a *assembler) Reply() (llm.Reply, *llm.Failure) {
	if f := fault.FromFinishReason(a.stop); f != nil {
		return llm.Reply{}, f
	}
	var m llm.Message
	var layout turns.Layout
	for _, b := range a.blocks {
		field := func(name string) string { return b.start.Get(name).Str }
		switch kind := field("type"); kind {
		case "text":
			if text := field("text") + b.body.String(); text != "" {
				m.Text += text
				layout = append(layout, turns.Slot{Bytes: len(text)})
			}
		case "tool_use":
			args := cmp.Or(b.body.String(), b.start.Get("input").String())
			m.Calls = append(m.Calls, llm.ToolCall{ID: field("id"), Name: field("name"), Args: args})
			layout = append(layout, turns.Slot{})
		case "thinking":
			thinking := field("thinking") + b.body.String()
			signature := cmp.Or(b.signature.String(), field("signature"))
			layout = append(layout, reasoningSlot(block{Type: kind, Thinking: &thinking, Signature: &signature}))
		case "redacted_thinking":
			layout = append(layout, reasoningSlot(block{Type: kind, Data: field("data")}))
		}
	}
	// Thinking at the very end of a reply was cut off and has no signature, so it cannot be sent back.
	if layout.HasReasoning() && layout[len(layout)-1].Reasoning == nil {
		m.Echo = turns.StoreEcho(a.model, echo{a.prefix, layout})
	}
	return llm.Reply{Message: m, CutOff: a.stop == "max_tokens", ServedBy: a.servedBy}, nil
}

func reasoningSlot(b block) turns.Slot {
	raw, _ := json.Marshal(b) // it holds only strings
	return turns.Slot{Reasoning: raw}
}
