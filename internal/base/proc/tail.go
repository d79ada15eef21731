package proc

import (
	"fmt"
	"unicode/utf8"

	"bob/internal/base/text"
)

// DefaultMaxOutput is how many bytes of output are kept unless the caller sets a limit.
const DefaultMaxOutput = 64 << 10

// Tail is a writer that keeps the head and the tail of a stream of any length.
// It is not safe for concurrent use.
type Tail struct {
	head, tail       []byte
	headMax, tailMax int
	total            int64
}

// NewTail returns a Tail that keeps maxBytes, or [DefaultMaxOutput] if that is zero.
func NewTail(maxBytes int) *Tail {
	if maxBytes <= 0 {
		maxBytes = DefaultMaxOutput
	}
	return &Tail{headMax: maxBytes / 2, tailMax: maxBytes - maxBytes/2}
}

// Write never fails.
func (t *Tail) Write(p []byte) (int, error) {
	t.total += int64(len(p))
	n := min(len(p), t.headMax-len(t.head))
	t.head = append(t.head, p[:n]...)
	t.tail = append(t.tail, lastBytes(p[n:], t.tailMax)...)
	if len(t.tail)/2 > t.tailMax {
		t.tail = append(t.tail[:0], lastBytes(t.tail, t.tailMax)...)
	}
	return len(p), nil
}

// String returns what was kept, sanitized, with a note where bytes were left out.
func (t *Tail) String() string {
	head := t.head
	tail := lastBytes(t.tail, t.tailMax)
	if t.total == int64(len(head)+len(tail)) {
		return text.Sanitize(string(head) + string(tail))
	}
	// Drop the partial characters on both sides of the cut.
	for range utf8.UTFMax - 1 {
		if r, size := utf8.DecodeLastRune(head); r == utf8.RuneError && size == 1 {
			head = head[:len(head)-1]
		}
		if len(tail) > 0 && !utf8.RuneStart(tail[0]) {
			tail = tail[1:]
		}
	}
	return fmt.Sprintf("%s\n[… %d bytes left out …]\n%s",
		text.Sanitize(string(head)), t.total-int64(len(head)+len(tail)), text.Sanitize(string(tail)))
}

func lastBytes(b []byte, n int) []byte { return b[max(0, len(b)-n):] }
