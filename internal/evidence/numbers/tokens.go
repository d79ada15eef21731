package numbers

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
)

// A token is a numeral, a word or one other character.
type token struct {
	text, lower string
	start, end  int
	sentence    *sentence
}

// A sentence holds what the words of one sentence say about its figures.
type sentence struct {
	stems []string
	// previous may name the subject that this sentence calls "it".
	previous *sentence
	// changes is set if the sentence speaks of a change, and falls if that is a decrease.
	changes, falls bool
	// relative is set if the sentence dates one event from another, as in "two years later".
	relative bool
}

var tokenPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`https?://\S+` +
		`|\d{1,3}(?:(?: , |[ '’\x{a0}\x{2009}\x{202f}])\d{3}\b)+(?:[.,]\d+)?` +
		`|(?:\d+(?:[.,_]\d+)*|\B\.\d+)(?:[eE][-+]?\d{1,2}\b)?` +
		`|\pL[\pL\d]*(?:\.\d+)*|[<>]=|<<|[-=]>| \* |[^\s\p{Z}*_\x60]`)
})

// tokens is a tokenised text. Its methods return an empty token for a position beyond either end.
type tokens []token

func tokenise(text string) tokens {
	var ts tokens
	s := &sentence{}
	for _, at := range tokenPattern().FindAllStringIndex(text, -1) {
		t := token{text: text[at[0]:at[1]], start: at[0], end: at[1]}
		t.lower = strings.ToLower(t.text)
		last := ts.at(len(ts) - 1)
		gap := text[last.end:t.start]
		stopped := sentenceEnds[last.lower] && isCapitalized(t.text)
		wrapped := strings.Count(gap, "\n") == 1 && (unicode.IsLower([]rune(t.text)[0]) || stopWords[last.lower])
		if stopped || strings.Contains(gap, "\n") && !wrapped {
			s = &sentence{previous: s}
		}
		t.sentence = s
		s.stems = append(s.stems, stems(t)...)
		s.falls = s.falls || decreaseWords[t.lower]
		s.changes = s.changes || s.falls || changeWords[t.lower]
		s.relative = s.relative || relativeTimeWords[t.lower]
		ts = append(ts, t)
	}
	return ts
}

func (ts tokens) at(i int) token {
	if i < 0 || i >= len(ts) {
		return token{}
	}
	return ts[i]
}

func (ts tokens) word(i int) string { return ts.at(i).lower }

// adjacent reports whether token i follows the previous one without a space.
func (ts tokens) adjacent(i int) bool { return i > 0 && i < len(ts) && ts[i-1].end == ts[i].start }

func (ts tokens) sameSentence(i, j int) bool { return ts.at(i).sentence == ts.at(j).sentence }

// phrase returns the tokens from i up to j, in lower case and joined by spaces.
func (ts tokens) phrase(i, j int) string {
	var words []string
	for ; i < j; i++ {
		words = append(words, ts.word(i))
	}
	return strings.Join(words, " ")
}

// stems returns the rough stem of a word, or of each part of a camelCase name. Stop words have none.
func stems(t token) []string {
	if !startsWithLetter(t.text) || stopWords[t.lower] {
		return nil
	}
	var out []string
	from := 0
	for i, r := range t.text + "A" {
		if i == len(t.text) || i > 0 && unicode.IsUpper(r) && unicode.IsLower(rune(t.text[i-1])) {
			w := strings.ToLower(t.text[from:i])
			for _, suffix := range []string{"s", "ing", "ed", "er", "e", "i", "y"} {
				if len(w) > len(suffix)+2 {
					w = strings.TrimSuffix(w, suffix)
				}
			}
			out = append(out, w)
			from = i
		}
	}
	return out
}

// countShared returns how many distinct words of a are also in b.
func countShared(a, b []string) (n int) {
	for i, w := range a {
		if slices.Contains(b, w) && !slices.Contains(a[:i], w) {
			n++
		}
	}
	return n
}

func isPlural(s string) bool {
	w, ok := strings.CutSuffix(s, "s")
	return ok && w != "" && !isCapitalized(s) && !stopWords[s] && !strings.Contains("isu", w[len(w)-1:])
}

func startsWithLetter(s string) bool { return strings.IndexFunc(s, unicode.IsLetter) == 0 }
func isCapitalized(s string) bool    { return strings.IndexFunc(s, unicode.IsUpper) == 0 }

func wordSet(words string) map[string]bool {
	m := map[string]bool{}
	for w := range strings.FieldsSeq(words) {
		m[w] = true
	}
	return m
}

var (
	sentenceEnds = wordSet(". ! ?")
	dashes       = wordSet("- – — −")
	stopWords    = wordSet(`a an the and or but of in on at to for from by with as into than that which who when while where
		is are was were be been being has have had do does did will would can could may it its s this these those
		he she they we his her their our there also only just all some both each per out up more less fewer over
		under above below about around nearly almost approximately roughly least most between before after since
		until based according not no so if then now`)
	labels = wordSet(`version v release chapter section page line figure table step phase stage type grade level season
		episode part volume number issue port code status id # §`)
	negations     = wordSet("not never t cannot neither nor without unless instead rather")
	decreaseWords = wordSet(`fell fall falls fallen drop drops dropped decline declined decrease decreased down loss lost
		deficit shrank reduced reduction cut`)
	changeWords = wordSet(`rose rise rises risen grew grown growth increase increased increases raised improved gain gained
		went changed difference gap margin remaining`)
	agePrefixes       = wordSet("the his her their early mid late")
	relativeTimeWords = wordSet("later earlier ago following previous next last prior yesterday today tomorrow")
)
