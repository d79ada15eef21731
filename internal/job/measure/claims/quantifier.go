package claims

import (
	"math/rand/v2"
	"strings"
)

// No replacement follows from the word that it replaces. So "all" never becomes "most" or "some".
var (
	shares = map[string][]string{
		"all": {"only some"}, "most": {"all"}, "many": {"all"},
		"some": {"all"}, "few": {"most", "all"}, "none": {"each"},
	}
	frequencies = map[string][]string{
		"always": {"rarely", "never"}, "usually": {"always"}, "often": {"always"}, "sometimes": {"always"},
		"rarely": {"usually", "always"}, "seldom": {"usually", "always"}, "never": {"always", "usually"},
	}
)

func changeQuantifier(fact sentence, p passage, random *rand.Rand) string {
	if fact.has(hedges) || fact.mentions("not", "but", "nor", "except") {
		return ""
	}
	for i, w := range fact.words {
		// Skip a subordinate clause: "jobs that always fail" are among "jobs that sometimes fail".
		if !p.trusted && fact.slice(0, i).has(subordinators) ||
			fact.is(i-1, "a", "the", "how", "as", "so", "too", "very", "more", "most", "almost", "nearly", "and") {
			continue
		}
		partitive := fact.is(i+1, "of")
		plural := i == 0 && w.lower != "none" && strings.HasSuffix(fact.at(1), "s")
		switch {
		case w.lower == "some" && fact.is(i-1, "only") && partitive:
			return fact.replace(i-1, i+1, "all")
		case fact.is(i, "all", "most") && partitive && isCountable(fact, i) && random.IntN(4) == 0:
			return fact.replace(i, i+1, "few")
		case shares[w.lower] != nil && (partitive || plural):
			return fact.replace(i, i+1, pick(shares[w.lower], random))
		case frequencies[w.lower] != nil && i > 0:
			return fact.replace(i, i+1, pick(frequencies[w.lower], random))
		case i == 0 && len(fact.words) > 2 && fact.is(0, "every", "each") && !partitive && !fact.slice(1, 2).hasVerb() &&
			!fact.isNegative() && !timeUnits[fact.at(1)] && !fact.isNumber(1) &&
			len(fact.firstClause().words) == len(fact.words):
			return fact.replace(0, 1, "no")
		}
	}
	return ""
}

// isCountable reports whether the quantifier at i applies to a plural: "all of the wells", but not "all of the milk".
func isCountable(s sentence, i int) bool {
	return s.is(i+2, "the") && strings.HasSuffix(s.at(i+3), "s") && !s.isCapitalised(i+3)
}

// timeUnits can follow an opening "every" without being the subject, as in "Every day".
var timeUnits = setOf("time hour day night morning evening week month year")
