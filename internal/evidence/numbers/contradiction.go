// Package numbers checks the numbers of a claim against its evidence, without a model.
//
// It can only object. No objection does not mean that the evidence supports the claim, since that is also the
// answer wherever the check cannot tell.
//
// Start reading at [Contradiction]. It parses the figures of both texts (figure.go), finds one that measures
// the same thing as a claimed figure, and compares the two (compare.go).
package numbers

import (
	"fmt"
	"math"
	"regexp"
	"strings"
	"sync"
)

// maxFigures limits the work on a claim that is really a table.
const maxFigures = 20

// Contradiction returns one sentence that says which number in the evidence rules out one in the claim, or ""
// if none does.
func Contradiction(claim, evidence string) (reason string) {
	claimed := parseFigures(claim)
	if len(claimed) == 0 {
		return ""
	}
	found := parseFigures(referencePattern().ReplaceAllString(evidence, ""))
	for _, c := range claimed[:min(len(claimed), maxFigures)] {
		if c.ambiguous {
			continue
		}
		if e := findConflict(c, claimed, found); e != nil && !derivable(c, e, found) && !countsListItems(c, evidence) {
			return fmt.Sprintf("The claim says %q, but the evidence says %q.", c.text, e.text)
		}
	}
	return ""
}

// referencePattern matches a citation or a page number. They are removed from the evidence, so that they cannot
// appear to support a figure.
var referencePattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(` \[\d{1,3}\]|\b[Ss]ee (?:page|p\.) \d+`) })

// findConflict returns the figure of the evidence that measures the same thing as c and disagrees with it. It
// returns nil if there is none, or if another figure could be the source of c.
func findConflict(c *figure, claimed, evidence []*figure) *figure {
	var best *figure
	var conflictScore, supportScore int
	gap := 1.0
	supportGap := math.Inf(1)
	topics := map[*sentence]int{}
	for _, e := range evidence {
		a, b, comparable := closestReadings(c, e)
		if !comparable {
			// The unit may be elsewhere, as in a table's heading.
			if (c.kind() == count || e.kind() == count) && sameWrittenValue(c, e) {
				return nil
			}
			continue
		}
		if _, ok := topics[e.sentence]; !ok {
			topics[e.sentence] = e.sentence.sharedWords(c.sentence)
		}
		score := relatedness(c, e, topics[e.sentence], len(evidence) == 1)
		d := distance(a.lo, b.lo)
		switch {
		case !consistent(c, e):
			better := score > conflictScore || score == conflictScore && d < gap
			if !e.ambiguous && !explainsOtherFigure(e, c, claimed) && score > 0 && better {
				best = e
				conflictScore = score
				gap = d
			}
		case !c.isBound() || a.kind == date:
			return nil
		case !e.ambiguous:
			// Many unrelated numbers satisfy a bound, so the most related and the closest figures decide.
			supportScore = max(supportScore, score)
			if score > 0 {
				supportGap = min(supportGap, d)
			}
		}
	}
	if supportScore >= conflictScore || supportGap < gap || c.kind() == date && best.sentence.relative {
		return nil
	}
	return best
}

// sameWrittenValue reports whether two figures are equal apart from their units. It also accepts a factor of 1000,
// because code often counts in milliseconds.
func sameWrittenValue(c, e *figure) bool {
	return !c.isBound() && (math.Abs(c.written-e.written) < 0.5 || c.written*1000 == e.written || c.readings[0].lo == e.written)
}

// explainsOtherFigure reports whether e is the source of a claimed figure other than c.
func explainsOtherFigure(e, c *figure, claimed []*figure) bool {
	for _, other := range claimed[:min(len(claimed), maxFigures)] {
		if a, b, ok := closestReadings(other, e); ok && other != c && !other.isBound() && a.lo == b.lo && a.hi == b.hi {
			return true
		}
	}
	return false
}

// relatedness scores how surely c and e measure the same thing, and returns zero if nothing suggests it. The
// argument topic counts the words that their sentences share, and alone says that e is the evidence's only
// figure.
func relatedness(c, e *figure, topic int, alone bool) int {
	a, b, _ := closestReadings(c, e)
	near := countShared(c.near, e.near)
	nearMiss := a.kind != date && distance(a.lo, b.lo) < 0.1
	if nearMiss && (near > 0 || topic > 1) {
		near++
	}
	wordless := alone && (len(c.sentence.stems) == 0 || len(e.sentence.stems) == 0)
	unitless := strings.HasPrefix(string(a.kind), string(count)) || a.kind == ordinal
	switch {
	case unitless && countShared(c.nouns, e.nouns) > 0:
		return 3 + near
	case unitless && len(c.nouns) > 0 && len(e.nouns) > 0,
		a.kind == percent && (c.kind() == count && len(c.nouns) > 0 || e.kind() == count && len(e.nouns) > 0),
		!nearMiss && (a.kind != c.kind() && b.kind != e.kind() || unitless && c.kind() != e.kind() && near < 2):
		return 0
	case near > 0:
		return 1 + near
	case wordless, nearMiss && topic > 0, !unitless && topic > 1:
		return 1
	}
	return 0
}

// sharedWords returns how many of the claim's words are in this sentence or the previous one.
func (s *sentence) sharedWords(claim *sentence) int {
	words := s.stems[:len(s.stems):len(s.stems)]
	if s.previous != nil {
		words = append(words, s.previous.stems...)
	}
	return countShared(claim.stems[:min(len(claim.stems), 100)], words)
}

var listPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)(?:^[ \t]*(?:[-*+]|\d+[.)]) .*\n?)+|(?:, [^,.;\n]+)+,? (?:and|or) `)
})

// countsListItems reports whether c could be the number of items in a list in the evidence.
func countsListItems(c *figure, evidence string) bool {
	if c.kind() != count || c.isBound() {
		return false
	}
	for _, list := range listPattern().FindAllString(evidence, -1) {
		items := strings.Count(strings.TrimSpace(list), "\n") + 1
		if list[0] == ',' {
			items = strings.Count(strings.Replace(list, ", and ", " and ", 1), ", ") + 2
		}
		if float64(items) == c.written {
			return true
		}
	}
	return false
}
