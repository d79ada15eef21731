package verify

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"
)

// Window is a range of bytes in a source.
type Window struct{ From, To int }

// SplitWindows covers a text with windows of at most size bytes. They overlap by a fifth, so that a short passage
// is whole in one of them.
func SplitWindows(text string, size int) (all []Window) {
	from := 0
	for {
		if len(text)-from <= size {
			return append(all, Window{from, len(text)})
		}
		to := breakBefore(text, from+size, size/10)
		all = append(all, Window{from, to})
		from = breakBefore(text, to-size/5, size/10)
	}
}

// breakBefore returns the best place to cut in text[at-within:at]: after a paragraph, a sentence, a line or a
// word, or else between two characters.
func breakBefore(text string, at, within int) int {
	for _, mark := range []string{"\n\n", ". ", "\n", " "} {
		if i := strings.LastIndex(text[at-within:at], mark); i >= 0 {
			return at - within + i + len(mark)
		}
	}
	for !utf8.RuneStart(text[at]) && within > 0 {
		at--
		within--
	}
	return at
}

// wordPattern matches a word, or a single character of a script that puts no spaces between words.
var wordPattern = regexp.MustCompile(`[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]|` +
	`[\p{Latin}\p{Cyrillic}\p{Greek}\p{Arabic}\p{Hebrew}\p{Hangul}\p{Devanagari}\pM\pN]+`)

// RankWindows returns the windows sorted by relevance: first those that hold most of the claim's rarer words.
func RankWindows(text string, all []Window, claim string) []Window {
	scores := map[Window]float64{}
	lower := make([]string, len(all))
	for i, w := range all {
		lower[i] = strings.ToLower(text[w.From:w.To])
	}
	for _, word := range slices.Compact(slices.Sorted(slices.Values(wordPattern.FindAllString(strings.ToLower(claim), -1)))) {
		var containing []Window
		for i, w := range all {
			if strings.Contains(lower[i], word) {
				containing = append(containing, w)
			}
		}
		for _, w := range containing {
			scores[w] += math.Log(float64(len(all)+1) / float64(len(containing)))
		}
	}
	return slices.SortedStableFunc(slices.Values(all), func(a, b Window) int { return cmp.Compare(scores[b], scores[a]) })
}

// sentenceEnd matches a certain end of a statement. A full stop must follow a digit, ")", "%" or four
// lower-case letters, which rules out most abbreviations.
var sentenceEnd = regexp.MustCompile(`(?:\p{Ll}{4}|[\pN)%])([.!?]\s+)\p{Lu}|(;\s+|[。；]|\n\s*\n)`)

// splitStatements splits a claim where it certainly holds several statements. The model is asked for any finer
// parts.
func splitStatements(claim string) (all []string) {
	const minBytes = 15
	from := 0
	for _, m := range sentenceEnd.FindAllStringSubmatchIndex(claim, -1) {
		to := max(m[3], m[5])
		if to-from >= minBytes && len(claim)-to >= minBytes {
			all = append(all, strings.TrimSpace(claim[from:to]))
			from = to
		}
	}
	return append(all, strings.TrimSpace(claim[from:]))
}
