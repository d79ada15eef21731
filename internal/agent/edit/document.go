package edit

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"
)

// document is a file's bytes beside the text that a model is shown.
type document struct {
	raw  []byte
	enc  encoding
	bom  int    // length of the byte order mark
	text string // UTF-8, with LF for CRLF
	crlf []bool // for each line ending in text
}

// open decodes content, unless it is binary.
func open(content []byte) (d document, ok bool) {
	d.raw = content
	d.enc, d.bom = detect(content)
	text := make([]byte, 0, len(content))
	for at := d.bom; at < len(content); {
		r, size, crlf := d.next(at)
		if size == 0 || r == 0 {
			return document{}, false
		}
		if r == '\n' {
			d.crlf = append(d.crlf, crlf)
		}
		text = utf8.AppendRune(text, r)
		at += size
	}
	d.text = string(text)
	return d, true
}

// next reads the character at an offset in raw. CRLF counts as one.
func (d document) next(at int) (r rune, size int, crlf bool) {
	r, size = d.enc.decode(d.raw[at:])
	if r == '\r' {
		if following, n := d.enc.decode(d.raw[at+size:]); following == '\n' {
			return '\n', size + n, true
		}
	}
	return r, size, false
}

// skip is the offset in raw that lies n bytes of text beyond at.
func (d document) skip(at, n int) int {
	for n > 0 {
		r, size, _ := d.next(at)
		at = at + size
		n = n - utf8.RuneLen(r)
	}
	return at
}

// normalise puts a model's text in the form of d.text.
func (d document) normalise(s string) string {
	s = strings.ToValidUTF8(s, "\uFFFD")
	if strings.Contains(d.text, "\r\n") { // the file has CR CR LF, and the model saw one CR
		return s
	}
	return strings.ReplaceAll(s, "\r\n", "\n")
}

// crlfAt says whether the line that holds an offset in text ends in CRLF. A last
// line with no ending takes after the one before it.
func (d document) crlfAt(offset int) bool {
	return len(d.crlf) > 0 && d.crlf[min(lineAt(d.text, offset), len(d.crlf)-1)]
}

func (d document) mostlyCRLF() bool {
	lead := 0
	for _, crlf := range d.crlf {
		if crlf {
			lead++
		} else {
			lead--
		}
	}
	return lead > 0
}

// change puts with in the place of text[start:end].
type change struct {
	start, end int
	with       string
}

// trimmed is c without the context at its ends, whose bytes then stay as they are.
func (c change) trimmed(text string) change {
	for c.start < c.end {
		_, n := utf8.DecodeRuneInString(text[c.start:c.end])
		if !strings.HasPrefix(c.with, text[c.start:c.start+n]) {
			break
		}
		c.start = c.start + n
		c.with = c.with[n:]
	}
	for c.start < c.end {
		_, n := utf8.DecodeLastRuneInString(text[c.start:c.end])
		if !strings.HasSuffix(c.with, text[c.end-n:c.end]) {
			break
		}
		c.end = c.end - n
		c.with = c.with[:len(c.with)-n]
	}
	return c
}

// splice is the file's bytes after c.
func (d document) splice(c change, crlf bool) ([]byte, error) {
	if crlf {
		c.with = strings.ReplaceAll(c.with, "\n", "\r\n")
	}
	var encoded []byte
	for _, r := range c.with {
		var ok bool
		encoded, ok = d.enc.encode(encoded, r)
		if !ok {
			return nil, fmt.Errorf("the file is in Windows-1252, which has no %q (%U): use an escape sequence or another character", r, r)
		}
	}
	start := d.skip(d.bom, c.start)
	return slices.Concat(d.raw[:start], encoded, d.raw[d.skip(start, c.end-c.start):]), nil
}

// lineAt is the line, from 0, that holds an offset in text.
func lineAt(text string, offset int) int { return strings.Count(text[:offset], "\n") }
