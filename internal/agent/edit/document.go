package edit

import (
	"bytes"
	"strings"
	"unicode/utf8"

	"bob/internal/base/text"
)

// document is a file in each of the forms between its bytes and what a model is shown.
type document struct {
	raw []byte
	// decoded is raw without its byte-order mark, converted from UTF-16 if the mark says so.
	decoded string
	// escaped is decoded with an escape for each byte that is not UTF-8.
	escaped string
	// view is escaped with LF for each CRLF.
	view string
	// crlf says, for each line ending in view, whether the file has CRLF there.
	crlf []bool
}

// newDocument decodes content. It returns false for a binary file: one with a NUL, or with invalid UTF-16.
func newDocument(content []byte) (document, bool) {
	decoded := text.Decode(content)
	if strings.ContainsRune(decoded, 0) || !bytes.Equal(text.EncodeLike(content, decoded), content) {
		return document{}, false
	}
	d := document{raw: content, decoded: decoded, escaped: escapeBytes(decoded)}
	d.view = strings.ReplaceAll(d.escaped, "\r\n", "\n")
	for line := range strings.Lines(d.escaped) {
		if strings.HasSuffix(line, "\n") {
			d.crlf = append(d.crlf, strings.HasSuffix(line, "\r\n"))
		}
	}
	return d, true
}

func (d document) hasByteOrderMark() bool { return len(text.EncodeLike(d.raw, "")) > 0 }

// normalise returns a model's text in the form of d.view.
func (d document) normalise(s string) string {
	s = strings.ToValidUTF8(s, "\uFFFD")
	// Where the file has CR CR LF, the model saw one CR, which must still match.
	if strings.Contains(d.view, "\r\n") {
		return s
	}
	return strings.ReplaceAll(s, "\r\n", "\n")
}

// crlfAt reports whether the line that holds an offset in d.view ends in CRLF.
// For a last line with no ending, the line before it decides.
func (d document) crlfAt(offset int) bool {
	return len(d.crlf) > 0 && d.crlf[min(lineAt(d.view, offset), len(d.crlf)-1)]
}

func (d document) mostlyCRLF() bool { return 2*d.countCRLF(len(d.view)) > len(d.crlf) }

// countCRLF returns how many lines end in CRLF before an offset in d.view.
func (d document) countCRLF(offset int) int {
	count := 0
	for _, crlf := range d.crlf[:lineAt(d.view, offset)] {
		if crlf {
			count++
		}
	}
	return count
}

// change replaces view[start:end] with replacement.
type change struct {
	start, end  int
	replacement string
}

// trimContext returns c without the unchanged text at its ends, so that the line endings there stay as they are.
func (c change) trimContext(view string) change {
	for c.start < c.end {
		_, n := utf8.DecodeRuneInString(view[c.start:c.end])
		if !strings.HasPrefix(c.replacement, view[c.start:c.start+n]) {
			break
		}
		c.start += n
		c.replacement = c.replacement[n:]
	}
	for c.start < c.end {
		_, n := utf8.DecodeLastRuneInString(view[c.start:c.end])
		if !strings.HasSuffix(c.replacement, view[c.end-n:c.end]) {
			break
		}
		c.end -= n
		c.replacement = c.replacement[:len(c.replacement)-n]
	}
	return c
}

// splice returns the file's bytes after c. New lines end in CRLF if crlf is set.
func (d document) splice(c change, crlf bool) ([]byte, error) {
	if crlf {
		c.replacement = strings.ReplaceAll(c.replacement, "\n", "\r\n")
	}
	start := c.start + d.countCRLF(c.start)
	end := c.end + d.countCRLF(c.end)
	return d.encode(d.escaped[:start] + c.replacement + d.escaped[end:])
}

// encode returns the bytes that the file must hold to have escaped as its content, or advice if there are none.
func (d document) encode(escaped string) ([]byte, error) {
	decoded := escaped
	// In a file that holds such text literally, such as this package's source, escapes are ordinary text.
	if !byteEscape.MatchString(d.decoded) {
		decoded = unescapeBytes(escaped)
	} else if !utf8.ValidString(d.decoded) {
		return nil, errAmbiguousEscapes
	}
	out := text.EncodeLike(d.raw, decoded)

	// Bytes that become neighbours can form a UTF-8 character or a byte-order mark.
	// Only a mark that the model itself put at the start may be missing when the file is read again.
	reread := escapeBytes(text.Decode(out))
	if reread != escaped && reread != text.Decode([]byte(escaped)) {
		return nil, errReadsDifferently
	}
	if err := checkEncoding(d.decoded, decoded); err != nil {
		return nil, err
	}
	return out, nil
}

// lineAt returns the index, from 0, of the line that holds an offset in content.
func lineAt(content string, offset int) int { return strings.Count(content[:offset], "\n") }
