// Package text decodes text, and makes text from models, programs and files safe to show.
package text

import (
	"fmt"
	"strings"
	"unicode"

	"al.essio.dev/pkg/shellescape"
	"github.com/charmbracelet/x/ansi"
)

// Sanitize is s as valid UTF-8, without escape sequences, direction overrides or
// control characters other than newline and tab.
func Sanitize(s string) string {
	return strings.Map(func(r rune) rune {
		if hidden(r) {
			return -1
		}
		return r
	}, ansi.Strip(strings.ToValidUTF8(s, "\uFFFD")))
}

// Line is s as [Text] on one line of at most width columns.
func Line(s string, width int) string {
	return ansi.Truncate(strings.Join(strings.Fields(Sanitize(s)), " "), width, "…")
}

// EscapeControls is s with what [Text] would remove spelt out instead, for a reader
// who must be shown all that is there.
func EscapeControls(s string) string {
	var b strings.Builder
	for _, r := range s {
		if hidden(r) {
			fmt.Fprintf(&b, `\u%04x`, r)
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}

func hidden(r rune) bool {
	return r != '\n' && r != '\t' && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r))
}

// Clip is s in about size bytes: its head and tail, where it is longer.
func Clip(s string, size int) string {
	if len(s) <= size {
		return s
	}
	head := s[:size/2]
	tail := s[len(s)-size/2:]
	return strings.ToValidUTF8(fmt.Sprintf("%s\n[%d bytes left out]\n%s", head, len(s)-len(head)-len(tail), tail), "")
}

// List joins the first few of the items, and counts the rest.
func List(items []string, most int) string {
	if len(items) <= most {
		return strings.Join(items, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(items[:most], ", "), len(items)-most)
}

// Count is "1 test" or "2 tests".
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}

// ShellQuote is s as one word of a shell command.
func ShellQuote(s string) string { return shellescape.Quote(s) }

// ShortCommit is a commit as people quote it.
func ShortCommit(commit string) string { return commit[:min(len(commit), 10)] }
