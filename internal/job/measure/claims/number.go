package claims

import (
	"math"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"
)

var (
	numeral     = regexp.MustCompile(`^(?:0|[1-9]\d{0,11}|[1-9]\d{0,2}(?:,\d{3}){1,3})(?:\.\d{1,3})?$`)
	numberWords = strings.Fields("zero one two three four five six seven eight nine ten " +
		"eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen twenty")

	bounds = setOf("than over under above below least most up within beyond " +
		"exceed exceeds exceeding until after past enough suffice suffices sufficient maximum minimum < > ≤ ≥ " +
		// Numbers are changed in any language, so the list includes common bounds and conditions of a few others.
		"als bis unter über höchstens maximal innerhalb wenn nicht " +
		"moins plus jusqu'à si pas menos más hasta máximo meno più fino até mais")
	roundings = setOf("about around roughly nearly almost approximately close just")
)

// parseNumber reads a word as a number, in digits or in letters.
func parseNumber(w string) (float64, bool) {
	if i := slices.Index(numberWords, w); i >= 0 {
		return float64(i), true
	}
	if w == "" || w[0] > '9' || !numeral.MatchString(w) {
		return 0, false
	}
	v, err := strconv.ParseFloat(strings.ReplaceAll(w, ",", ""), 64)
	return v, err == nil
}

func (s sentence) isNumber(i int) bool {
	_, ok := parseNumber(s.at(i))
	return ok
}

func (s sentence) containsNumber(v float64) bool {
	return slices.ContainsFunc(s.words, func(w word) bool {
		other, ok := parseNumber(w.lower)
		return ok && math.Abs(other-v) < 1e-6
	})
}

// growableAmount returns the value of word i, if it is an amount that becomes wrong when it grows. Operators never
// shrink an amount, because a hall that holds 200 also holds 150.
func growableAmount(fact sentence, i int, p passage) (float64, bool) {
	v, ok := parseNumber(fact.at(i))
	switch {
	case !ok || v == 0 || v == 1 || isYear(fact.at(i)) || p.changeMayStayTrue(fact):
		return 0, false
	case !p.trusted && fact.slice(max(0, i-3), min(len(fact.words), i+5)).has(bounds):
		// The number is a bound: "Files over 9 MB fail" follows from "Files over 5 MB fail".
		return 0, false
	case fact.is(i-1, "under", "within", "in") ||
		fact.is(i-2, "less", "fewer", "up", "at") && fact.is(i-1, "than", "to", "most") || fact.mentions("some"):
		// The number is an upper bound: what is done in 5 days is also done in 8.
		return 0, false
	case fact.is(i-1, "a", "an", "the", "both") || i > 1 && fact.isCapitalised(i-1) && !p.trusted:
		// The number is part of a name, or refers to a count that is made elsewhere.
		return 0, false
	case isMonth(fact, i-1) || isMonth(fact, i+1) || inSeries(fact, i, -1) || inSeries(fact, i, 1):
		return 0, false
	}
	return v, true
}

// inSeries reports whether a number is tied to another on one side, as in "3 of the 5" or "4 to 6".
func inSeries(s sentence, i, side int) bool {
	for i += side; s.is(i, "to", "and", "of", "the", "out", "in", "-", "–"); i += side {
	}
	return s.isNumber(i) && !isYear(s.at(i))
}

func changeNumber(fact sentence, p passage, random *rand.Rand) string {
	for _, i := range random.Perm(len(fact.words)) {
		v, ok := growableAmount(fact, i, p)
		if !ok {
			continue
		}
		factor := 1.15 + 0.45*random.Float64()
		if before := fact.slice(max(0, i-2), i); before.has(bounds) || before.has(roundings) {
			// A bound or a rounded figure must move well clear of the exact one.
			factor += 0.35
		}
		step := precision(fact.at(i))
		grown := math.Ceil(v*factor/step) * step
		percent := strings.HasPrefix(fact.text[fact.words[i].end:], "%") || fact.is(i+1, "percent", "per")
		if p.source.containsNumber(grown) || percent && grown >= 100 {
			continue
		}
		return fact.replace(i, i+1, formatLike(fact.at(i), grown))
	}
	return ""
}

// precision returns the place value of a number's last significant digit, so that a round number stays round.
func precision(w string) float64 {
	if _, decimals, ok := strings.Cut(w, "."); ok {
		return math.Pow10(-len(decimals))
	}
	digits := strings.ReplaceAll(w, ",", "")
	return math.Pow10(len(digits) - len(strings.TrimRight(digits, "0")))
}

// formatLike writes v in the style of the number that it replaces.
func formatLike(old string, v float64) string {
	_, decimals, _ := strings.Cut(old, ".")
	switch {
	case slices.Contains(numberWords, old) && int(v) < len(numberWords):
		return numberWords[int(v)]
	case strings.Contains(old, ",") || len(old) == 3 && v >= 1000:
		return humanize.FormatFloat("#,###."+strings.Repeat("#", len(decimals)), v)
	}
	return strconv.FormatFloat(v, 'f', len(decimals), 64)
}
