package plain

import (
	"slices"
	"strings"
)

const shortestQuote = 4

// Locate returns the line on which a quote begins, or 0. Only white space may differ.
func Locate(text, quote string) int {
	quote = strings.Join(strings.Fields(quote), " ")
	if len(quote) < shortestQuote {
		return 0
	}
	var flat strings.Builder
	var starts []int // of each line in flat
	for line := range strings.Lines(text) {
		starts = append(starts, flat.Len())
		for word := range strings.FieldsSeq(line) {
			flat.WriteString(word + " ")
		}
	}
	at := strings.Index(flat.String(), quote)
	if at < 0 {
		return 0
	}
	line, _ := slices.BinarySearch(starts, at+1)
	return line
}
