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
	text, low  string
	start, end int
	sentence   *sentence
}

type sentence struct {
	stems          []string
	previous       *sentence // which may name what this one calls "it"
	changes, falls bool
	relative       bool // it dates things from one another
}

var tokenPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`https?://\S+` +
		`|\d{1,3}(?:(?: , |[ '’\x{a0}\x{2009}\x{202f}])\d{3}\b)+(?:[.,]\d+)?` +
		`|(?:\d+(?:[.,_]\d+)*|\B\.\d+)(?:[eE][-+]?\d{1,2}\b)?` +
		`|\pL[\pL\d]*(?:\.\d+)*|[<>]=|<<|[-=]>| \* |[^\s\p{Z}*_\x60]`)
})

// tokens are read by position, and are blank beyond either end.
type tokens []token

func tokenise(text string) tokens {
	var ts tokens
	s := &sentence{}
	for _, at := range tokenPattern().FindAllStringIndex(text, -1) {
		t := token{text: text[at[0]:at[1]], start: at[0], end: at[1]}
		t.low = strings.ToLower(t.text)
		last := ts.at(len(ts) - 1)
		gap := text[last.end:t.start]
		stopped := ends[last.low] && capital(t.text)
		wrapped := strings.Count(gap, "\n") == 1 && (unicode.IsLower([]rune(t.text)[0]) || filler[last.low])
		if stopped || strings.Contains(gap, "\n") && !wrapped {
			s = &sentence{previous: s}
		}
		t.sentence = s
		s.stems = append(s.stems, stems(t)...)
		s.falls = s.falls || falling[t.low]
		s.changes = s.changes || s.falls || changing[t.low]
		s.relative = s.relative || relative[t.low]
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

func (ts tokens) word(i int) string { return ts.at(i).low }

// glued says whether token i touches the one before it.
func (ts tokens) glued(i int) bool { return i > 0 && i < len(ts) && ts[i-1].end == ts[i].start }

func (ts tokens) together(i, j int) bool { return ts.at(i).sentence == ts.at(j).sentence }

// phrase joins the tokens from i up to j.
func (ts tokens) phrase(i, j int) string {
	var words []string
	for ; i < j; i++ {
		words = append(words, ts.word(i))
	}
	return strings.Join(words, " ")
}

// stems gives the rough roots of a word that carries meaning, or of each part of a camelCase name.
func stems(t token) []string {
	if !letter(t.text) || filler[t.low] {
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

// shared counts the different words of a that are also in b.
func shared(a, b []string) (n int) {
	for i, w := range a {
		if slices.Contains(b, w) && !slices.Contains(a[:i], w) {
			n++
		}
	}
	return n
}

func plural(s string) bool {
	w, ok := strings.CutSuffix(s, "s")
	return ok && w != "" && !capital(s) && !filler[s] && !strings.Contains("isu", w[len(w)-1:])
}

func letter(s string) bool  { return strings.IndexFunc(s, unicode.IsLetter) == 0 }
func capital(s string) bool { return strings.IndexFunc(s, unicode.IsUpper) == 0 }

func set(words string) map[string]bool {
	m := map[string]bool{}
	for w := range strings.FieldsSeq(words) {
		m[w] = true
	}
	return m
}

var (
	ends   = set(". ! ?")
	dashes = set("- – — −")
	filler = set(`a an the and or but of in on at to for from by with as into than that which who when while where
		is are was were be been being has have had do does did will would can could may it its s this these those
		he she they we his her their our there also only just all some both each per out up more less fewer over
		under above below about around nearly almost approximately roughly least most between before after since
		until based according not no so if then now`)
	labels = set(`version v release chapter section page line figure table step phase stage type grade level season
		episode part volume number issue port code status id # §`)
	negations = set("not never t cannot neither nor without unless instead rather")
	falling   = set(`fell fall falls fallen drop drops dropped decline declined decrease decreased down loss lost
		deficit shrank reduced reduction cut`)
	changing = set(`rose rise rises risen grew grown growth increase increased increases raised improved gain gained
		went changed difference gap margin remaining`)
	ages     = set("the his her their early mid late")
	relative = set("later earlier ago following previous next last prior yesterday today tomorrow")
)
