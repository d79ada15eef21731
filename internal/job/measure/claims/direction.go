package claims

import (
	"math/rand/v2"
	"strings"
)

var (
	trends = opposites("rose/fell risen/fallen increased/decreased increases/decreases increasing/decreasing " +
		"raised/lowered improved/worsened widened/narrowed advanced/retreated " +
		"north/south east/west upstream/downstream reduced>increased reduces>increases before>after")
	// comparisons are reversed only if a "than" follows.
	comparisons = opposites("higher/lower larger/smaller longer/shorter faster/slower heavier/lighter older/newer " +
		"wider/narrower deeper/shallower earlier/later better/worse stronger/weaker cheaper/dearer " +
		"bigger>smaller taller>shorter fewer>more less>more")
	particles = setOf("back into under out apart behind short ill asleep on through")
)

// opposites reads "a/b" as a swap either way, and "a>b" as one from a to b.
func opposites(pairs string) map[string]string {
	m := map[string]string{}
	for pair := range strings.FieldsSeq(pairs) {
		a, b, _ := strings.Cut(strings.Replace(pair, ">", "/", 1), "/")
		m[a] = b
		if strings.Contains(pair, "/") {
			m[b] = a
		}
	}
	return m
}

// reverseDirection reverses a trend, a compass direction or a comparison.
func reverseDirection(fact sentence, p passage, random *rand.Rand) string {
	if p.changeMayStayTrue(fact) || fact.mentions("some", "sometimes") {
		return ""
	}
	for _, i := range random.Perm(len(fact.words)) {
		opposite := trends[fact.at(i)]
		if opposite == "" && fact.slice(i, len(fact.words)).mentions("than") {
			opposite = comparisons[fact.at(i)]
		}
		switch {
		case opposite == "" || i > 0 && fact.isCapitalised(i) || particles[fact.at(i+1)]:
		case fact.is(i+1, "from"):
			// The figures after "rose from" would reveal the plant.
		case fact.is(i, "raised", "advanced", "lowered") && !p.trusted && !fact.mentions("by"):
			// Without "by", these verbs often have another meaning.
		case !p.trusted && p.source.mentions(opposite):
		default:
			return fact.replace(i, i+1, opposite)
		}
	}
	return ""
}
