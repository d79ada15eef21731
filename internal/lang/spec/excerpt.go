package spec

import (
	"strings"

	"bob/internal/base/text"
)

// MaxExcerptBytes bounds what is kept of one test's output.
const MaxExcerptBytes = 2000

// Excerpt keeps the head and the tail of a text of any length.
type Excerpt struct {
	head, tail []byte
	cut        bool
}

// Add appends to the text.
func (e *Excerpt) Add(s string) {
	const half = MaxExcerptBytes / 2
	n := min(len(s), half-len(e.head))
	e.head = append(e.head, s[:n]...)
	s = s[n:]
	e.cut = e.cut || len(e.tail)+len(s) > half
	e.tail = append(e.tail, s[max(0, len(s)-half):]...)
	e.tail = e.tail[max(0, len(e.tail)-half):]
}

// String returns what was kept, as clean text.
func (e *Excerpt) String() string {
	// Invalid bytes are dropped, since replacement characters would triple them.
	clean := func(s string) string { return text.Sanitize(strings.ToValidUTF8(s, "")) }
	if e.cut {
		return strings.TrimSpace(clean(string(e.head)) + "\n[…]\n" + clean(string(e.tail)))
	}
	return strings.TrimSpace(clean(string(e.head) + string(e.tail)))
}
