package claims

import (
	"iter"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A sentence is text with its words marked, so that one can be replaced in place.
type sentence struct {
	text  string
	words []word
}

type word struct {
	lower string
	// start and end are offsets in the text, without the punctuation around the word.
	start, end int
}

type wordSet map[string]bool

func setOf(words string) wordSet {
	s := wordSet{}
	for w := range strings.FieldsSeq(words) {
		s[w] = true
	}
	return s
}

func parseSentence(text string) sentence {
	s := sentence{text: text}
	for start, end := range fields(text) {
		bare := strings.TrimLeft(text[start:end], "([$€£")
		start = end - len(bare)
		bare = strings.TrimRight(bare, ".,;:!?)]%")
		if bare != "" {
			s.words = append(s.words, word{strings.ToLower(bare), start, start + len(bare)})
		}
	}
	return s
}

// fields yields the start and end of each space-separated field. A code span or a quotation is one field, so that no
// operator changes a word inside it.
func fields(text string) iter.Seq2[int, int] {
	return func(yield func(int, int) bool) {
		for start := 0; start < len(text); {
			end := start
			for end < len(text) && text[end] != ' ' {
				end += max(1, quotedLength(text[end:]))
			}
			if end > start && !yield(start, end) {
				return
			}
			start = end + 1
		}
	}
}

// quotedLength returns the length of the code span or quotation that opens the text, or 0.
func quotedLength(text string) int {
	// The search is bounded, so that unmatched marks cost little.
	const maxLength = 400
	for _, marks := range [][2]string{{"`", "`"}, {`"`, `"`}, {"“", "”"}} {
		if rest, ok := strings.CutPrefix(text, marks[0]); ok {
			if i := strings.Index(rest[:min(len(rest), maxLength)], marks[1]); i >= 0 {
				return len(marks[0]) + i + len(marks[1])
			}
		}
	}
	return 0
}

// at returns word i in lower case, or "" beyond either end.
func (s sentence) at(i int) string {
	if i < 0 || i >= len(s.words) {
		return ""
	}
	return s.words[i].lower
}

func (s sentence) is(i int, words ...string) bool { return slices.Contains(words, s.at(i)) }

// span returns the words from one index up to another, as written.
func (s sentence) span(from, to int) string { return s.text[s.words[from].start:s.words[to-1].end] }

func (s sentence) isCapitalised(i int) bool {
	if s.at(i) == "" {
		return false
	}
	r, _ := utf8.DecodeRuneInString(s.span(i, i+1))
	return unicode.IsUpper(r)
}

func (s sentence) has(words wordSet) bool {
	return slices.ContainsFunc(s.words, func(w word) bool { return words[w.lower] })
}

func (s sentence) mentions(words ...string) bool {
	return slices.ContainsFunc(s.words, func(w word) bool { return slices.Contains(words, w.lower) })
}

func (s sentence) isNegative() bool {
	return s.has(negatives) || strings.Contains(s.text, "n't") || strings.Contains(s.text, "n’t")
}

// slice returns the sentence with only some of its words. The text stays whole.
func (s sentence) slice(from, to int) sentence { return sentence{s.text, s.words[from:to]} }

// firstClause narrows the words to those before any comma, colon or semicolon.
func (s sentence) firstClause() sentence {
	for i, w := range s.words {
		if w.end < len(s.text) && strings.Contains(",;:", s.text[w.end:w.end+1]) {
			return s.slice(0, i+1)
		}
	}
	return s
}

// replace returns the text with the words from one index up to another replaced. It corrects the opening capital and a
// preceding "a" or "an". It returns "" if the replacement is empty.
func (s sentence) replace(from, to int, with string) string {
	if with == "" {
		return ""
	}
	if s.is(from-1, "a", "an") {
		from--
		if strings.Contains("aeiouAEIOU", with[:1]) {
			with = "an " + with
		} else {
			with = "a " + with
		}
	}
	if from == 0 && s.isCapitalised(0) {
		with = capitalise(with)
	}
	return s.text[:s.words[from].start] + with + s.text[s.words[to-1].end:]
}

func capitalise(text string) string {
	r, size := utf8.DecodeRuneInString(text)
	return string(unicode.ToUpper(r)) + text[size:]
}
