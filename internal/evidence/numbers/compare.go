package numbers

import "math"

// closestReadings returns the most similar readings of c and e that are of one kind, and reports whether there are
// any. Throughout the package, c is a figure of the claim and e is one of the evidence.
func closestReadings(c, e *figure) (a, b reading, ok bool) {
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

// distance returns 0 for equal numbers, and up to 1 for numbers of different magnitudes or signs.
func distance(x, y float64) float64 {
	if x == y {
		return 0
	}
	return math.Abs(x-y) / (math.Abs(x) + math.Abs(y))
}

// tolerance returns how far the true value may be from the written one.
func (f *figure) tolerance(r reading) float64 {
	size := max(math.Abs(r.lo), math.Abs(r.hi))
	// Trailing zeros may come from rounding, so each one widens the step.
	step := r.step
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

// consistent reports whether any readings of c and e agree, so that doubt favours the claim. If c is a bound,
// which a far-fetched reading would often meet, only the closest and the likeliest readings count.
func consistent(c, e *figure) bool {
	a, b, _ := closestReadings(c, e)
	// The signs may differ for the same fact, as in "fell 5%" and "-5%".
	if (c.sentence.falls || e.sentence.falls) && a.lo*b.lo < 0 {
		a.lo = math.Abs(a.lo)
		a.hi = math.Abs(a.hi)
		b.lo = math.Abs(b.lo)
		b.hi = math.Abs(b.hi)
	}
	for _, x := range c.readings {
		for _, y := range e.readings {
			if !c.isBound() && x.kind == a.kind && y.kind == a.kind && agrees(c, e, x, y) {
				return true
			}
		}
	}
	return agrees(c, e, a, b) || c.kind() == e.kind() && agrees(c, e, c.readings[0], e.readings[0])
}

// agrees reports whether the evidence's figure e, read as b, could be what the claim's figure c, read as a,
// reports.
func agrees(c, e *figure, a, b reading) bool {
	if a.kind == date {
		return datesAgree(c, e)
	}
	noise := 1e-12 * math.Abs(a.lo)
	if c.isBound() {
		// The true value of an estimate may lie a little further on the claim's side of the bound.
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
	slack := max(c.tolerance(a), e.tolerance(b)) + noise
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

// derivable reports whether simple arithmetic on the figures around the conflicting one could give the
// claimed figure c.
func derivable(c, conflict *figure, evidence []*figure) bool {
	a, b, _ := closestReadings(c, conflict)
	if a.kind == date || a.kind == ordinal {
		return false
	}
	fits := func(v float64) bool {
		// Almost any bound is met by some sum, so the value must also be close to the bound.
		return agrees(c, &figure{}, a, reading{a.kind, v, v, a.step / 1e3}) && (!c.isBound() || distance(v, a.lo) < 0.2)
	}
	var terms, others []reading
	for _, e := range evidence {
		nearby := e.sentence == conflict.sentence || e.sentence.previous == conflict.sentence || e.sentence == conflict.sentence.previous
		alike := countShared(conflict.nouns, e.nouns) > 0
		_, r, ok := closestReadings(c, e)
		summable := !c.isBound() || a.kind != count && a.kind != percent
		if ok && (alike || nearby && summable) {
			terms = append(terms, r)
		} else if nearby {
			others = append(others, e.readings[0])
		}
	}
	// With more terms than this, some pair would give any number.
	const maxTerms = 60
	if len(terms) > maxTerms {
		return true
	}
	loose := !c.isBound() || c.sentence.changes
	total := 0.0
	for _, x := range terms {
		total += x.lo
	}
	if len(terms) > 2 && distance(total, 2*b.lo) < 1e-3 && c.isBound() {
		// The conflicting figure is itself the total of the others.
		return false
	}
	for i, x := range terms {
		for _, y := range terms[:i] {
			if fits(x.lo+y.lo) || loose && fits(math.Abs(x.lo-y.lo)) || a.kind == count && !c.isBound() && fits(x.lo*y.lo) {
				return true
			}
		}
	}
	if len(terms) > 2 && fits(total) || a.kind == percent && !c.isBound() && fits(100-b.lo) {
		return true
	}
	others = others[:min(len(others), maxTerms)]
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
