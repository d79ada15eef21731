package chat

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// partialCalls gathers tool calls from deltas. Servers leave out the index or the id, give every call the
// same one, or repeat the name, so no single field says where a call begins.
type partialCalls []*partialCall

type partialCall struct {
	index, id, name string
	args            strings.Builder
	extra           json.RawMessage
}

// callDelta is one delta of a call.
type callDelta struct{ index, id, name, args string }

// add reads one delta, and returns how many bytes of content it held.
func (cs *partialCalls) add(delta gjson.Result) int {
	d := callDelta{
		index: delta.Get("index").String(),
		id:    delta.Get("id").String(),
		name:  delta.Get("function.name").Str,
		// llama.cpp has sent an object here instead of a string. String returns that as JSON.
		args: delta.Get("function.arguments").String(),
	}
	c := cs.latest(d)
	if c == nil || c.endsAt(d) {
		c = &partialCall{index: d.index}
		*cs = append(*cs, c)
	}
	n := len(d.args)
	if c.id == "" {
		c.id = d.id
	}
	if d.name != c.name {
		c.name += d.name
		n += len(d.name)
	}
	c.args.WriteString(d.args)
	if extra := delta.Get("extra_content"); extra.IsObject() {
		c.extra = json.RawMessage(extra.Raw)
		n += len(extra.Raw)
	}
	return n
}

// latest returns the call that d would continue, or nil.
func (cs partialCalls) latest(d callDelta) (found *partialCall) {
	for _, c := range slices.Backward(cs) {
		if d.index != "" && c.index != "" && c.index != d.index {
			continue
		}
		if d.id == "" || d.id == c.id {
			return c
		}
		found = cmp.Or(found, c)
	}
	return found
}

// endsAt reports whether d begins a new call rather than continuing c.
func (c *partialCall) endsAt(d callDelta) bool {
	switch {
	case d.name == "" || c.name == "":
		return false
	case d.id != "" && c.id != "" && d.id != c.id:
		return true
	default:
		return (d.name != c.name || strings.HasPrefix(d.args, "{")) && json.Valid([]byte(c.args.String()))
	}
}
