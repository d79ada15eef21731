package numbers

import "strings"

// A figure is a quantity in a text, with the words that say what it measures.
type figure struct {
	text     string
	from, to int // its tokens
	relation relation
	readings []reading // the likeliest first
	face     float64   // the number without its unit
	scaled   bool      // by a word such as "million", and so probably rounded
	name     bool      // may excuse a claim, but is never one side of a veto
	nouns    []string  // what it counts
	near     []string
	sentence *sentence
}

// A reading is one thing that a figure can mean, in base units. Unless it is a range, lo is hi.
type reading struct {
	kind         kind
	lo, hi, step float64
}

type relation int

const (
	exactly relation = iota
	about
	nearly
	over
	atLeast
	under
	atMost
)

func (f *figure) kind() kind  { return f.readings[0].kind }
func (f *figure) bound() bool { return f.relation >= over }

// read finds the figures of a text, in order.
func read(text string) []*figure {
	ts := tokenise(text)
	var figures []*figure
	for i := 0; i < len(ts); i++ {
		f := ts.figure(i, nil)
		if f == nil {
			continue
		}
		i = f.to - 1
		if n := len(figures); n == 0 || !ts.join(figures[n-1], f) {
			figures = append(figures, f)
		}
	}
	for n, f := range figures {
		left := 0
		right := len(ts)
		if n > 0 {
			left = figures[n-1].to
		}
		if n+1 < len(figures) {
			right = figures[n+1].from
		}
		f.sentence = ts[f.from].sentence
		ts.relate(f)
		ts.surround(f, left, right)
		f.text = strings.Join(strings.Fields(text[ts[f.from].start:ts[f.to-1].end]), " ")
	}
	return figures
}

// figure reads the figure that starts at i, if one does. The start of a range
// takes the scale and unit of its end, which is then given as lender.
func (ts tokens) figure(i int, lender *int) *figure {
	f := &figure{from: i}
	if r, end := ts.date(i); end > i && lender == nil {
		f.to = end
		f.readings = []reading{r}
		f.face = float64(ts.integer(i, 1000, 2199))
		f.name = ts.glued(i) && (letter(ts.word(i-1)) || ts.word(i-1) == "#")
		return f
	}
	sign := 1.0
	currency := ""
	for range 2 {
		w := ts.word(i)
		hyphen := ts.glued(i) && !strings.Contains("([=:$€£~", ts.word(i-1))
		if currencies[w] && currency == "" {
			currency = w
			i = i + 1
		} else if w == "minus" || w == "negative" || dashes[w] && w != "—" && ts.glued(i+1) && !hyphen {
			sign = -1
			i = i + 1
		}
	}
	halfOne := ts.word(i) == "half" && (ts.word(i+1) == "a" || ts.word(i+1) == "an")
	if share, end := ts.fraction(i); end > i && !halfOne {
		f.to = end
		f.relation = about
		f.readings = []reading{{percent, share, share, 1}}
		f.name = ts.word(end) != "of" // a third album
		return f
	}
	n, isOrdinal, end := ts.spelled(i)
	numbers := []number{n}
	if numeric(ts.word(i)) {
		numbers = numeral(ts.word(i))
		end = i + 1
		isOrdinal = ts.ordinalSuffix(end)
		if isOrdinal {
			end++
		}
	} else if halfOne {
		numbers = []number{{0.5, 0.1}}
		end = i + 2
	} else if ts.word(i) == "another" && !numeric(ts.word(i+1)) {
		numbers = []number{{1, 1}}
		end = i + 1
	}
	if end == i || len(numbers) == 0 {
		return nil
	}
	if ts.phrase(end, end+3) == "and a half" {
		numbers = []number{{numbers[0].value + 0.5, 0.1}}
		end = end + 3
	}
	f.to = end
	scale := 1.0
	meanings := []unit{{ordinal, 1, 0}}
	if lender != nil {
		scale, meanings, _ = ts.suffix(*lender, currency)
	} else if !isOrdinal {
		scale, meanings, f.to = ts.suffix(end, currency)
	}
	f.face = sign * numbers[0].value * scale
	f.scaled = scale > 1 || numbers[0].step > 1
	for _, u := range meanings {
		for _, n := range numbers {
			v := sign*n.value*scale*u.factor + u.offset
			f.readings = append(f.readings, reading{u.kind, v, v, n.step * scale * u.factor})
		}
	}
	if r := f.readings[0]; r.kind == count && r.lo > 0 && r.lo < 100 && r.step < 1 {
		if r.lo <= 1 {
			r.lo = 100 * r.lo
			r.step = 100 * r.step
		}
		f.readings = append(f.readings, reading{percent, r.lo, r.lo, r.step}) // 0.778 and 77.8 may be 77.8%
	}
	f.name = ts.named(f)
	return f
}

// fraction reads "half", "a third" or "three-quarters" as a percentage.
func (ts tokens) fraction(i int) (share float64, end int) {
	n := cardinals[ts.word(i)]
	j := i + 1
	switch ts.word(i) {
	case "half":
		return 50, j
	case "a":
		n = 1
	}
	if ts.word(j) == "-" {
		j++
	}
	if part := parts[strings.TrimSuffix(ts.word(j), "s")]; n > 0 && n < part {
		return 100 * n / part, j + 1
	}
	return 0, i
}

// suffix reads the scale and the unit that follow a number.
func (ts tokens) suffix(i int, currency string) (scale float64, meanings []unit, end int) {
	next := func() int {
		if ts.word(i) == "-" && ts.glued(i) {
			return i + 1
		}
		return i
	}
	scale = 1
	if s := scales[ts.word(next())]; s > 0 {
		scale, i = s, next()+1
	} else if s := moneyScales[ts.word(i)]; s > 0 && currency != "" {
		scale = s
		i = i + 1
	}
	if currency != "" {
		return scale, units[currency], i
	}
	for j, n := next(), 2; n > 0 && ts.together(i-1, j); n-- {
		// In "5 $ 7" the sign belongs to the next number.
		if u := units[ts.phrase(j, j+n)]; u != nil && (!currencies[ts.word(j)] || !numeric(ts.word(j+1))) {
			return scale, u, j + n
		}
	}
	return scale, []unit{{count, 1, 0}}, i
}

// named says whether a number is a label, or part of a name, an idiom or an expression.
func (ts tokens) named(f *figure) bool {
	before := ts.at(f.from - 1)
	after := ts.word(f.to)
	w := ts.word(f.from)
	touchesBefore := ts.glued(f.from)
	touchesAfter := ts.glued(f.to)
	switch {
	case touchesAfter && letter(after), // 3D
		touchesBefore && ts.glued(f.from-1) && (dashes[before.low] || before.low == "/") && letter(ts.word(f.from-2)), // B-52
		touchesBefore && before.low == ":" && numeric(ts.word(f.from-2)),
		touchesAfter && after == ":" && ts.glued(f.to+1), // 12:30
		ts.word(f.to-1) == "s" && ages[before.low],       // in their 50s
		operators[before.low], operators[after]:
		return true
	case f.kind() != count && f.kind() != ordinal || f.scaled:
		return false
	case w == "one" || w == "first" || w == "second" || w == "another":
		return true
	case !ts.together(f.from-1, f.from):
		return touchesAfter && (after == "." || after == ")") && f.readings[0].step == 1 // a list's item
	}
	_, qualifies := leading[before.low]
	score := f.readings[0].step < 1 && f.face >= 30 // too high for a version
	return labels[before.low] || capital(before.text) && !filler[before.low] && !qualifies && !score
}

var operators = map[string]bool{" * ": true, "<<": true, "^": true, "±": true, "²": true, "³": true}
