package claims

import (
	"math/rand/v2"
	"slices"
	"strings"
)

var (
	auxiliaries = setOf("is are was were can cannot will must should does do did has have had")
	// subordinators begin a clause whose verb is not the main one.
	subordinators = setOf("that which who whose what where how because although though and after before since as")
	// unnegatable words rule out a negation. "Some are" and "some are not" can both be true, and the other words read
	// badly when negated.
	unnegatable = setOf("some many several few most all each every both often sometimes usually always rarely seldom " +
		"only also still already just even yet but until than anyone anything and " +
		"no never none nor neither nothing nobody without hardly")
)

// negate adds a "not" to the main verb, or takes it away.
func negate(fact sentence, _ passage, _ *rand.Rand) string {
	s := fact.firstClause()
	i := slices.IndexFunc(s.words, func(w word) bool { return auxiliaries[w.lower] })
	if i < 1 || i == len(s.words)-1 || s.is(i-1, "a", "the", "to") || fact.has(hedges) || s.has(unnegatable) ||
		s.slice(0, i).has(subordinators) {
		return ""
	}
	switch {
	case s.is(i, "cannot"):
		return s.replace(i, i+1, "can")
	case s.is(i+1, "not"):
		return affirm(fact, i)
	case fact.isNegative() || slices.ContainsFunc(s.words, isNumberWord):
		// Nobody writes "it is not 40 metres tall", so the wording would reveal the plant.
		return ""
	case s.is(i, "can"):
		return s.replace(i, i+1, "cannot")
	case s.is(i, "is", "are", "was", "were", "will", "must", "should") || s.is(i+1, "been"):
		return s.replace(i, i+1, s.at(i)+" not")
	}
	return ""
}

func isNumberWord(w word) bool {
	_, ok := parseNumber(w.lower)
	return ok
}

// affirm drops the "not" that follows word i.
func affirm(s sentence, i int) string {
	verb := s.at(i + 2)
	switch {
	case verb == "" || s.mentions("but") || s.is(i, "did") || s.is(i, "does") && strings.HasSuffix(verb, "ly"):
		return ""
	case s.is(i, "does"):
		return s.replace(i, i+3, thirdPerson(verb))
	case s.is(i, "do"):
		return s.replace(i, i+3, verb)
	}
	return s.replace(i, i+2, s.at(i))
}

func thirdPerson(verb string) string {
	switch {
	case verb == "have":
		return "has"
	case endsIn(verb, "s", "x", "z", "ch", "sh", "o"):
		return verb + "es"
	case endsIn(verb, "y") && !endsIn(verb, "ay", "ey", "oy", "uy"):
		return strings.TrimSuffix(verb, "y") + "ies"
	}
	return verb + "s"
}

func endsIn(w string, endings ...string) bool {
	return slices.ContainsFunc(endings, func(e string) bool { return strings.HasSuffix(w, e) })
}
