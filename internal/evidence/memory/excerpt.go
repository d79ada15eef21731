package memory

import (
	"slices"
	"strings"

	"bob/internal/evidence/document"
)

const (
	maxExcerptLines = 4
	maxExcerptBytes = 400
)

// Excerpt returns the few lines of a result that hold most of a query's words, and the line on which they
// begin.
func (r Result) Excerpt(query string) (line int, text string) {
	words := queryTerms(query)
	// A word's first letters approximate its stem, because only SQLite has the stemmer.
	count := func(text string) (n int) {
		has := terms(text, true)
		for _, word := range words {
			stem := truncate(word, max(5, len(word)-3))
			if slices.ContainsFunc(has, func(term string) bool { return term == word || len(word) > 3 && strings.HasPrefix(term, stem) }) {
				n++
			}
		}
		return n
	}
	start := 0
	bestCount := 0
	at := 0
	for line := range strings.Lines(r.Text) {
		for sentence := range strings.SplitAfterSeq(line, ". ") {
			if n := count(sentence); n > bestCount {
				start = at
				bestCount = n
				if len(line) <= maxExcerptBytes {
					start = strings.LastIndexByte(r.Text[:at], '\n') + 1
				}
			}
			at += len(sentence)
		}
	}
	body := strings.TrimLeft(r.Text[start:], " \t")
	indent := strings.TrimSuffix(r.Text[start:], body)
	lines := strings.SplitAfter(strings.ReplaceAll(body, "\n"+indent, "\n"), "\n")
	whole := strings.TrimRight(strings.Join(lines[:min(len(lines), maxExcerptLines)], ""), "\n")
	text = truncate(whole, maxExcerptBytes)
	if text != whole {
		text += "…"
	}
	// The lines of extracted text are not those of an HTML file.
	if document.IsHTML(r.Path, nil) {
		return r.Line, text
	}
	return r.Line + strings.Count(r.Text[:start], "\n"), text
}
