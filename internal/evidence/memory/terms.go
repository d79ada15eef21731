package memory

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

var (
	// unspacedScripts scripts do not mark where a word ends or, in Korean, where its suffixes begin.
	unspacedScripts = []*unicode.RangeTable{
		unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar,
	}
	// accentedScripts scripts have marks that writers often omit. In others, such as Devanagari, a mark makes a different word.
	accentedScripts = []*unicode.RangeTable{unicode.Latin, unicode.Greek, unicode.Cyrillic, unicode.Arabic, unicode.Hebrew}
	// plainLetters replaces the letters that Unicode does not decompose into a plain letter and a mark.
	plainLetters = strings.NewReplacer("ø", "o", "ł", "l", "đ", "d", "ı", "i", "æ", "ae", "œ", "oe")
)

func isUnspaced(r rune) bool { return r >= 0xE00 && (r == 'ー' || unicode.In(r, unspacedScripts...)) }

// terms returns the folded words of a text. An identifier also gives its parts. A script without spaces gives
// each pair of characters and, if singles is set, each character. The only ASCII characters in a term are
// letters and digits.
func terms(text string, singles bool) (all []string) {
	text = strings.Map(func(r rune) rune {
		if r >= utf8.RuneSelf && r != '\u200b' && unicode.In(r, unicode.Cf, unicode.Variation_Selector) {
			// Soft hyphens and joiners are dropped, because they occur inside a word.
			return -1
		}
		return r
	}, norm.NFKC.String(text))
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool {
		return r != '_' && !unicode.IsLetter(r) && !unicode.IsNumber(r) && !unicode.IsMark(r)
	}) {
		for word != "" {
			first, _ := utf8.DecodeRuneInString(word)
			end := strings.IndexFunc(word, func(r rune) bool { return isUnspaced(r) != isUnspaced(first) })
			if end < 0 {
				end = len(word)
			}
			if isUnspaced(first) {
				all = appendPairs(all, []rune(word[:end]), singles)
			} else {
				all = appendParts(all, word[:end])
			}
			word = word[end:]
		}
	}
	return all
}

func appendPairs(all []string, run []rune, singles bool) []string {
	for i := range run {
		if singles || len(run) == 1 {
			all = append(all, string(run[i]))
		}
		if i > 0 {
			all = append(all, string(run[i-1:i+1]))
		}
	}
	return all
}

// appendParts appends the parts of an identifier and their concatenation, which are the same for
// parseHTTPHeader and parse_http_header.
func appendParts(all []string, word string) []string {
	had := len(all)
	for piece := range strings.SplitSeq(word, "_") {
		start := 0
		before := rune(0)
		for i, r := range piece {
			after, _ := utf8.DecodeRuneInString(piece[i+utf8.RuneLen(r):])
			// A lower-case s after capitals makes a plural, as in URLs, and does not start a word.
			endsAcronym := unicode.IsUpper(before) && unicode.IsLower(after) && after != 's'
			if unicode.IsUpper(r) && (unicode.IsLower(before) || endsAcronym) {
				all = append(all, fold(piece[start:i]))
				start = i
			}
			before = r
		}
		if last := fold(piece[start:]); last != "" {
			all = append(all, last)
		}
	}
	if len(all) > had+1 {
		all = append(all, strings.Join(all[had:], ""))
	}
	return all
}

// fold returns a word in lower case and without accents.
func fold(word string) string {
	if !strings.ContainsFunc(word, func(r rune) bool { return r >= utf8.RuneSelf }) {
		return strings.ToLower(word)
	}
	optional := true
	return plainLetters.Replace(strings.Map(func(r rune) rune {
		if !unicode.IsMark(r) {
			optional = unicode.In(r, accentedScripts...)
		} else if optional {
			return -1
		}
		return r
	}, norm.NFD.String(cases.Fold().String(word))))
}

// stopWords words say little about a passage, and searching for each costs a pass over most of the index.
var stopWords = strings.Fields(`a an and are as at be but by do does for from how i if in into is it of on or
	that the their then there these they this to was we were what when where which who why will with`)

const maxQueryTerms = 128

// queryTerms returns the distinct terms of a query. It leaves out the stop words, unless the query has nothing
// else.
func queryTerms(query string) []string {
	var rare, rest []string
	for _, term := range terms(query, false) {
		if slices.Contains(stopWords, term) {
			rest = append(rest, term)
		} else if len(rare) < maxQueryTerms && !slices.Contains(rare, term) {
			rare = append(rare, term)
		}
	}
	if len(rare) == 0 {
		return slices.Compact(slices.Sorted(slices.Values(rest)))
	}
	return rare
}
