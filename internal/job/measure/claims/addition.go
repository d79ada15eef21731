package claims

import (
	"math/rand/v2"
	"strings"
)

// stockTails suit any subject. Each is unsupported if the passage lacks its key.
var stockTails = []struct{ key, tail string }{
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
	tail := p.tails[fact.text]
	if tail != "" {
		tail = " " + tail
	}
	// Only short sentences grow, so that length does not mark the plant.
	if !p.trusted && len(fact.words) <= 14 && fact.english() && !p.unsure(fact) {
		if stock := stockTails[random.IntN(len(stockTails))]; len(p.absent([]string{stock.key})) > 0 {
			tail = stock.tail
		}
	}
	if tail == "" {
		return ""
	}
	return strings.TrimSuffix(fact.text, ".") + tail + "."
}
