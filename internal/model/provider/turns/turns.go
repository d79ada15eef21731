// Package turns prepares a conversation for sending, whichever models took part in it. What a message becomes
// depends only on the messages before it, so a longer conversation extends a shorter one exactly, and
// providers' caches hit. Start reading at [Repair].
package turns

import (
	"encoding/json"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"bob/internal/base/llm"
)

// Blank stands in for a message without text, which several vendors reject.
const Blank = "(empty)"

// PlainID matches the ids of tool calls that every vendor accepts.
var PlainID = regexp.MustCompile(`^[\w-]{1,40}$`)

var toolName = regexp.MustCompile(`^[\w-]{1,64}$`)

// Repair returns a copy of the conversation for the named model. It holds no
// other model's echo and no empty message. Each call has a JSON object for its
// arguments, a legal name, and an id that matches goodID and is used only once.
func Repair(messages []llm.Message, model string, goodID *regexp.Regexp) []llm.Message {
	repaired := slices.Clone(messages)
	ids := idMapper{valid: goodID, taken: map[string]bool{}, open: map[string][]string{}}
	for i := range repaired {
		m := &repaired[i]
		if m.Echo != nil && m.Echo.Model != model {
			m.Echo = nil
		}
		m.Text = toValidUTF8(m.Text)
		if len(m.Calls) == 0 && strings.TrimSpace(m.Text) == "" {
			m.Text = Blank
		}
		switch m.From {
		case llm.Assistant:
			clear(ids.open)
			m.Calls = slices.Clone(m.Calls)
			for j, c := range m.Calls {
				m.Calls[j] = llm.ToolCall{ID: ids.mapCall(c.ID), Name: legalName(c.Name), Args: ArgsObject(c.Args)}
			}
		case llm.ToolResult:
			m.CallID = ids.mapResult(m.CallID)
		default:
		}
	}
	return repaired
}

// ArgsObject returns args if that is a JSON object, and otherwise the empty object. With malformed arguments
// in its history, llama-server fails on every later turn.
func ArgsObject(args string) string {
	if !strings.HasPrefix(strings.TrimSpace(args), "{") || !json.Valid([]byte(args)) {
		return "{}"
	}
	return toValidUTF8(args)
}

// toValidUTF8 returns s as it will be after a round trip through the journal's JSON.
func toValidUTF8(s string) string {
	if utf8.ValidString(s) {
		return s
	}
	return string([]rune(s))
}

func legalName(name string) string {
	if toolName.MatchString(name) {
		return name
	}
	return "unknown"
}

// idMapper keeps calls and their results paired while their ids change.
type idMapper struct {
	valid *regexp.Regexp
	taken map[string]bool
	// open holds the new ids of unanswered calls, by their old id.
	open map[string][]string
}

func (r idMapper) mapCall(old string) string {
	id := old
	for n := len(r.taken); r.taken[id] || !r.valid.MatchString(id); n++ {
		id = "bob_" + strconv.Itoa(n)
	}
	r.taken[id] = true
	r.open[old] = append(r.open[old], id)
	return id
}

func (r idMapper) mapResult(old string) string {
	ids := r.open[old]
	if len(ids) == 0 {
		return old
	}
	r.open[old] = ids[1:]
	return ids[0]
}
