package numbers

import (
	"slices"
	"strings"
)

// phrases maps each phrase of some comma-separated lists to its relation.
func phrases(lists map[relation]string) map[string]relation {
	m := map[string]relation{}
	for rel, list := range lists {
		for p := range strings.SplitSeq(list, ",") {
			m[strings.TrimSpace(p)] = rel
		}
	}
	return m
}

var (
	leadingPhrases = phrases(map[relation]string{
		about:  "about, around, approximately, approx, approx ., roughly, some, circa, estimated, close to, near, ~, ≈",
		nearly: "nearly, almost",
		over: `over, above, >, more than, greater than, higher than, larger than, bigger than, longer than, older than,
			exceed, exceeds, exceeded, exceeding, surpassed, in excess of, upwards of, beyond`,
		atLeast: "at least, no less than, no fewer than, not less than, minimum of, ≥, >=",
		under:   "under, below, <, less than, fewer than, lower than, smaller than, shorter than, younger than",
		atMost:  "at most, up to, no more than, not more than, maximum of, within, ≤, <=",
	})
	leadingDatePhrases = phrases(map[relation]string{
		about:   "about, around, circa",
		over:    "after, later than",
		atLeast: "since, from, no earlier than",
		under:   "before, earlier than, prior to",
		atMost:  "by, until, till, through, up to, no later than, ahead of",
	})
	trailingPhrases = phrases(map[relation]string{
		about:   "or so",
		atLeast: "or more, or higher, or above, or older, or over, and over, and above, or later",
		atMost:  "or less, or fewer, or lower, or below, or younger, or under, and under, or earlier",
	})
)

// join merges b into the preceding figure a if they form a ratio, a range or a sum such as "2 hours 30
// minutes". It reports whether it did.
func (ts tokens) join(a, b *figure) bool {
	if b.from-a.to > 2 || !ts.sameSentence(a.from, b.from) {
		return false
	}
	connector := ts.phrase(a.to, b.from)
	opener := ts.word(a.from - 1)
	x := a.readings[0]
	y := b.readings[0]
	isRange := dashes[connector] || connector == "to" || connector == "through" || connector == "and" && opener == "between"
	switch {
	case (connector == "/" || connector == "out of" || connector == "in") && x.kind == count && y.kind == count && y.lo > 0:
		percentage := 100 * x.lo / y.lo
		a.readings = []reading{{percent, percentage, percentage, min(100*x.step/y.lo, 10)}, x}
		a.ambiguous = connector == "/" && (a.ambiguous || ts.word(b.to) == "/") || x.lo > y.lo
	case isRange:
		if x.kind != date || y.kind != date {
			ts.shareUnit(a, b)
		}
		x = a.readings[0]
		y = b.readings[0]
		yearInOnlyOne := x.kind == date && (x.lo < year) != (y.lo < year)
		if x.kind != y.kind || yearInOnlyOne {
			a.ambiguous = true
			b.ambiguous = true
			return false
		}
		if connector == "to" && x.kind != date && (x.lo > y.lo || ts[a.from].sentence.changes) {
			// This is a change from one value to another, and each value is a claim of its own.
			return false
		}
		// A descending range is a score, such as "13–3".
		a.ambiguous = a.ambiguous || x.lo > y.lo
		a.readings = []reading{{x.kind, x.lo, y.hi, min(x.step, y.step)}}
	case connector == "" && x.kind == y.kind && x.kind != count && x.kind != date && y.lo < x.step:
		a.readings = []reading{{x.kind, x.lo + y.lo, x.lo + y.lo, y.step}}
	case connector == "" && x.step == units["ft"][0].factor && y.kind == count && y.lo < 12: // as in "5 ft 11"
		inch := units["inch"][0].factor
		a.readings = []reading{{x.kind, x.lo + y.lo*inch, x.lo + y.lo*inch, inch}}
	default:
		return false
	}
	a.to = b.to
	return true
}

// shareUnit gives the start of a range the scale and unit of its end, so that the 5 in "5 to 7 million km" means
// 5 million km.
func (ts tokens) shareUnit(a, b *figure) {
	i := slices.IndexFunc(ts[b.from:b.to], func(t token) bool { return !currencies[t.lower] }) + b.from + 1
	// In "$5–7", it is the end that takes the currency of the start.
	if b.kind() == count && (i == b.to || currencies[ts.word(a.from)]) {
		b.readings[0].kind = a.kind()
	}
	unitless := !a.scaled && (a.kind() == count || currencies[ts.word(a.from)])
	f := ts.parseFigure(a.from, &i)
	if unitless && f != nil && (!b.scaled || a.written < 1000) {
		a.readings = f.readings
		a.written = f.written
		a.scaled = f.scaled
	}
}

// parseRelation sets a figure's relation from words such as "at least" or "about", and extends the figure over them.
func (ts tokens) parseRelation(f *figure) {
	table := leadingPhrases
	from := f.from
	if f.kind() == date {
		table = leadingDatePhrases
	}
	if w := ts.word(from - 1); w == "us" || w == "the" && f.kind() == date || w == "a" {
		from--
	}
	r := f.readings[0]
	isRange := r.hi > r.lo && (r.kind != date || r.hi-r.lo >= r.step)
	for n := 3; n > 0; n-- {
		if rel, ok := table[ts.phrase(from-n, from)]; ok && (!isRange || ts.word(from-1) != "from") {
			f.relation = rel
			f.from = from - n
			break
		}
	}
	if rel, ok := trailingPhrases[ts.phrase(f.to, f.to+2)]; ok {
		f.relation = rel
		f.to += 2
	} else if ts.adjacent(f.to) && ts.word(f.to) == "+" || f.kind() == date && strings.HasPrefix(ts.word(f.to), "onward") {
		f.relation = atLeast
		f.to++
	}
	for i := f.from - 1; i >= f.from-6 && ts.sameSentence(i, f.from); i-- {
		f.ambiguous = f.ambiguous || negations[ts.word(i)]
	}
	// A bound on a rank is ambiguous: "below 40th" may mean 39th or 41st.
	f.ambiguous = f.ambiguous || f.kind() == ordinal && f.isBound()
}

// collectContext records the words near a figure, looking no further than the tokens left and right, where its
// neighbours are.
func (ts tokens) collectContext(f *figure, left, right int) {
	for i := f.from - 1; i >= max(left, f.from-8) && len(f.near) < 3 && ts.sameSentence(i, f.from); i-- {
		f.near = append(f.near, stems(ts[i])...)
	}
	counting := true
	limit := len(f.near) + 3
	for i := f.to; i < min(right, f.to+8) && len(f.near) < limit && ts.sameSentence(i, f.from); i++ {
		w := ts.word(i)
		next := units[ts.word(i+1)]
		s := stems(ts[i])
		isRate := w == "per" || w == "/" || (w == "a" || w == "an" || w == "each") && next != nil
		if counting && isRate && f.kind() != date {
			per := kind("/" + strings.Join(stems(ts.at(i+1)), ""))
			// A rate gets a kind of its own, so that it is compared only with the same rate.
			for j := range f.readings {
				f.readings[j].kind += per
			}
		}
		counting = counting && (s != nil || w == "-")
		if counting {
			f.nouns = append(f.nouns, s...)
		}
		f.near = append(f.near, s...)
	}
}
