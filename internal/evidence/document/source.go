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

// Markup finds the text of an HTML page again in the page's source.
type Markup struct {
	letters []byte // of its text, without the spaces and marks that reading changes
	lines   []int  // how many of the letters come before each line after the first
	at      int
}

// NewMarkup reads a page's source.
func NewMarkup(source []byte) *Markup {
	m := &Markup{}
	decoded, _ := io.ReadAll(decodeHTML(source, ""))
	tokens := html.NewTokenizer(strings.NewReader(text.LF(string(decoded))))
	for raw := false; ; {
		kind := tokens.Next()
		if kind == html.ErrorToken {
			return m
		}
		for i, line := range strings.Split(string(tokens.Raw()), "\n") {
			if i > 0 {
				m.lines = append(m.lines, len(m.letters))
			}
			if kind == html.TextToken && !raw {
				m.letters = append(m.letters, letters(html.UnescapeString(line))...)
			}
		}
		name, _ := tokens.TagName()
		raw = kind == html.StartTagToken && slices.Contains(unseen, string(name))
	}
}

func letters(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return r
		}
		return -1
	}, text)
}

// Line is the line of the source on which the next piece of the text begins.
// Where its opening is not found, that is where the last piece ended.
func (m *Markup) Line(piece string) int {
	piece = letters(strings.ReplaceAll(piece, struckOut, ""))
	m.at += max(0, bytes.Index(m.letters[m.at:], []byte(piece[:min(len(piece), 16)])))
	line, _ := slices.BinarySearch(m.lines, m.at+1)
	// The source has every letter of the piece, and between them those that are hidden.
	for i := range len(piece) {
		m.at += bytes.IndexByte(m.letters[m.at:], piece[i]) + 1
	}
	return line + 1
}
