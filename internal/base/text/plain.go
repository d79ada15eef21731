// Package text makes text from models, programs and files safe to show.
package text

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode"
	"unicode/utf8"

	"al.essio.dev/pkg/shellescape"
	"github.com/charmbracelet/x/ansi"
	encodings "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Text is s as valid UTF-8, without escape sequences, direction overrides or
// control characters other than newline and tab.
func Text(s string) string {
	return strings.Map(func(r rune) rune {
		if hidden(r) {
			return -1
		}
		return r
	}, ansi.Strip(strings.ToValidUTF8(s, "\uFFFD")))
}

// Line is s as [Text] on one line of at most width columns.
func Line(s string, width int) string {
	return ansi.Truncate(strings.Join(strings.Fields(Text(s)), " "), width, "…")
}

// Visible is s with what [Text] would remove spelt out instead, for a reader
// who must be shown all that is there.
func Visible(s string) string {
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

// Decode reads text as people save it: UTF-8, or whatever its byte-order mark says.
func Decode(r io.Reader) io.Reader {
	return transform.NewReader(r, encodings.BOMOverride(encodings.UTF8.NewDecoder()))
}

// ErrLong says that a text is over its limit.
var ErrLong = errors.New("it is too long")

// Read is all of a text of at most some bytes, likewise. What is not UTF-8 stays as it is, for [IsText] to find.
func Read(r io.Reader, most int) (string, error) {
	data, err := io.ReadAll(io.LimitReader(transform.NewReader(r, encodings.BOMOverride(transform.Nop)), int64(most)+1))
	if len(data) > most { // which plain line endings could hide
		err = ErrLong
	}
	return LF(string(data)), err
}

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// LF is s with plain line endings.
func LF(s string) string { return lineEnds.Replace(s) }

// IsText reports whether s is UTF-8, and no binary data.
func IsText(s string) bool { return utf8.ValidString(s) && !strings.ContainsRune(s, 0) }

// Shell is s as one word of a shell command.
func Shell(s string) string { return shellescape.Quote(s) }

// Short is a commit as people quote it.
func Short(commit string) string { return commit[:min(len(commit), 10)] }
