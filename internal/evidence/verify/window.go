package verify

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"
)

// Window is some bytes of a source.
type Window struct{ From, To int }

// Windows covers all of a text. They overlap by a fifth, so that a passage is whole in one of them.
func Windows(text string, size int) (all []Window) {
	for from := 0; ; {
		if len(text)-from <= size {
			return append(all, Window{from, len(text)})
		}
		to := breakBefore(text, from+size, size/10)
		all = append(all, Window{from, to})
		from = breakBefore(text, to-size/5, size/10)
	}
}

// breakBefore is the best place to cut within some bytes before an offset.
func breakBefore(text string, at, within int) int {
	for _, mark := range []string{"\n\n", ". ", "\n", " "} {
		if i := strings.LastIndex(text[at-within:at], mark); i >= 0 {
			return at - within + i + len(mark)
		}
	}
	for !utf8.RuneStart(text[at]) && within > 0 {
		at = at - 1
		within = within - 1
	}
	return at
}

// Scripts that put no space between words are searched a character at a time.
var term = regexp.MustCompile(`[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]|[\p{Latin}\p{Cyrillic}\p{Greek}\p{Arabic}\p{Hebrew}\p{Hangul}\p{Devanagari}\pM\pN]+`)

// Ranked puts first the windows that hold most of a claim's rarer words.
func Ranked(text string, all []Window, claim string) []Window {
	scores := map[Window]float64{}
	lower := make([]string, len(all))
	for i, w := range all {
		lower[i] = strings.ToLower(text[w.From:w.To])
	}
	for _, word := range slices.Compact(slices.Sorted(slices.Values(term.FindAllString(strings.ToLower(claim), -1)))) {
		var holders []Window
		for i, w := range all {
			if strings.Contains(lower[i], word) {
				holders = append(holders, w)
			}
		}
		for _, w := range holders {
			scores[w] += math.Log(float64(len(all)+1) / float64(len(holders)))
		}
	}
	return slices.SortedStableFunc(slices.Values(all), func(a, b Window) int { return cmp.Compare(scores[b], scores[a]) })
}

// An abbreviation ends in fewer small letters than a sentence's last word, as a rule.
var sentenceEnd = regexp.MustCompile(`(?:\p{Ll}{4}|[\pN)%])([.!?]\s+)\p{Lu}|(;\s+|[。；]|\n\s*\n)`)

// statements splits a claim where it surely holds several. The model is asked for finer parts.
func statements(claim string) (all []string) {
	const shortest = 15 // bytes
	from := 0
	for _, m := range sentenceEnd.FindAllStringSubmatchIndex(claim, -1) {
		if to := max(m[3], m[5]); to-from >= shortest && len(claim)-to >= shortest {
			all = append(all, strings.TrimSpace(claim[from:to]))
			from = to
		}
	}
	return append(all, strings.TrimSpace(claim[from:]))
}
