package chat

import (
	"cmp"
	"encoding/json"
	"strings"

	"github.com/tidwall/gjson"

	"bob/internal/base/llm"
	"bob/internal/model/provider/fault"
	"bob/internal/model/provider/turns"
)

// assembler builds a reply from chunks.
type assembler struct {
	model     string
	text      strings.Builder
	reasoning partialReasoning
	calls     partialCalls
	// extra is a signature that arrived separately from its call.
	extra    json.RawMessage
	finish   string
	servedBy string
	usage    *llm.Usage
}

func (a *assembler) Add(chunk gjson.Result) int {
	choice := chunk.Get("choices.0")
	delta := choice.Get("delta")
	if !delta.IsObject() {
		delta = choice.Get("message")
	}
	n := a.addText(delta.Get("content"))
	n += a.addText(delta.Get("refusal"))
	n += a.reasoning.add(delta)
	for _, c := range delta.Get("tool_calls").Array() {
		n += a.calls.add(c)
	}
	if extra := delta.Get("extra_content"); extra.IsObject() {
		a.extra = json.RawMessage(extra.Raw)
	}
	a.servedBy = cmp.Or(chunk.Get("model").Str, a.servedBy)
	// Gateways add a closing "stop", which must not hide an earlier cut-off or failure.
	reason := choice.Get("finish_reason").Str
	if reason != "" && !a.cutOff() && fault.FromFinishReason(a.finish) == nil {
		a.finish = reason
	}
	// A count that comes before the end of the content is only a running total.
	if n > 0 && !a.Finished() {
		a.usage = nil
	} else {
		a.usage = cmp.Or(parseUsage(chunk.Get("usage")), parseUsage(choice.Get("usage")), a.usage)
	}
	return n
}

// addText appends content, which is a string or a list of parts, and returns its length.
func (a *assembler) addText(content gjson.Result) int {
	before := a.text.Len()
	for _, part := range content.Array() {
		a.text.WriteString(cmp.Or(part.Str, part.Get("text").Str))
	}
	return a.text.Len() - before
}

func (a *assembler) Finished() bool { return a.finish != "" }

func (a *assembler) cutOff() bool {
	return a.finish == "length" || strings.EqualFold(a.finish, "max_tokens")
}

func (a *assembler) Usage() *llm.Usage {
	if !a.Finished() {
		return nil
	}
	return a.usage
}

func (a *assembler) Reply() (llm.Reply, *llm.Failure) {
	if f := fault.FromFinishReason(a.finish); f != nil {
		return llm.Reply{}, f
	}
	var m llm.Message
	e := echo{reasoning: a.reasoning.result(), Extras: map[int]json.RawMessage{}}
	e.Inline, m.Text = splitThink(a.text.String())
	detached := a.extra
	for _, c := range a.calls {
		switch {
		case c.name != "" || c.args.Len() > 0:
			if c.extra != nil {
				e.Extras[len(m.Calls)] = c.extra
			}
			m.Calls = append(m.Calls, llm.ToolCall{ID: c.id, Name: c.name, Args: c.args.String()})
		case c.extra != nil:
			detached = c.extra
		}
	}
	if detached != nil && len(m.Calls) > 0 && len(e.Extras) == 0 {
		e.Extras[0] = detached
	}
	m.Echo = turns.StoreEcho(a.model, e)
	return llm.Reply{Message: m, CutOff: a.cutOff(), ServedBy: a.servedBy}, nil
}

// parseUsage reads a count in any vendor's form. It returns nil if there is no valid one.
func parseUsage(u gjson.Result) *llm.Usage {
	prompt := u.Get("prompt_tokens").Int()
	output := u.Get("completion_tokens")
	total := u.Get("total_tokens").Int()
	if output.Type != gjson.Number && total == 0 || output.Int() < 0 {
		return nil
	}
	cached := cmp.Or(u.Get("prompt_tokens_details.cached_tokens").Int(), u.Get("prompt_cache_hit_tokens").Int(),
		u.Get("cached_tokens").Int(), u.Get("cache_read_input_tokens").Int())
	written := cmp.Or(u.Get("prompt_tokens_details.cache_write_tokens").Int(), u.Get("cache_creation_input_tokens").Int())
	counted := turns.UsageWithCache(prompt, cached, written, output.Int())
	// Gemini counts thinking only in the total.
	if counted != nil && total > counted.Total() {
		counted.Output = total - counted.Prompt()
		return turns.ValidUsage(*counted)
	}
	return counted
}
