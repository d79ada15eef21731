package provider_test

import (
	"fmt"

	"bob/internal/base/llm"
	"bob/internal/config/fleet"
)

// scene is what a scripted model does, in no particular dialect.
type scene struct {
	text   string
	calls  []llm.ToolCall
	ending ending

	status    int // with the complaint, in place of a reply
	complaint string
}

type ending int

const (
	whole  ending = iota
	cutOff        // by the output limit
	early         // the stream closes before its finish
	stalls        // only keep-alives follow
)

// Every scripted reply has this count, and comes from this model.
var counted = llm.Usage{Input: 100, Cached: 40, Output: 20}

const servedBy = "really-served"

// dialect puts a scene on the wire.
type dialect struct {
	path      string
	events    func(scene) (content, finish []string)
	keepAlive string
}

var dialects = map[fleet.Kind]dialect{
	fleet.OpenAI:          {"/chat/completions", chatEvents, ": keep-alive\n\n" + stream(delta(`{"content":""}`)).body},
	fleet.OpenAIResponses: {"/responses", responsesEvents, ":\n\n" + stream(`{"type":"keepalive"}`).body},
	fleet.Anthropic:       {"/v1/messages", anthropicEvents, stream(`{"type":"ping"}`).body},
}

func (d dialect) play(s scene) response {
	if s.status != 0 {
		return response{status: s.status, body: `{"error":{"message":` + quote(s.complaint) + `}}`}
	}
	content, finish := d.events(s)
	if s.ending == whole || s.ending == cutOff {
		return stream(append(content, finish...)...)
	}
	r := stream(content...)
	if s.ending == stalls {
		r.repeat = d.keepAlive
	}
	return r
}

// says is a whole reply of text.
func says(kind fleet.Kind, text string) response { return dialects[kind].play(scene{text: text}) }

// halves are the pieces in which s is streamed, as strings of JSON.
func halves(s string) []string {
	runes := []rune(s)
	return []string{quote(string(runes[:len(runes)/2])), quote(string(runes[len(runes)/2:]))}
}

func (s scene) reason(forText, forCalls, forCutOff string) string {
	switch {
	case s.ending == cutOff:
		return forCutOff
	case len(s.calls) > 0:
		return forCalls
	default:
		return forText
	}
}

func delta(fields string) string {
	return `{"id":"c1","model":"` + servedBy + `","choices":[{"index":0,"delta":` + fields + `}]}`
}

func finish(reason string) string {
	return `{"choices":[{"index":0,"delta":{},"finish_reason":"` + reason + `"}]}`
}

func chatEvents(s scene) (content, end []string) {
	for _, half := range halves(s.text) {
		content = append(content, delta(`{"role":"assistant","content":`+half+`}`))
	}
	for i, c := range s.calls {
		content = append(content, delta(fmt.Sprintf(`{"tool_calls":[{"index":%d,"id":%q,"type":"function","function":{"name":%q}}]}`, i, c.ID, c.Name)))
		for _, half := range halves(c.Args) {
			content = append(content, delta(fmt.Sprintf(`{"tool_calls":[{"index":%d,"function":{"arguments":%s}}]}`, i, half)))
		}
	}
	return content, []string{
		finish(s.reason("stop", "tool_calls", "length")),
		`{"choices":[],"usage":{"prompt_tokens":140,"completion_tokens":20,"total_tokens":160,"prompt_tokens_details":{"cached_tokens":40}}}`,
		"[DONE]",
	}
}

const messageStart = `{"type":"message_start","message":{"id":"msg_1","type":"message","role":"assistant","content":[],
	"model":"` + servedBy + `","usage":{"input_tokens":100,"cache_read_input_tokens":40,"output_tokens":1}}}`

func contentBlock(index int, start string, deltas ...string) []string {
	events := []string{fmt.Sprintf(`{"type":"content_block_start","index":%d,"content_block":%s}`, index, start)}
	for _, d := range deltas {
		events = append(events, fmt.Sprintf(`{"type":"content_block_delta","index":%d,"delta":%s}`, index, d))
	}
	return append(events, fmt.Sprintf(`{"type":"content_block_stop","index":%d}`, index))
}

func textBlock(index int, text string) []string {
	h := halves(text)
	return contentBlock(index, `{"type":"text","text":""}`, `{"type":"text_delta","text":`+h[0]+`}`, `{"type":"text_delta","text":`+h[1]+`}`)
}

func callBlock(index int, c llm.ToolCall) []string {
	h := halves(c.Args)
	return contentBlock(index, fmt.Sprintf(`{"type":"tool_use","id":%q,"name":%q,"input":{}}`, c.ID, c.Name),
		`{"type":"input_json_delta","partial_json":`+h[0]+`}`, `{"type":"input_json_delta","partial_json":`+h[1]+`}`)
}

func messageEnd(reason string) []string {
	return []string{`{"type":"message_delta","delta":{"stop_reason":"` + reason + `"},"usage":{"output_tokens":20}}`, `{"type":"message_stop"}`}
}

func anthropicEvents(s scene) (content, end []string) {
	content = append([]string{messageStart}, textBlock(0, s.text)...)
	for i, c := range s.calls {
		content = append(content, callBlock(i+1, c)...)
	}
	return content, messageEnd(s.reason("end_turn", "tool_use", "max_tokens"))
}

func itemDone(item string) string { return `{"type":"response.output_item.done","item":` + item + `}` }

func messageItem(text string) string {
	return `{"type":"message","id":"msg_1","role":"assistant","status":"completed",
		"content":[{"type":"output_text","annotations":[],"text":` + quote(text) + `}]}`
}

func callItem(c llm.ToolCall) string {
	return fmt.Sprintf(`{"type":"function_call","id":"fc_%s","call_id":%[1]q,"name":%q,"arguments":%s}`, c.ID, c.Name, quote(c.Args))
}

// responseEnd is for a response that is incomplete for the reason, or else completed.
func responseEnd(reason string) string {
	status := "completed"
	details := "null"
	if reason != "" {
		status = "incomplete"
		details = `{"reason":"` + reason + `"}`
	}
	return fmt.Sprintf(`{"type":"response.%s","response":{"id":"resp_1","status":%[1]q,"incomplete_details":%s,"model":%q,
		"usage":{"input_tokens":140,"input_tokens_details":{"cached_tokens":40},"output_tokens":20,"total_tokens":160}}}`, status, details, servedBy)
}

func responsesEvents(s scene) (content, end []string) {
	content = []string{`{"type":"response.created","response":{"id":"resp_1","status":"in_progress","error":null}}`, itemDone(messageItem(s.text))}
	for _, c := range s.calls {
		content = append(content, itemDone(callItem(c)))
	}
	return content, []string{responseEnd(s.reason("", "", "max_output_tokens"))}
}
