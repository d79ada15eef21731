package proc

import (
	"fmt"
	"unicode/utf8"

	"bob/internal/base/text"
)

// DefaultMaxOutput is how many bytes of output are kept unless the caller says.
const DefaultMaxOutput = 64 << 10

// Tail is a writer that keeps the head and the tail of a stream of any length.
// It is not safe for concurrent use.
type Tail struct {
	head, tail       []byte
	headMax, tailMax int
	total            int64
}

// NewTail returns a Tail that keeps keep bytes, or [DefaultKeep] given zero.
func NewTail(keep int) *Tail {
	if keep <= 0 {
		keep = DefaultMaxOutput
	}
	return &Tail{headMax: keep / 2, tailMax: keep - keep/2}
}

// Write never fails.
func (t *Tail) Write(p []byte) (int, error) {
	t.total += int64(len(p))
	n := min(len(p), t.headMax-len(t.head))
	t.head = append(t.head, p[:n]...)
	t.tail = append(t.tail, last(p[n:], t.tailMax)...)
	if len(t.tail)/2 > t.tailMax {
		t.tail = append(t.tail[:0], last(t.tail, t.tailMax)...)
	}
	return len(p), nil
}

// String is what was kept, as clean text, with a note where bytes are left out.
func (t *Tail) String() string {
	head := t.head
	tail := last(t.tail, t.tailMax)
	if t.total == int64(len(head)+len(tail)) {
		return text.Sanitize(string(head) + string(tail))
	}
	// Drop the characters that the cut went through.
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

func last(b []byte, n int) []byte { return b[max(0, len(b)-n):] }
