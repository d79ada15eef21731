package numbers

import "math"

// closest gives the two readings that are most alike.
func closest(c, e *figure) (a, b reading, ok bool) {
	for _, x := range c.readings {
		for _, y := range e.readings {
			if x.kind == y.kind && (!ok || x.kind == a.kind && distance(x.lo, y.lo) < distance(a.lo, b.lo)-1e-9) {
				a = x
				b = y
				ok = true
			}
		}
	}
	return a, b, ok
}

// distance runs from 0 for equal numbers to 1 for those of different orders or signs.
func distance(x, y float64) float64 {
	if x == y {
		return 0
	}
	return math.Abs(x-y) / (math.Abs(x) + math.Abs(y))
}

// slack is how far the true value may be from the written one.
func (f *figure) slack(r reading) float64 {
	size := max(math.Abs(r.lo), math.Abs(r.hi))
	step := r.step // widened over final zeros, which may be rounding
	for digits := math.Round(size / r.step); digits >= 10 && math.Mod(digits, 10) == 0; digits /= 10 {
		step *= 10
	}
	switch {
	case f.relation == about || f.relation == nearly:
		return max(r.step/2, size/10, min(step/2, size/4))
	case size >= 100*r.step && r.step >= 1 && r.kind != percent:
		return max(r.step/2, min(step/2, size/10))
	}
	return r.step / 2
}

// consistent lets doubt favour the claim: any readings may agree. For a bound,
// which a far-fetched reading would often meet, only the closest and likeliest count.
func consistent(c, e *figure) bool {
	a, b, _ := closest(c, e)
	if (c.sentence.falls || e.sentence.falls) && a.lo*b.lo < 0 { // "fell 5%" is "-5%"
		a.lo = math.Abs(a.lo)
		a.hi = math.Abs(a.hi)
		b.lo = math.Abs(b.lo)
		b.hi = math.Abs(b.hi)
	}
	for _, x := range c.readings {
		for _, y := range e.readings {
			if !c.bound() && x.kind == a.kind && y.kind == a.kind && agrees(c, e, x, y) {
				return true
			}
		}
	}
	return agrees(c, e, a, b) || c.kind() == e.kind() && agrees(c, e, c.readings[0], e.readings[0])
}

// agrees says whether the evidence's figure e, read as b, could be what the claim's c, read as a, reports.
func agrees(c, e *figure, a, b reading) bool {
	if a.kind == date {
		return datesAgree(c, e)
	}
	noise := 1e-12 * math.Abs(a.lo)
	if c.bound() {
		// An estimate may be a little on the claim's side of the bound.
		margin := 0.0
		if e.relation == about {
			margin = math.Abs(b.hi) / 20
		}
		up := c.relation == over || c.relation == atLeast
		excess := b.hi - a.lo
		leans := e.relation == over || e.relation == atLeast
		opposes := e.relation == under
		if !up {
			excess = a.hi - b.lo
			leans = e.relation == under || e.relation == atMost || e.relation == nearly
			opposes = e.relation == over
		}
		if math.Abs(excess+margin) > noise {
			return excess+margin > 0
		}
		return !opposes && (leans || e.scaled || c.relation == atLeast || c.relation == atMost)
	}
	slack := max(c.slack(a), e.slack(b)) + noise
	switch {
	case e.relation == over || e.relation == atLeast:
		return a.hi+slack >= b.lo
	case e.relation == under || e.relation == atMost:
		return a.lo-slack <= b.hi
	case a.lo < a.hi:
		return b.lo >= a.lo-slack && b.hi <= a.hi+slack
	}
	return a.lo >= b.lo-slack && a.lo <= b.hi+slack
}

// derivable says whether simple arithmetic on the figures around the rival could give the claim's.
func derivable(c, rival *figure, evidence []*figure) bool {
	a, b, _ := closest(c, rival)
	if a.kind == date || a.kind == ordinal {
		return false
	}
	fits := func(v float64) bool {
		// Some sum or other is beyond any bound, so it must also be close to it.
		return agrees(c, &figure{}, a, reading{a.kind, v, v, a.step / 1e3}) && (!c.bound() || distance(v, a.lo) < 0.2)
	}
	var terms, others []reading
	for _, e := range evidence {
		nearby := e.sentence == rival.sentence || e.sentence.previous == rival.sentence || e.sentence == rival.sentence.previous
		alike := shared(rival.nouns, e.nouns) > 0
		if _, r, ok := closest(c, e); ok && (alike || nearby && (!c.bound() || a.kind != count && a.kind != percent)) {
			terms = append(terms, r)
		} else if nearby {
			others = append(others, e.readings[0])
		}
	}
	const most = 60 // among more terms than this, some pair gives any number
	if len(terms) > most {
		return true
	}
	loose := !c.bound() || c.sentence.changes
	total := 0.0
	for _, x := range terms {
		total += x.lo
	}
	if len(terms) > 2 && distance(total, 2*b.lo) < 1e-3 && c.bound() {
		return false // the rival is itself the total
	}
	for i, x := range terms {
		for _, y := range terms[:i] {
			if fits(x.lo+y.lo) || loose && fits(math.Abs(x.lo-y.lo)) || a.kind == count && !c.bound() && fits(x.lo*y.lo) {
				return true
			}
		}
	}
	if len(terms) > 2 && fits(total) || a.kind == percent && !c.bound() && fits(100-b.lo) {
		return true
	}
	others = others[:min(len(others), most)]
	for _, x := range others {
		for _, y := range others {
			switch {
			case x.kind != y.kind || !loose:
			case x.kind == date:
				years := math.Floor(x.hi/year) - math.Floor(y.lo/year)
				if a.kind == "time" && years > 0 && fits(years*units["year"][0].factor) {
					return true
				}
			case a.kind == percent && x != y && y.lo != 0:
				if fits(100*x.lo/y.lo) || fits(100*math.Abs(x.lo-y.lo)/y.lo) {
					return true
				}
			}
		}
	}
	return false
}
