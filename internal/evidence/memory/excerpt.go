package memory

import (
	"slices"
	"strings"

	"bob/internal/evidence/document"
)

const excerptLines, excerptSize = 4, 400

// Excerpt is the few lines of a result that have most of a query's words, and the line on which they begin.
func (r Result) Excerpt(query string) (line int, text string) {
	words := sought(query)
	// A word's first letters stand in for its stem, which only SQLite knows.
	count := func(text string) (n int) {
		has := terms(text, true)
		for _, word := range words {
			stem := clip(word, max(5, len(word)-3))
			if slices.ContainsFunc(has, func(term string) bool { return term == word || len(word) > 3 && strings.HasPrefix(term, stem) }) {
				n++
			}
		}
		return n
	}
	start := 0
	most := 0
	at := 0
	for line := range strings.Lines(r.Text) {
		for sentence := range strings.SplitAfterSeq(line, ". ") {
			if n := count(sentence); n > most {
				start = at
				most = n
				if len(line) <= excerptSize {
					start = strings.LastIndexByte(r.Text[:at], '\n') + 1
				}
			}
			at += len(sentence)
		}
	}
	body := strings.TrimLeft(r.Text[start:], " \t")
	indent := strings.TrimSuffix(r.Text[start:], body)
	lines := strings.SplitAfter(strings.ReplaceAll(body, "\n"+indent, "\n"), "\n")
	whole := strings.TrimRight(strings.Join(lines[:min(len(lines), excerptLines)], ""), "\n")
	text = clip(whole, excerptSize)
	if text != whole {
		text += "…"
	}
	if document.IsHTML(r.Path, nil) { // its lines are not those of the file
		return r.Line, text
	}
	return r.Line + strings.Count(r.Text[:start], "\n"), text
}
