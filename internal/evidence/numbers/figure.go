package numbers

import "strings"

// A figure is a quantity in a text, with the words that say what it measures.
type figure struct {
	text string
	// from and to delimit the figure's tokens.
	from, to int
	relation relation
	// readings holds what the figure can mean, the likeliest first.
	readings []reading
	// written is the number as it is written, without its unit.
	written float64
	// scaled is set if a word such as "million" follows, so that the number is probably rounded.
	scaled bool
	// ambiguous is set if the number may not be a quantity, as in "B-52" or after a negation.
	// Such a figure can account for a claimed one, but is never one side of a contradiction.
	ambiguous bool
	// nouns holds the stems of what the figure counts, and near those of the words around it.
	nouns, near []string
	sentence    *sentence
}

// A reading is one possible meaning of a figure, in base units. The fields lo and hi are equal unless it is a
// range, and step is the size of its last digit.
type reading struct {
	kind         kind
	lo, hi, step float64
}

// A relation says how the true value relates to the written one. Those from over onwards are bounds.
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

func (f *figure) kind() kind    { return f.readings[0].kind }
func (f *figure) isBound() bool { return f.relation >= over }

// parseFigures returns the figures of a text, in order.
func parseFigures(text string) []*figure {
	ts := tokenise(text)
	var figures []*figure
	for i := 0; i < len(ts); i++ {
		f := ts.parseFigure(i, nil)
		if f == nil {
			continue
		}
		i = f.to - 1
		if len(figures) > 0 {
			if joined := ts.join(figures[len(figures)-1], f); joined {
				continue
			}
		}
		figures = append(figures, f)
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
		ts.parseRelation(f)
		ts.collectContext(f, left, right)
		f.text = strings.Join(strings.Fields(text[ts[f.from].start:ts[f.to-1].end]), " ")
	}
	return figures
}

// parseFigure parses the figure that starts at token i, or returns nil. If suffixAt is not nil, the scale and the
// unit are read from that token, which lets the start of a range use those of its end.
func (ts tokens) parseFigure(i int, suffixAt *int) *figure {
	f := &figure{from: i}
	if r, end := ts.parseDate(i); end > i && suffixAt == nil {
		f.to = end
		f.readings = []reading{r}
		f.written = float64(ts.integer(i, 1000, 2199))
		f.ambiguous = ts.adjacent(i) && (startsWithLetter(ts.word(i-1)) || ts.word(i-1) == "#")
		return f
	}
	sign := 1.0
	currency := ""
	for range 2 {
		w := ts.word(i)
		hyphen := ts.adjacent(i) && !strings.Contains("([=:$€£~", ts.word(i-1))
		if currencies[w] && currency == "" {
			currency = w
			i++
		} else if w == "minus" || w == "negative" || dashes[w] && w != "—" && ts.adjacent(i+1) && !hyphen {
			sign = -1
			i++
		}
	}
	halfOne := ts.word(i) == "half" && (ts.word(i+1) == "a" || ts.word(i+1) == "an")
	if percentage, end := ts.parseFraction(i); end > i && !halfOne {
		f.to = end
		f.relation = about
		f.readings = []reading{{percent, percentage, percentage, 1}}
		// Without "of", the word may not be a fraction, as in "a third album".
		f.ambiguous = ts.word(end) != "of"
		return f
	}
	n, isOrdinal, end := ts.parseSpelled(i)
	numbers := []number{n}
	if isNumeric(ts.word(i)) {
		numbers = parseNumeral(ts.word(i))
		end = i + 1
		isOrdinal = ts.ordinalSuffix(end)
		if isOrdinal {
			end++
		}
	} else if halfOne {
		numbers = []number{{0.5, 0.1}}
		end = i + 2
	} else if ts.word(i) == "another" && !isNumeric(ts.word(i+1)) {
		numbers = []number{{1, 1}}
		end = i + 1
	}
	if end == i || len(numbers) == 0 {
		return nil
	}
	if ts.phrase(end, end+3) == "and a half" {
		numbers = []number{{numbers[0].value + 0.5, 0.1}}
		end += 3
	}
	f.to = end
	scale := 1.0
	meanings := []unit{{ordinal, 1, 0}}
	if suffixAt != nil {
		scale, meanings, _ = ts.parseSuffix(*suffixAt, currency)
	} else if !isOrdinal {
		scale, meanings, f.to = ts.parseSuffix(end, currency)
	}
	f.written = sign * numbers[0].value * scale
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
		// Both 0.778 and 77.8 may mean 77.8%.
		f.readings = append(f.readings, reading{percent, r.lo, r.lo, r.step})
	}
	f.ambiguous = ts.isLabel(f)
	return f
}

// parseFraction parses "half", "a third" or "three-quarters" as a percentage.
func (ts tokens) parseFraction(i int) (percentage float64, end int) {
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
	if part := denominators[strings.TrimSuffix(ts.word(j), "s")]; n > 0 && n < part {
		return 100 * n / part, j + 1
	}
	return 0, i
}

// parseSuffix parses the scale and the unit that follow a number.
func (ts tokens) parseSuffix(i int, currency string) (scale float64, meanings []unit, end int) {
	next := func() int {
		if ts.word(i) == "-" && ts.adjacent(i) {
			return i + 1
		}
		return i
	}
	scale = 1
	if s := scales[ts.word(next())]; s > 0 {
		scale = s
		i = next() + 1
	} else if s := moneyScales[ts.word(i)]; s > 0 && currency != "" {
		scale = s
		i++
	}
	if currency != "" {
		return scale, units[currency], i
	}
	j := next()
	for n := 2; n > 0 && ts.sameSentence(i-1, j); n-- {
		// In "5 $ 7" the sign belongs to the next number.
		if u := units[ts.phrase(j, j+n)]; u != nil && (!currencies[ts.word(j)] || !isNumeric(ts.word(j+1))) {
			return scale, u, j + n
		}
	}
	return scale, []unit{{count, 1, 0}}, i
}

// isLabel reports whether a number is a label, or part of a name, an idiom or an expression.
func (ts tokens) isLabel(f *figure) bool {
	before := ts.at(f.from - 1)
	after := ts.word(f.to)
	w := ts.word(f.from)
	touchesBefore := ts.adjacent(f.from)
	touchesAfter := ts.adjacent(f.to)
	switch {
	case touchesAfter && startsWithLetter(after), // 3D
		touchesBefore && ts.adjacent(f.from-1) && (dashes[before.lower] || before.lower == "/") && startsWithLetter(ts.word(f.from-2)), // B-52
		touchesBefore && before.lower == ":" && isNumeric(ts.word(f.from-2)),
		touchesAfter && after == ":" && ts.adjacent(f.to+1), // 12:30
		ts.word(f.to-1) == "s" && agePrefixes[before.lower], // in their 50s
		operators[before.lower], operators[after]:
		return true
	case f.kind() != count && f.kind() != ordinal || f.scaled:
		return false
	case w == "one" || w == "first" || w == "second" || w == "another":
		return true
	case !ts.sameSentence(f.from-1, f.from):
		// The number labels an item of a list.
		return touchesAfter && (after == "." || after == ")") && f.readings[0].step == 1
	}
	_, qualifies := leadingPhrases[before.lower]
	// A decimal of 30 or more is too high to be a version.
	score := f.readings[0].step < 1 && f.written >= 30
	return labels[before.lower] || isCapitalized(before.text) && !stopWords[before.lower] && !qualifies && !score
}

var operators = map[string]bool{" * ": true, "<<": true, "^": true, "±": true, "²": true, "³": true}
