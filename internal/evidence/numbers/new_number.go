package numbers

import "slices"

// HasNewNumber reports whether text has a number, in digits or in words, that known does not have. It ignores
// dates, and words such as "one" and "second" that may not be quantities.
func HasNewNumber(text, known string) bool {
	values := map[float64]bool{}
	for _, f := range parseFigures(known) {
		// A fraction such as "a third" has no written value.
		if f.written != 0 {
			values[f.written] = true
		}
		for _, r := range f.readings {
			values[r.lo] = true
			values[r.hi] = true
		}
	}
	return slices.ContainsFunc(parseFigures(text), func(f *figure) bool {
		r := f.readings[0]
		given := values[r.lo] && values[r.hi] || r.lo == r.hi && f.written != 0 && values[f.written]
		return !given && r.kind != date && (!f.ambiguous || f.written > 2)
	})
}
