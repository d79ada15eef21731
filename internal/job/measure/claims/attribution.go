package claims

import (
	"math/rand/v2"
	"slices"
	"strings"
)

var (
	// reportingVerbs omits plural forms, because the new speaker is singular.
	reportingVerbs = setOf("says said reports reported found believes thinks hopes argues argued warns warned suggests suggested " +
		"claims claimed complains complained estimates estimated concludes concluded announced stated")
	// inventedSpeakers are made-up names, because a role such as "the regulator" might be the real speaker.
	inventedSpeakers = []string{"the Halden Institute", "the Marwick Foundation", "the Corvane Group", "the Ostrey Council"}
)

func misattribute(fact sentence, p passage, random *rand.Rand) string {
	from, to, ok := findSpeaker(fact)
	if !ok {
		return ""
	}
	others := slices.DeleteFunc(slices.Clone(p.speakers),
		func(s string) bool { return strings.EqualFold(s, fact.span(from, to)) })
	if !p.trusted {
		others = p.notInSource(inventedSpeakers)
	}
	return fact.replace(from, to, pick(others, random))
}

// findSpeaker returns the range of the words X in an opening "According to X," or "X says that".
func findSpeaker(s sentence) (from, to int, ok bool) {
	const maxSpeakerWords = 6
	clause := s.firstClause()
	if s.is(0, "according") && s.is(1, "to") {
		to = len(clause.words)
		return 2, to, to > 2 && to <= 2+maxSpeakerWords && to < len(s.words)
	}
	for i := 1; i < min(len(clause.words), maxSpeakerWords+1); i++ {
		if reportingVerbs[s.at(i)] && s.is(i+1, "that") {
			subject := s.slice(0, i)
			return 0, i, !subject.has(auxiliaries) && !subject.has(hedges) && !subject.has(negatives) &&
				!subject.has(subordinators)
		}
	}
	return 0, 0, false
}
