// Package numbers checks the numbers of a claim against its evidence, without a model.
//
// It can only object. Silence does not mean that the evidence supports the
// claim: it is also the answer wherever the check cannot tell.
package numbers

import (
	"fmt"
	"math"
	"regexp"
	"strings"
	"sync"
)

// mostFigures bounds the work on a claim that is really a table.
const mostFigures = 20

// Contradiction says in one sentence why a number in the evidence rules out one in the
// claim, or returns "".
func Contradiction(claim, evidence string) (reason string) {
	claimed := read(claim)
	if len(claimed) == 0 {
		return ""
	}
	found := read(reference().ReplaceAllString(evidence, ""))
	for _, c := range claimed[:min(len(claimed), mostFigures)] {
		if c.name {
			continue
		}
		if e := rival(c, claimed, found); e != nil && !derivable(c, e, found) && !listed(c, evidence) {
			return fmt.Sprintf("The claim says %q, but the evidence says %q.", c.text, e.text)
		}
	}
	return ""
}

// A citation or a page is no source of a figure, so it must not excuse one.
var reference = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(` \[\d{1,3}\]|\b[Ss]ee (?:page|p\.) \d+`) })

// rival finds the figure that speaks of the same thing as c and disagrees with
// it, unless another could be c's source.
func rival(c *figure, claimed, evidence []*figure) *figure {
	var best *figure
	var against, support int
	gap := 1.0
	supportGap := math.Inf(1)
	topics := map[*sentence]int{}
	for _, e := range evidence {
		a, b, comparable := closest(c, e)
		if !comparable {
			// The unit may be elsewhere, as in a table's heading.
			if (c.kind() == count || e.kind() == count) && sameFace(c, e) {
				return nil
			}
			continue
		}
		if _, ok := topics[e.sentence]; !ok {
			topics[e.sentence] = e.sentence.topic(c.sentence)
		}
		link := link(c, e, topics[e.sentence], len(evidence) == 1)
		d := distance(a.lo, b.lo)
		switch {
		case !consistent(c, e):
			if !e.name && !spokenFor(e, c, claimed) && link > 0 && (link > against || link == against && d < gap) {
				best = e
				against = link
				gap = d
			}
		case !c.bound() || a.kind == date:
			return nil
		case !e.name:
			// Many an unrelated number is within a bound, so the best linked and the closest decide.
			support = max(support, link)
			if link > 0 {
				supportGap = min(supportGap, d)
			}
		}
	}
	if support >= against || supportGap < gap || c.kind() == date && best.sentence.relative {
		return nil
	}
	return best
}

// sameFace compares without units, but for the thousandths in which code often counts.
func sameFace(c, e *figure) bool {
	return !c.bound() && (math.Abs(c.face-e.face) < 0.5 || c.face*1000 == e.face || c.readings[0].lo == e.face)
}

// spokenFor says whether e is the source of another figure in the claim.
func spokenFor(e, c *figure, claimed []*figure) bool {
	for _, other := range claimed[:min(len(claimed), mostFigures)] {
		if a, b, ok := closest(other, e); ok && other != c && !other.bound() && a.lo == b.lo && a.hi == b.hi {
			return true
		}
	}
	return false
}

// link is how surely c and e measure the same thing; zero if nothing says so.
// topic counts the words that their sentences share.
func link(c, e *figure, topic int, alone bool) int {
	a, b, _ := closest(c, e)
	near := shared(c.near, e.near)
	nearMiss := a.kind != date && distance(a.lo, b.lo) < 0.1
	if nearMiss && (near > 0 || topic > 1) {
		near++
	}
	wordless := alone && (len(c.sentence.stems) == 0 || len(e.sentence.stems) == 0)
	bare := strings.HasPrefix(string(a.kind), string(count)) || a.kind == ordinal
	switch {
	case bare && shared(c.nouns, e.nouns) > 0:
		return 3 + near
	case bare && len(c.nouns) > 0 && len(e.nouns) > 0,
		a.kind == percent && (c.kind() == count && len(c.nouns) > 0 || e.kind() == count && len(e.nouns) > 0),
		!nearMiss && (a.kind != c.kind() && b.kind != e.kind() || bare && c.kind() != e.kind() && near < 2):
		return 0
	case near > 0:
		return 1 + near
	case wordless, nearMiss && topic > 0, !bare && topic > 1:
		return 1
	}
	return 0
}

// topic counts the claim's words in this sentence and the one before.
func (s *sentence) topic(claim *sentence) int {
	words := s.stems[:len(s.stems):len(s.stems)]
	if s.previous != nil {
		words = append(words, s.previous.stems...)
	}
	return shared(claim.stems[:min(len(claim.stems), 100)], words)
}

var listPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)(?:^[ \t]*(?:[-*+]|\d+[.)]) .*\n?)+|(?:, [^,.;\n]+)+,? (?:and|or) `)
})

// listed says whether c could have come from counting the items of a list.
func listed(c *figure, evidence string) bool {
	if c.kind() != count || c.bound() {
		return false
	}
	for _, list := range listPattern().FindAllString(evidence, -1) {
		items := strings.Count(strings.TrimSpace(list), "\n") + 1
		if list[0] == ',' {
			items = strings.Count(strings.Replace(list, ", and ", " and ", 1), ", ") + 2
		}
		if float64(items) == c.face {
			return true
		}
	}
	return false
}
