// Package text decodes text, and makes text from models, programs and files safe to show. Start reading at
// [Decode] and [Sanitize].
package text

import (
	"fmt"
	"strings"
	"unicode"

	"al.essio.dev/pkg/shellescape"
	"github.com/charmbracelet/x/ansi"
)

// Sanitize returns s as valid UTF-8, without escape sequences, direction overrides, or control characters
// other than newline and tab.
func Sanitize(s string) string {
	return strings.Map(func(r rune) rune {
		if isInvisible(r) {
			return -1
		}
		return r
	}, ansi.Strip(strings.ToValidUTF8(s, "\uFFFD")))
}

// Line returns s sanitized, on one line of at most width columns.
func Line(s string, width int) string {
	return ansi.Truncate(strings.Join(strings.Fields(Sanitize(s)), " "), width, "…")
}

// EscapeControls returns s with the control characters that [Sanitize] would remove written as escapes, for a
// reader who must see everything.
func EscapeControls(s string) string {
	var b strings.Builder
	for _, r := range s {
		if isInvisible(r) {
			fmt.Fprintf(&b, `\u%04x`, r)
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}

func isInvisible(r rune) bool {
	return r != '\n' && r != '\t' && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r))
}

// Clip shortens s to about maxBytes by leaving out its middle.
func Clip(s string, maxBytes int) string {
	if len(s) <= maxBytes {
		return s
	}
	head := s[:maxBytes/2]
	tail := s[len(s)-maxBytes/2:]
	return strings.ToValidUTF8(fmt.Sprintf("%s\n[%d bytes left out]\n%s", head, len(s)-len(head)-len(tail), tail), "")
}

// List joins the first maxItems of the items, and says how many more there are.
func List(items []string, maxItems int) string {
	if len(items) <= maxItems {
		return strings.Join(items, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(items[:maxItems], ", "), len(items)-maxItems)
}

// Count returns a number with its noun, such as "1 test" or "2 tests".
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}

// ShellQuote returns s quoted as one word of a shell command.
func ShellQuote(s string) string { return shellescape.Quote(s) }

// ShortCommit returns the abbreviated hash of a commit.
func ShortCommit(commit string) string { return commit[:min(len(commit), 10)] }
