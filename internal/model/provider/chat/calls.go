package chat

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// calls gathers tool calls from deltas. Servers leave out the index or the id,
// give every call the same one, or repeat the name, so no one field can say
// where a call begins.
type calls []*partialCall

type partialCall struct {
	index, id, name string
	args            strings.Builder
	extra           json.RawMessage
}

// piece is one delta of a call.
type piece struct{ index, id, name, args string }

func (cs *calls) add(delta gjson.Result) int {
	p := piece{
		index: delta.Get("index").String(),
		id:    delta.Get("id").String(),
		name:  delta.Get("function.name").Str,
		args:  delta.Get("function.arguments").String(), // llama.cpp has sent an object, which this leaves as JSON
	}
	c := cs.latest(p)
	if c == nil || c.endsAt(p) {
		c = &partialCall{index: p.index}
		*cs = append(*cs, c)
	}
	n := len(p.args)
	if c.id == "" {
		c.id = p.id
	}
	if p.name != c.name {
		c.name += p.name
		n += len(p.name)
	}
	c.args.WriteString(p.args)
	if extra := delta.Get("extra_content"); extra.IsObject() {
		c.extra = json.RawMessage(extra.Raw)
		n += len(extra.Raw)
	}
	return n
}

// latest is the call that p would continue.
func (cs calls) latest(p piece) (found *partialCall) {
	for _, c := range slices.Backward(cs) {
		if p.index != "" && c.index != "" && c.index != p.index {
			continue
		}
		if p.id == "" || p.id == c.id {
			return c
		}
		found = cmp.Or(found, c)
	}
	return found
}

// endsAt reports whether p begins a call after c.
func (c *partialCall) endsAt(p piece) bool {
	switch {
	case p.name == "" || c.name == "":
		return false
	case p.id != "" && c.id != "" && p.id != c.id:
		return true
	default:
		return (p.name != c.name || strings.HasPrefix(p.args, "{")) && json.Valid([]byte(c.args.String()))
	}
}
