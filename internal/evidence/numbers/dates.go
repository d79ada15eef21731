package numbers

import (
	"math"
	"strconv"
	"time"
)

// Dates are spans of numbers of the form yyyymmdd, with year 0 if none is given.
const year, month = 10000, 100

var months = func() map[string]int {
	m := map[string]int{"Sept": 9}
	for n := time.January; n <= time.December; n++ {
		m[n.String()], m[n.String()[:3]] = int(n), int(n)
	}
	return m
}()

// date reads "2019-03-05", "5 March 2019", "March 5th, 2019", any part of those, or "1970s".
func (ts tokens) date(i int) (r reading, end int) {
	var y, m, d int
	end = i
	skip := func(w string) int {
		if ts.word(end) == w && end > i {
			return end + 1
		}
		return end
	}
	day := func(j int) {
		d = ts.integer(j, 1, 31)
		if d > 0 {
			end = j + 1
			if ts.ordinalSuffix(end) {
				end++
			}
		}
	}
	if ts.word(i+1) == "-" && ts.word(i+3) == "-" {
		y = ts.integer(i, 1000, 2199)
		m = ts.integer(i+2, 1, 12)
		d = ts.integer(i+4, 1, 31)
		if y*m*d > 0 {
			return span(y, m, d), i + 5
		}
	}
	day(i)
	m = months[ts.at(skip("of")).text]
	if m > 0 {
		end = skip("of") + 1
		if d == 0 {
			day(skip("."))
		}
	} else {
		d = 0
		end = i
	}
	y = ts.integer(skip(","), 1000, 2199)
	if y > 0 {
		end = skip(",") + 1
	}
	r = span(y, m, d)
	next := ts.at(end)
	switch {
	case y == 0 && d == 0:
		return r, i
	case m > 0:
	case next.low == "s" && ts.glued(end):
		r.hi += 9 * year
		end++
		if y%100 == 0 {
			r.hi += 90 * year
		}
	case units[next.low] != nil || scales[next.low] > 0, plural(next.text) && ts.word(i-1) != "the" && ts.word(i-1) != "in":
		return r, i // 2048 bytes, 1500 tests
	case (dashes[next.low] || next.low == "/") && ts.integer(end+1, y%100+1, 99) > 0:
		r.hi += float64(ts.integer(end+1, 1, 99)-y%100) * year
		end += 2
	}
	return r, end
}

func span(y, m, d int) reading {
	lo := float64(y*year + m*month + d)
	switch {
	case m == 0:
		return reading{date, lo, lo + year - 1, year}
	case d == 0:
		return reading{date, lo, lo + month - 1, month}
	}
	return reading{date, lo, lo, 1}
}

// integer is token i if that is a whole number from lo to hi, or else zero.
func (ts tokens) integer(i, lo, hi int) int {
	if !numeric(ts.word(i)) {
		return 0
	}
	if n, err := strconv.Atoi(ts.word(i)); err == nil && n >= lo && n <= hi {
		return n
	}
	return 0
}

func (ts tokens) ordinalSuffix(i int) bool {
	w := ts.word(i)
	return ts.glued(i) && (w == "st" || w == "nd" || w == "rd" || w == "th")
}

// datesAgree says whether one day could satisfy both.
func datesAgree(c, e *figure) bool {
	a := c.readings[0]
	b := e.readings[0]
	if a.lo < year || b.lo < year {
		if a.step == year || b.step == year || a.hi-a.lo > month || b.hi-b.lo > month {
			return true
		}
		a.lo = math.Mod(a.lo, year)
		a.hi = math.Mod(a.hi, year)
		b.lo = math.Mod(b.lo, year)
		b.hi = math.Mod(b.hi, year)
	}
	a = a.days(c.relation)
	b = b.days(e.relation)
	return a.lo <= b.hi && b.lo <= a.hi
}

func (r reading) days(rel relation) reading {
	switch rel {
	case over:
		r.lo = r.hi + 1
		r.hi = math.Inf(1)
	case atLeast:
		r.hi = math.Inf(1)
	case under:
		r.lo, r.hi = 0, r.lo-1
	case atMost:
		r.lo = 0
	case about, nearly:
		r.lo = r.lo - 5*r.step
		r.hi = r.hi + 5*r.step
	case exactly:
	}
	return r
}
