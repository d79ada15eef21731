package claims

import (
	"math/rand/v2"
	"strings"
)

// No replacement follows from what it replaces, so "all" never becomes "most" or "some".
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
		// "Jobs that always fail" are among "jobs that sometimes fail".
		if !p.trusted && fact.slice(0, i).has(subordinators) || fact.is(i-1, "a", "the", "how", "as", "so", "too", "very", "more", "most", "almost", "nearly", "and") {
			continue
		}
		partitive := fact.is(i+1, "of")
		plural := i == 0 && w.lower != "none" && strings.HasSuffix(fact.at(1), "s")
		switch {
		case w.lower == "some" && fact.is(i-1, "only") && partitive:
			return fact.replace(i-1, i+1, "all")
		case fact.is(i, "all", "most") && partitive && counted(fact, i) && random.IntN(4) == 0:
			return fact.replace(i, i+1, "few")
		case shares[w.lower] != nil && (partitive || plural):
			return fact.replace(i, i+1, pick(shares[w.lower], random))
		case frequencies[w.lower] != nil && i > 0:
			return fact.replace(i, i+1, pick(frequencies[w.lower], random))
		case i == 0 && len(fact.words) > 2 && fact.is(0, "every", "each") && !partitive && !fact.slice(1, 2).hasVerb() && !fact.negative() &&
			!times[fact.at(1)] && !fact.numeric(1) && len(fact.firstClause().words) == len(fact.words):
			return fact.replace(0, 1, "no")
		}
	}
	return ""
}

// counted tells "all of the wells" from "all of the milk".
func counted(s sentence, i int) bool {
	return s.is(i+2, "the") && strings.HasSuffix(s.at(i+3), "s") && !s.capital(i+3)
}

// "Every day" opens a sentence without being its subject.
var times = setOf("time hour day night morning evening week month year")
