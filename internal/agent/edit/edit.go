// Package edit changes files for a model. The model reads and writes UTF-8 with
// LF; the file keeps its own encoding, line endings and every byte outside the
// edit.
package edit

import (
	"errors"
	"fmt"
	"strings"
)

// View is content as a model is shown it, and as [Apply] matches it: decoded,
// with LF and no byte order mark. ok is false for a binary file.
func View(content []byte) (text string, ok bool) {
	d, ok := open(content)
	return d.text, ok
}

// Apply replaces the one place in content that reads old with new. Failing an
// exact match, old may match whole lines that differ only in white space, and
// new is re-indented to suit. Nothing looser is ever written.
//
// note tells the model what changed. err tells it what to do instead.
func Apply(content []byte, old, new string) (out []byte, note string, err error) {
	d, ok := open(content)
	if !ok {
		return nil, "", errors.New("the file is binary, so it cannot be edited as text")
	}
	old = d.normalise(old)
	new = d.normalise(new)
	switch {
	case old == "":
		return nil, "", errors.New("`old` is empty. To insert text, put a neighbouring line in `old`, and that line with your addition in `new`. To fill an empty file, write the whole file")
	case old == new:
		return nil, "", errors.New("`old` and `new` are the same, so nothing would change. Put the file's present text in `old`, and the text you want in `new`")
	case strings.Contains(new, "\x00"):
		return nil, "", errors.New("`new` holds a NUL character, which would make the file binary: use an escape sequence")
	}
	whole, remark, err := locate(d.text, old, new)
	if err != nil {
		return nil, "", err
	}
	c := whole.trimmed(d.text)
	if c.start == c.end && c.with == "" {
		return nil, "", alreadyApplied(d.text, lineAt(d.text, whole.start), lineAt(d.text, whole.end-1))
	}
	if out, err = d.splice(c, d.crlfAt(min(c.start, whole.end-1))); err != nil {
		return nil, "", err
	}
	// In Windows-1252, new neighbours can read as one character of UTF-8, or as a byte order mark.
	if view, _ := View(out); unmarked.Replace(view) != unmarked.Replace(d.text[:c.start]+c.with+d.text[c.end:]) {
		return nil, "", errors.New("in this file's encoding, the result would read as other characters. Write the whole file instead")
	}
	return out, strings.TrimSpace(describe(d.text, whole) + " " + remark), nil
}

var unmarked = strings.NewReplacer("\r", "", "\uFEFF", "")

// Rewrite is the bytes with which to overwrite previous so that it reads text.
// They keep its byte order mark, its line endings and, if text fits in it, its
// encoding; otherwise they are UTF-8.
func Rewrite(previous []byte, text string) []byte {
	d, ok := open(previous)
	if !ok || len(previous) == 0 {
		return []byte(text)
	}
	if d.bom > 0 {
		text = strings.TrimPrefix(text, "\uFEFF")
	}
	text = d.normalise(text)
	out, err := d.splice(change{0, len(d.text), text}.trimmed(d.text), d.mostlyCRLF())
	if err == nil {
		// Some pairs of Windows-1252 characters would read back as one in UTF-8.
		if view, _ := View(out); view == text || d.bom > 0 {
			return out
		}
	}
	if d.mostlyCRLF() {
		text = strings.ReplaceAll(text, "\n", "\r\n")
	}
	return []byte(text)
}

// describe says which lines c changes.
func describe(text string, c change) string {
	start := strings.LastIndexByte(text[:c.start], '\n') + 1
	rest, _, _ := strings.Cut(text[c.end:], "\n")
	before := strings.Split(text[start:c.end]+rest, "\n")
	after := strings.Split(text[start:c.start]+c.with+rest, "\n")
	head, tail := commonEnds(before, after)
	first := lineAt(text, start) + head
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
