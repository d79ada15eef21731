package text

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"
	"pgregory.net/rapid"
)

// hostile generates text from parts of escape sequences, split runes and arbitrary bytes.
var hostile = rapid.Custom(func(t *rapid.T) string {
	parts := rapid.OneOf(
		rapid.SampledFrom([]string{"\x1b", "\x1b[", "\x1b]0;", "\x1bP", "\x1b\\", "2J", "31m", "\a", "\r", "\n", "\t", "\b",
			"\x00", "\x7f", " ", "\x9b", "\xc2", "\u009b", "\u0085", "\u202e", "\u2066", "\u2028", "\xe2\x80", "\xae", "é", "世", "word"}),
		rapid.Map(rapid.SliceOfN(rapid.Byte(), 0, 4), func(b []byte) string { return string(b) }),
		rapid.StringN(0, 4, -1),
	)
	return strings.Join(rapid.SliceOfN(parts, 0, 30).Draw(t, "parts"), "")
})

func isUnsafe(r rune) bool {
	return r < ' ' && r != '\n' && r != '\t' || 0x7f <= r && r <= 0x9f || 0x202a <= r && r <= 0x202e || 0x2066 <= r && r <= 0x2069
}

func TestNoControlSurvives(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := hostile.Draw(t, "s")
		width := rapid.IntRange(1, 40).Draw(t, "width")
		text := Sanitize(s)
		line := Line(s, width)
		for _, got := range []string{text, line, EscapeControls(s)} {
			if !utf8.ValidString(got) || strings.ContainsFunc(got, isUnsafe) {
				t.Fatalf("got %q", got)
			}
		}
		if Sanitize(text) != text {
			t.Fatalf("%q changes when it is cleaned again", text)
		}
		if strings.ContainsAny(line, "\n\t\u2028") || ansi.StringWidth(line) > width {
			t.Fatalf("%q is not one line of %d columns", line, width)
		}
	})
}

func TestCleanTextIsKept(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := rapid.StringMatching(`[\pL\pN\pP\pS \n\t]*`).Draw(t, "s")
		if Sanitize(s) != s || EscapeControls(s) != s {
			t.Fatalf("got %q and %q", Sanitize(s), EscapeControls(s))
		}
	})
}

func TestClipIsBoundedAndSplitsNoRune(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := rapid.String().Draw(t, "s")
		size := rapid.IntRange(0, 60).Draw(t, "size")
		got := Clip(s, size)
		tooLong := len(got) > size+len("\n[99999 bytes left out]\n")
		clippedNeedlessly := len(s) <= size && got != s
		if !utf8.ValidString(got) || tooLong || clippedNeedlessly {
			t.Fatalf("got %q", got)
		}
	})
}

func TestExamples(t *testing.T) {
	for want, got := range map[string]string{
		"red":                        Sanitize("\x1b]0;title\a\x1b[31mred\x1b[0m\r"),
		"one tw…":                    Line(" one\n\ttwo three", 7),
		`a\u001b[2J\u202e`:           EscapeControls("a\x1b[2J\u202e"),
		"ab\n[4 bytes left out]\ngh": Clip("abcdefgh", 4),
		"a, b and 1 more":            List([]string{"a", "b", "c"}, 2),
	} {
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
