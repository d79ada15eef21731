package document

import (
	"bytes"
	"io"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/net/html"

	"bob/internal/base/text"
)

// SourceMap maps the extracted text of an HTML page back to line numbers in the page's source.
type SourceMap struct {
	// letters holds the letters and digits of the page's text. Extraction changes only spaces and
	// punctuation.
	letters []byte
	// lines holds, for each line after the first, how many bytes of letters come before it.
	lines []int
	// at is the offset in letters at which the last piece ended.
	at int
}

// NewSourceMap indexes the source of an HTML page.
func NewSourceMap(source []byte) *SourceMap {
	m := &SourceMap{}
	decoded, _ := io.ReadAll(decodeHTML(source, ""))
	tokens := html.NewTokenizer(strings.NewReader(text.LF(string(decoded))))
	raw := false
	for {
		kind := tokens.Next()
		if kind == html.ErrorToken {
			return m
		}
		for i, line := range strings.Split(string(tokens.Raw()), "\n") {
			if i > 0 {
				m.lines = append(m.lines, len(m.letters))
			}
			if kind == html.TextToken && !raw {
				m.letters = append(m.letters, lettersAndDigits(html.UnescapeString(line))...)
			}
		}
		name, _ := tokens.TagName()
		raw = kind == html.StartTagToken && slices.Contains(invisibleTags, string(name))
	}
}

func lettersAndDigits(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return r
		}
		return -1
	}, text)
}

// Line returns the source line on which a piece of the extracted text begins. Pieces must be given in order.
// If the start of a piece is not found, Line returns the line on which the previous one ended.
func (m *SourceMap) Line(piece string) int {
	piece = lettersAndDigits(strings.ReplaceAll(piece, struckOutPrefix, ""))
	m.at += max(0, bytes.Index(m.letters[m.at:], []byte(piece[:min(len(piece), 16)])))
	line, _ := slices.BinarySearch(m.lines, m.at+1)
	// Move past the piece. The source has all of its letters in order, with those of hidden elements between
	// them.
	for i := range len(piece) {
		m.at += bytes.IndexByte(m.letters[m.at:], piece[i]) + 1
	}
	return line + 1
}
