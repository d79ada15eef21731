package claims

import (
	"slices"
	"strings"
)

var (
	abbreviations = setOf("mr mrs ms dr prof st no vs etc approx fig inc ltd co cf ca al jan feb aug sept oct nov dec bzw")
	// englishWords are common in English, and not in related languages.
	englishWords = setOf("the of and to with that for from are were has have by its each every than be not can when which")

	pronouns = setOf("it its it's they their them he his she her him we our us i my " +
		"one both others another either neither other")
	backReferences = setOf("this these those such here there above below following former latter " +
		"then instead also too otherwise same else")
	// badOpeners begin an instruction, a fragment, or a sentence that continues the previous one.
	badOpeners = setOf("that so but and or yet however thus therefore hence because which not nor how what why " +
		"see look use run set add note make let do don't try give put keep check please consider suppose imagine")
	determiners  = setOf("the a an your any each all")
	prepositions = setOf("in on at for with without by from to after before during under over since when if once while as " +
		"unless until only through between within across inside outside although despite")
	irregularVerbs = setOf("rose fell grew took made won lost sold built began found said held paid gave went came ran " +
		"wrote spent became left met kept cost cut bought brought led saw got may might could would")
)

// splitSentences splits a paragraph. It drops a last piece with no closing punctuation, such as a plain heading.
func splitSentences(paragraph string) []string {
	var all []string
	from := 0
	for start, end := range fields(paragraph) {
		last := strings.TrimRight(paragraph[start:end], `)"”`)
		atEnd := end == len(paragraph)
		if endsIn(last, ".", "!", "?") && (atEnd || !abbreviated(last)) || atEnd && endsIn(last, ":") {
			all = append(all, strings.TrimSpace(paragraph[from:end]))
			from = end
		}
	}
	return all
}

func abbreviated(w string) bool {
	w = strings.ToLower(strings.Trim(w, "(."))
	initial := len(w) == 1 && w[0] >= 'a' || len(w) == 3 && w[1] == '.' && w[0] >= 'a'
	return initial || abbreviations[w]
}

func (s sentence) isEnglish() bool {
	return s.has(englishWords) || s.mentions("is", "was") && s.mentions("a", "an")
}

// standsAlone guesses whether a sentence is a whole statement that needs no other.
func (s sentence) standsAlone() bool {
	if len(s.words) < 6 || len(s.words) > 40 || !endsIn(s.text, ".") || endsIn(s.text, "..") || s.words[0].start > 0 ||
		strings.Count(s.text, "`")%2 != 0 || strings.Count(s.text, "(") != strings.Count(s.text, ")") {
		return false
	}
	if badOpeners[s.at(0)] || s.has(backReferences) || s.slice(0, 4).has(pronouns) ||
		s.mainClause().mentions("it", "them") || s.mentions("they") {
		return false
	}
	if !s.isEnglish() {
		// Operators can change only numbers in other languages. Without a number, the language would reveal a true
		// claim.
		return s.isCapitalised(0) && slices.ContainsFunc(s.words, func(w word) bool { return numeral.MatchString(w.lower) })
	}
	imperative := determiners[s.at(1)] && !prepositions[s.at(0)] && !s.is(0, "all")
	// A name such as "bob" may open a sentence in lower case, if its verb follows.
	opens := s.isCapitalised(0) || s.isNumber(0) || s.text[0] == '`' || s.slice(1, 2).hasVerb()
	// "Each is kept" and "Six are kept" leave out their noun.
	nounless := (s.is(0, "each", "all", "some", "most", "none") || s.isNumber(0)) && auxiliaries[s.at(1)] ||
		s.is(0, "each") && s.slice(1, 2).hasVerb()
	return opens && !imperative && !nounless && s.mainClause().hasVerb()
}

// mainClause narrows the words to where the main verb should be.
func (s sentence) mainClause() sentence {
	if prepositions[s.at(0)] || s.is(0, "according") {
		if opening := len(s.firstClause().words); opening < len(s.words) {
			return s.slice(opening, len(s.words))
		}
		return s
	}
	s = s.firstClause()
	if i := slices.IndexFunc(s.words, func(w word) bool { return w.lower == "that" || w.lower == "which" }); i > 0 {
		s = s.slice(0, i)
	}
	if s.is(0, "the", "a", "an", "each", "every") && len(s.words) > 1 {
		return s.slice(2, len(s.words))
	}
	return s.slice(1, len(s.words))
}

// hasVerb guesses whether the words include a verb. It mistakes some plural nouns for verbs.
func (s sentence) hasVerb() bool {
	for i, w := range s.words {
		inflected := endsIn(w.lower, "s", "ed") && !endsIn(w.lower, "'s", "ss") && len(w.lower) > 3 &&
			!determiners[s.at(i-1)] && !prepositions[s.at(i-1)] && !s.is(i-1, "of", "own")
		if inflected || auxiliaries[w.lower] || irregularVerbs[w.lower] {
			return true
		}
	}
	return false
}
