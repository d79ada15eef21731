package turns

import (
	"encoding/json"
	"slices"

	"bob/internal/base/llm"
)

// Layout is the order in which reasoning, text and tool calls alternate in a reply. Vendors want the reply
// sent back in that order. A layout holds only the reasoning itself: the text and the calls stay in the
// message.
type Layout []Slot

// Slot stands for reasoning if Reasoning is set, for the next Bytes of the text if Bytes is set, and
// otherwise for the next call.
type Slot struct {
	Reasoning json.RawMessage `json:"reasoning,omitempty"`
	Bytes     int             `json:"bytes,omitempty"`
	// ID is the vendor's id for the item.
	ID    string `json:"id,omitempty"`
	Phase string `json:"phase,omitempty"`
}

// Part is a slot with its content.
type Part struct {
	Slot
	Text string
	Call *llm.ToolCall
}

// Fill returns the slots with m's text and calls in them. If m no longer fits the slots, the reasoning comes
// first, then the text, then the calls.
func (l Layout) Fill(m llm.Message) []Part {
	if !l.fits(m) {
		l = l.simplified(m)
	}
	parts := make([]Part, len(l))
	for i, slot := range l {
		parts[i].Slot = slot
		switch {
		case slot.Reasoning != nil:
		case slot.Bytes > 0:
			parts[i].Text = m.Text[:slot.Bytes]
			m.Text = m.Text[slot.Bytes:]
		default:
			parts[i].Call = &m.Calls[0]
			m.Calls = m.Calls[1:]
		}
	}
	return parts
}

func (l Layout) fits(m llm.Message) bool {
	bytes := 0
	calls := 0
	for _, slot := range l {
		switch {
		case slot.Reasoning != nil:
		case slot.Bytes > 0:
			bytes += slot.Bytes
		default:
			calls++
		}
	}
	return bytes == len(m.Text) && calls == len(m.Calls)
}

// simplified returns a layout for m with all the reasoning first, then the text, then the calls.
func (l Layout) simplified(m llm.Message) (simple Layout) {
	// The text keeps its id, which the server needs to accept the reasoning before it.
	var text Slot
	for _, slot := range l {
		if slot.Reasoning != nil {
			simple = append(simple, slot)
		} else if slot.Bytes > 0 {
			text = slot
		}
	}
	text.Bytes = len(m.Text)
	if text.Bytes > 0 {
		simple = append(simple, text)
	}
	return append(simple, make(Layout, len(m.Calls))...)
}

// HasReasoning reports whether the layout holds any reasoning.
func (l Layout) HasReasoning() bool {
	return slices.ContainsFunc(l, func(s Slot) bool { return s.Reasoning != nil })
}
