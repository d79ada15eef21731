// Package edit changes files for a model. Start reading at [Apply].
//
// The model reads and writes UTF-8 with LF line endings. The file keeps its byte-order mark, its line endings
// and every byte outside the edit. The package never guesses an encoding: a byte that is not UTF-8 is shown
// as an escape, such as ⟦0xE9⟧, and is written back from that escape.
package edit

import (
	"errors"
	"fmt"
	"strings"

	"bob/internal/base/text"
)

// View returns content as a model is shown it, and as [Apply] matches it: decoded, with LF line endings,
// and with an escape for each byte that is not UTF-8. ok is false for a binary file.
func View(content []byte) (view string, ok bool) {
	d, ok := newDocument(content)
	return d.view, ok
}

// Apply replaces the one occurrence of old in content with new. If there is no exact match, old may match
// whole lines that differ only in white space, and new is re-indented to suit. No looser match is ever written.
//
// note tells the model what changed, and err tells it what to do instead.
func Apply(content []byte, old, new string) (out []byte, note string, err error) {
	d, ok := newDocument(content)
	if !ok {
		return nil, "", errors.New("the file is binary, so it cannot be edited as text")
	}
	old = d.normalise(old)
	new = d.normalise(new)
	switch {
	case old == "":
		return nil, "", errors.New("`old` is empty. To insert text, put a neighbouring line in `old`, " +
			"and that line with your addition in `new`. To fill an empty file, write the whole file")
	case old == new:
		return nil, "", errors.New("`old` and `new` are the same, so nothing would change. " +
			"Put the file's present text in `old`, and the text you want in `new`")
	case strings.Contains(new, "\x00"):
		return nil, "", errors.New("`new` holds a NUL character, which would make the file binary: use an escape sequence")
	}
	whole, remark, err := locate(d.view, old, new)
	if err != nil {
		return nil, "", err
	}
	c := whole.trimContext(d.view)
	if c.start == c.end && c.replacement == "" {
		return nil, "", alreadyAppliedError(d.view, lineAt(d.view, whole.start), lineAt(d.view, whole.end-1))
	}
	out, err = d.splice(c, d.crlfAt(min(c.start, whole.end-1)))
	if err != nil {
		return nil, "", err
	}
	return out, strings.TrimSpace(describe(d.view, whole) + " " + remark), nil
}

// Rewrite returns the bytes that replace previous so that the file reads as view. They keep its byte-order mark, the
// encoding that the mark names, and its line endings. previous is nil for a new file. err tells the model what to do instead.
func Rewrite(previous []byte, view string) (out []byte, err error) {
	d, ok := newDocument(previous)
	if !ok || len(previous) == 0 {
		return document{}.encode(view)
	}
	if d.hasByteOrderMark() {
		// This drops a mark that the model sent too.
		view = text.Decode([]byte(view))
	}
	whole := change{start: 0, end: len(d.view), replacement: d.normalise(view)}
	return d.splice(whole.trimContext(d.view), d.mostlyCRLF())
}

// describe returns a sentence that says which lines c changes.
func describe(view string, c change) string {
	start := strings.LastIndexByte(view[:c.start], '\n') + 1
	rest, _, _ := strings.Cut(view[c.end:], "\n")
	before := strings.Split(view[start:c.end]+rest, "\n")
	after := strings.Split(view[start:c.start]+c.replacement+rest, "\n")
	head, tail := commonEnds(before, after)
	first := lineAt(view, start) + head
	removed := len(before) - head - tail
	added := len(after) - head - tail
	switch {
	case added == 0:
		return fmt.Sprintf("Deleted %s.", lineRange(first, first+removed-1))
	case removed == 0:
		return fmt.Sprintf("Inserted %s.", lineRange(first, first+added-1))
	case added == removed:
		return fmt.Sprintf("Changed %s.", lineRange(first, first+added-1))
	}
	return fmt.Sprintf("Replaced %s with %s.", lineRange(first, first+removed-1), lineRange(first, first+added-1))
}

// commonEnds counts the lines that a and b share at their start, and then at their end.
func commonEnds(a, b []string) (head, tail int) {
	n := min(len(a), len(b))
	for head < n && a[head] == b[head] {
		head++
	}
	for head+tail < n && a[len(a)-1-tail] == b[len(b)-1-tail] {
		tail++
	}
	return head, tail
}
