// Package plain makes text from models, programs and files safe to show.
package plain

import (
	"strings"
	"unicode"

	"github.com/charmbracelet/x/ansi"
)

// Text is s as valid UTF-8, without escape sequences, direction overrides or
// control characters other than newline and tab.
func Text(s string) string {
	return strings.Map(func(r rune) rune {
		if r != '\n' && r != '\t' && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)) {
			return -1
		}
		return r
	}, ansi.Strip(strings.ToValidUTF8(s, "\uFFFD")))
}

// Line is s as [Text] on one line of at most width columns.
func Line(s string, width int) string {
	return ansi.Truncate(strings.Join(strings.Fields(Text(s)), " "), width, "…")
}
