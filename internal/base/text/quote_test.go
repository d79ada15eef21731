package text_test

import (
	"testing"

	"bob/internal/base/text"
)

func TestFindQuoteIgnoresOnlySpacingAndPunctuationStyle(t *testing.T) {
	const content = "It’s by\r\n  Turner , 1839 . Sold for 1 200 (net)."
	for quote, want := range map[string]string{
		"It's by Turner": "It’s by\r\n  Turner",
		"Turner, 1839.":  "Turner , 1839 .",
		"200 ( net ) .":  "200 (net).",
		"for 1200":       "",
		"Tur ner":        "",
		"by turner":      "",
		"Turner 1839":    "",
		"by":             "",
	} {
		if from, to := text.FindQuote(content, quote); content[from:to] != want {
			t.Errorf("%q: got %q, want %q", quote, content[from:to], want)
		}
	}
}
