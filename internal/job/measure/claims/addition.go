package claims

import (
	"math/rand/v2"
	"strings"
)

// stockAdditions suit any subject. An addition is unsupported if the passage does not contain its key.
var stockAdditions = []struct{ key, addition string }{
	{"audit", ", as an outside audit confirmed"},
	{"spring", ", following a change made last spring"},
	{"complain", ", because of earlier complaints"},
	{"insur", ", at the request of an insurer"},
	{"object", ", despite objections at the time"},
	{"surve", ", as a recent survey showed"},
	{"legal", ", for legal reasons"},
	{"consult", ", on the advice of a consultant"},
}

func addUnsupported(fact sentence, p passage, random *rand.Rand) string {
	addition := p.additions[fact.text]
	if addition != "" {
		addition = " " + addition
	}
	// Only short sentences are extended, so that length does not reveal the plant.
	if !p.trusted && len(fact.words) <= 14 && fact.isEnglish() && !p.changeMayStayTrue(fact) {
		if stock := stockAdditions[random.IntN(len(stockAdditions))]; len(p.notInSource([]string{stock.key})) > 0 {
			addition = stock.addition
		}
	}
	if addition == "" {
		return ""
	}
	return strings.TrimSuffix(fact.text, ".") + addition + "."
}
