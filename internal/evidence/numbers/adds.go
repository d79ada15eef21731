package numbers

import "slices"

// HasNewNumber reports whether a text has a figure, in digits or in words, that the known text has
// not. It passes over dates, and words such as "one" and "second" where they may count nothing.
func HasNewNumber(text, known string) bool {
	values := map[float64]bool{}
	for _, f := range read(known) {
		if f.face != 0 { // a fraction has none
			values[f.face] = true
		}
		for _, r := range f.readings {
			values[r.lo], values[r.hi] = true, true
		}
	}
	return slices.ContainsFunc(read(text), func(f *figure) bool {
		r := f.readings[0]
		given := values[r.lo] && values[r.hi] || r.lo == r.hi && f.face != 0 && values[f.face]
		return !given && r.kind != date && (!f.name || f.face > 2)
	})
}
