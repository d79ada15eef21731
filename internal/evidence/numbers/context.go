package numbers

import (
	"slices"
	"strings"
)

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
	leading = phrases(map[relation]string{
		about:  "about, around, approximately, approx, approx ., roughly, some, circa, estimated, close to, near, ~, ≈",
		nearly: "nearly, almost",
		over: `over, above, >, more than, greater than, higher than, larger than, bigger than, longer than, older than,
			exceed, exceeds, exceeded, exceeding, surpassed, in excess of, upwards of, beyond`,
		atLeast: "at least, no less than, no fewer than, not less than, minimum of, ≥, >=",
		under:   "under, below, <, less than, fewer than, lower than, smaller than, shorter than, younger than",
		atMost:  "at most, up to, no more than, not more than, maximum of, within, ≤, <=",
	})
	leadingDate = phrases(map[relation]string{
		about:   "about, around, circa",
		over:    "after, later than",
		atLeast: "since, from, no earlier than",
		under:   "before, earlier than, prior to",
		atMost:  "by, until, till, through, up to, no later than, ahead of",
	})
	trailing = phrases(map[relation]string{
		about:   "or so",
		atLeast: "or more, or higher, or above, or older, or over, and over, and above, or later",
		atMost:  "or less, or fewer, or lower, or below, or younger, or under, and under, or earlier",
	})
)

// join makes one figure of a and the next, b, if they are a ratio, a range or "2 hours 30 minutes".
func (ts tokens) join(a, b *figure) bool {
	if b.from-a.to > 2 || !ts.together(a.from, b.from) {
		return false
	}
	link := ts.phrase(a.to, b.from)
	opener := ts.word(a.from - 1)
	x := a.readings[0]
	y := b.readings[0]
	isRange := dashes[link] || link == "to" || link == "through" || link == "and" && opener == "between"
	switch {
	case (link == "/" || link == "out of" || link == "in") && x.kind == count && y.kind == count && y.lo > 0:
		share := 100 * x.lo / y.lo
		a.readings = []reading{{percent, share, share, min(100*x.step/y.lo, 10)}, x}
		a.name = link == "/" && (a.name || ts.word(b.to) == "/") || x.lo > y.lo
	case isRange:
		if x.kind != date || y.kind != date {
			ts.borrow(a, b)
		}
		x = a.readings[0]
		y = b.readings[0]
		if x.kind != y.kind || x.kind == date && x.lo < year != (y.lo < year) {
			a.name = true
			b.name = true
			return false
		}
		if link == "to" && x.kind != date && (x.lo > y.lo || ts[a.from].sentence.changes) {
			return false // a change, whose ends are each claimed
		}
		a.name = a.name || x.lo > y.lo // a score, such as 13–3
		a.readings = []reading{{x.kind, x.lo, y.hi, min(x.step, y.step)}}
	case link == "" && x.kind == y.kind && x.kind != count && x.kind != date && y.lo < x.step:
		a.readings = []reading{{x.kind, x.lo + y.lo, x.lo + y.lo, y.step}}
	case link == "" && x.step == units["ft"][0].factor && y.kind == count && y.lo < 12: // 5 ft 11
		inch := units["inch"][0].factor
		a.readings = []reading{{x.kind, x.lo + y.lo*inch, x.lo + y.lo*inch, inch}}
	default:
		return false
	}
	a.to = b.to
	return true
}

// borrow gives the 5 of "5 to 7 million km" the scale and unit of the 7.
func (ts tokens) borrow(a, b *figure) {
	i := slices.IndexFunc(ts[b.from:b.to], func(t token) bool { return !currencies[t.low] }) + b.from + 1
	if b.kind() == count && (i == b.to || currencies[ts.word(a.from)]) { // $5–7
		b.readings[0].kind = a.kind()
	}
	bare := !a.scaled && (a.kind() == count || currencies[ts.word(a.from)])
	if f := ts.figure(a.from, &i); bare && f != nil && (!b.scaled || a.face < 1000) {
		a.readings = f.readings
		a.face = f.face
		a.scaled = f.scaled
	}
}

// relate extends a figure over the words that make it a bound or an estimate.
func (ts tokens) relate(f *figure) {
	table := leading
	from := f.from
	if f.kind() == date {
		table = leadingDate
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
	if rel, ok := trailing[ts.phrase(f.to, f.to+2)]; ok {
		f.relation = rel
		f.to = f.to + 2
	} else if ts.glued(f.to) && ts.word(f.to) == "+" || f.kind() == date && strings.HasPrefix(ts.word(f.to), "onward") {
		f.relation = atLeast
		f.to = f.to + 1
	}
	for i := f.from - 1; i >= f.from-6 && ts.together(i, f.from); i-- {
		f.name = f.name || negations[ts.word(i)]
	}
	// Ranks run either way: "below 40th" may be 39th or 41st.
	f.name = f.name || f.kind() == ordinal && f.bound()
}

// surround notes the words around a figure, as far as its neighbours at left and right.
func (ts tokens) surround(f *figure, left, right int) {
	for i := f.from - 1; i >= max(left, f.from-8) && len(f.near) < 3 && ts.together(i, f.from); i-- {
		f.near = append(f.near, stems(ts[i])...)
	}
	counting := true
	limit := len(f.near) + 3
	for i := f.to; i < min(right, f.to+8) && len(f.near) < limit && ts.together(i, f.from); i++ {
		w := ts.word(i)
		next := units[ts.word(i+1)]
		s := stems(ts[i])
		if counting && (w == "per" || w == "/" || (w == "a" || w == "an" || w == "each") && next != nil) && f.kind() != date {
			per := kind("/" + strings.Join(stems(ts.at(i+1)), ""))
			for j := range f.readings { // a rate is compared only with the same rate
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
