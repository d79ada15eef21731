package numbers

import (
	"math"
	"strconv"
	"time"
)

// A date is a range of numbers of the form yyyymmdd, with year 0 if none is given. These constants are one
// year and one month in that form.
const year, month = 10000, 100

var months = func() map[string]int {
	m := map[string]int{"Sept": 9}
	for n := time.January; n <= time.December; n++ {
		m[n.String()] = int(n)
		m[n.String()[:3]] = int(n)
	}
	return m
}()

// parseDate parses "2019-03-05", "5 March 2019", "March 5th, 2019", a part of those, or "1970s". If no date starts
// at token i, end is i.
func (ts tokens) parseDate(i int) (r reading, end int) {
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
			return dateSpan(y, m, d), i + 5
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
	r = dateSpan(y, m, d)
	next := ts.at(end)
	switch {
	case y == 0 && d == 0:
		return r, i
	case m > 0:
	case next.lower == "s" && ts.adjacent(end):
		r.hi += 9 * year
		end++
		if y%100 == 0 {
			r.hi += 90 * year
		}
	case units[next.lower] != nil || scales[next.lower] > 0, isPlural(next.text) && ts.word(i-1) != "the" && ts.word(i-1) != "in":
		// The number is a quantity and not a year, as in "2048 bytes" or "1500 tests".
		return r, i
	case (dashes[next.lower] || next.lower == "/") && ts.integer(end+1, y%100+1, 99) > 0:
		// The year begins a range such as "2018–19".
		r.hi += float64(ts.integer(end+1, 1, 99)-y%100) * year
		end += 2
	}
	return r, end
}

// dateSpan returns the days that a date covers. A month or a day of 0 stands for the whole year or month.
func dateSpan(y, m, d int) reading {
	lo := float64(y*year + m*month + d)
	switch {
	case m == 0:
		return reading{date, lo, lo + year - 1, year}
	case d == 0:
		return reading{date, lo, lo + month - 1, month}
	}
	return reading{date, lo, lo, 1}
}

// integer returns token i if it is a whole number from lo to hi, and otherwise zero.
func (ts tokens) integer(i, lo, hi int) int {
	if !isNumeric(ts.word(i)) {
		return 0
	}
	if n, err := strconv.Atoi(ts.word(i)); err == nil && n >= lo && n <= hi {
		return n
	}
	return 0
}

func (ts tokens) ordinalSuffix(i int) bool {
	w := ts.word(i)
	return ts.adjacent(i) && (w == "st" || w == "nd" || w == "rd" || w == "th")
}

// datesAgree reports whether some day could satisfy both the claimed date c and the evidence's date e.
func datesAgree(c, e *figure) bool {
	a := c.readings[0]
	b := e.readings[0]
	if a.lo < year || b.lo < year {
		// One date has no year, so only months and days can be compared.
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

// days returns the days that a date covers once a word such as "before" or "since" is applied.
func (r reading) days(rel relation) reading {
	switch rel {
	case over:
		r.lo = r.hi + 1
		r.hi = math.Inf(1)
	case atLeast:
		r.hi = math.Inf(1)
	case under:
		r.hi = r.lo - 1
		r.lo = 0
	case atMost:
		r.lo = 0
	case about, nearly:
		r.lo -= 5 * r.step
		r.hi += 5 * r.step
	case exactly:
	}
	return r
}
