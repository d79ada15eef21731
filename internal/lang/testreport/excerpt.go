package testreport

import (
	"strings"

	"bob/internal/base/text"
)

// excerptSize bounds what is kept of one test's output.
const excerptSize = 2000

// excerpt keeps the head and the tail of a text of any length.
type excerpt struct {
	head, tail []byte
	cut        bool
}

func (e *excerpt) add(s string) {
	const half = excerptSize / 2
	n := min(len(s), half-len(e.head))
	e.head = append(e.head, s[:n]...)
	s = s[n:]
	e.cut = e.cut || len(e.tail)+len(s) > half
	e.tail = append(e.tail, s[max(0, len(s)-half):]...)
	e.tail = e.tail[max(0, len(e.tail)-half):]
}

func (e *excerpt) String() string {
	// Invalid bytes are dropped, since replacement characters would triple them.
	clean := func(s string) string { return text.Sanitize(strings.ToValidUTF8(s, "")) }
	if e.cut {
		return strings.TrimSpace(clean(string(e.head)) + "\n[…]\n" + clean(string(e.tail)))
	}
	return strings.TrimSpace(clean(string(e.head) + string(e.tail)))
}
