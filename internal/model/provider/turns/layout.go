package turns

import (
	"encoding/json"
	"slices"

	"bob/internal/base/llm"
)

// Layout is the order of a reply in which reasoning, text and calls alternate.
// Vendors want it back in that order. It holds only the reasoning itself: text
// and calls stay in the message.
type Layout []Slot

// Slot is reasoning, or so many bytes of the text, or else the next call.
type Slot struct {
	Reasoning json.RawMessage `json:"reasoning,omitempty"`
	Bytes     int             `json:"bytes,omitempty"`
	ID        string          `json:"id,omitempty"` // the vendor's name for the item
	Phase     string          `json:"phase,omitempty"`
}

// Part is a slot with its content.
type Part struct {
	Slot
	Text string
	Call *llm.ToolCall
}

// Fill puts m's text and calls in their slots. If m no longer fits them, the
// reasoning comes first, then the text, then the calls.
func (l Layout) Fill(m llm.Message) []Part {
	if !l.fits(m) {
		l = l.plain(m)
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

func (l Layout) plain(m llm.Message) (plain Layout) {
	var text Slot // it keeps its name, by which the reasoning before it is known
	for _, slot := range l {
		if slot.Reasoning != nil {
			plain = append(plain, slot)
		} else if slot.Bytes > 0 {
			text = slot
		}
	}
	text.Bytes = len(m.Text)
	if text.Bytes > 0 {
		plain = append(plain, text)
	}
	return append(plain, make(Layout, len(m.Calls))...)
}

// Reasoned reports whether the layout holds any reasoning.
func (l Layout) Reasoned() bool {
	return slices.ContainsFunc(l, func(s Slot) bool { return s.Reasoning != nil })
}
