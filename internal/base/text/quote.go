package text

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	minQuoteBytes = 4
	spacePattern  = `[\s\v\x{85}\pZ]`
)

// equivalentMarks holds the groups of punctuation marks that a model swaps for each other when it copies
// text.
var equivalentMarks = []string{`'‘’`, `"“”„`, "-‐‑–—−"}

// FindQuote returns the byte range of text that a quote repeats, or 0 and 0. Only white space and the style
// of quotation marks and dashes may differ.
func FindQuote(text, quote string) (from, to int) {
	quote = strings.Join(strings.Fields(quote), " ")
	if len(quote) < minQuoteBytes || !utf8.ValidString(quote) {
		return 0, 0
	}
	if at := strings.Index(text, quote); at >= 0 {
		return at, at + len(quote)
	}
	var pattern strings.Builder
	isWordRune := func(r rune) bool { return unicode.IsLetter(r) || unicode.IsNumber(r) }
	var last rune
	spaced := false
	for _, r := range quote {
		if r == ' ' {
			spaced = true
			continue
		}
		// A space next to punctuation is optional. Between letters or digits it is required, since it
		// separates words.
		if last != 0 && (!isWordRune(last) || !isWordRune(r)) {
			pattern.WriteString(spacePattern + "*")
		} else if spaced {
			pattern.WriteString(spacePattern + "+")
		}
		last = r
		spaced = false
		piece := regexp.QuoteMeta(string(r))
		for _, marks := range equivalentMarks {
			if strings.ContainsRune(marks, r) {
				piece = "[" + marks + "]"
			}
		}
		pattern.WriteString(piece)
	}
	// The pattern fails to compile only if it is too long to be a quote.
	if compiled, err := regexp.Compile(pattern.String()); err == nil {
		if at := compiled.FindStringIndex(text); at != nil {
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
