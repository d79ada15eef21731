package text

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	shortestQuote = 4
	space         = `[\s\v\x{85}\pZ]`
)

// alike are marks that a model straightens as it copies.
var alike = []string{`'‘’`, `"“”„`, "-‐‑–—−"}

// FindQuote returns the bytes of a text that a quote repeats, or 0 and 0. Only
// white space and the style of quotation marks and dashes may differ.
func FindQuote(text, quote string) (from, to int) {
	quote = strings.Join(strings.Fields(quote), " ")
	if len(quote) < shortestQuote || !utf8.ValidString(quote) {
		return 0, 0
	}
	if at := strings.Index(text, quote); at >= 0 {
		return at, at + len(quote)
	}
	var pattern strings.Builder
	word := func(r rune) bool { return unicode.IsLetter(r) || unicode.IsNumber(r) }
	var last rune
	spaced := false
	for _, r := range quote {
		if r == ' ' {
			spaced = true
			continue
		}
		// Beside a mark, a space may come or go. Between letters or digits, it makes other words.
		if last != 0 && (!word(last) || !word(r)) {
			pattern.WriteString(space + "*")
		} else if spaced {
			pattern.WriteString(space + "+")
		}
		last = r
		spaced = false
		piece := regexp.QuoteMeta(string(r))
		for _, marks := range alike {
			if strings.ContainsRune(marks, r) {
				piece = "[" + marks + "]"
			}
		}
		pattern.WriteString(piece)
	}
	if form, err := regexp.Compile(pattern.String()); err == nil { // or it is too long to be a quote
		if at := form.FindStringIndex(text); at != nil {
			return at[0], at[1]
		}
	}
	return 0, 0
}

// QuoteLine returns the line on which a quote begins, or 0.
func QuoteLine(text, quote string) int {
	from, to := FindQuote(text, quote)
	if to == 0 {
		return 0
	}
	return 1 + strings.Count(text[:from], "\n")
}
