package claims

import (
	"math/rand/v2"
	"slices"
	"strings"
)

var (
	// No member of a family is part of another, or another name for it.
	families = [][]string{
		strings.Fields("Linux Windows macOS FreeBSD"),
		strings.Fields("Python Ruby Rust Kotlin Haskell Perl"),
		strings.Fields("PostgreSQL MySQL SQLite MongoDB Redis"),
		strings.Fields("JSON XML TOML CSV"),
		strings.Fields("Firefox Chrome Safari"),
		strings.Fields("France Germany Spain Italy Poland Sweden Norway Portugal"),
		strings.Fields("China India Japan Vietnam Indonesia"),
		strings.Fields("Brazil Canada Argentina Chile Peru"),
		strings.Fields("London Paris Berlin Madrid Rome Vienna Tokyo"),
		strings.Fields("Europe Asia Africa"),
	}
	namedThings = setOf("university college institute hospital library museum bank council foundation agency school " +
		"bridge river valley island street road park station ltd inc corporation group")
	inventedNames = strings.Fields("Halden Marwick Corvane Tessaly Brindlow Ostrey")
)

func changeEntity(fact sentence, p passage, random *rand.Rand) string {
	if p.trusted {
		if fact.negative() || fact.mentions("some") {
			return "" // what one subject lacks, the other is apt to lack too
		}
		return swapName(fact.text, p.names)
	}
	if p.unsure(fact) {
		return ""
	}
	for _, i := range random.Perm(len(fact.words)) {
		// What a user's passage says of a name in it is unknown, so the new name is not in it.
		if other := pick(p.absent(peers(fact, i, p)), random); other != "" {
			return fact.replace(i, i+1, other)
		}
	}
	return ""
}

// swapName says of one of a passage's two subjects what is true of the other.
func swapName(fact string, names []string) string {
	for i, name := range names {
		if other := names[1-i]; strings.Contains(fact, name) && !strings.Contains(fact, other) {
			return strings.ReplaceAll(fact, name, other)
		}
	}
	return ""
}

// peers returns names of the same sort as word i.
func peers(s sentence, i int, p passage) []string {
	name := s.span(i, i+1)
	if shape := codeShape(name); shape != "" {
		// The source may name the same thing with other arguments, or in plain words.
		return slices.DeleteFunc(slices.Clone(p.code[shape]), func(c string) bool {
			return len(p.absent([]string{strings.Trim(c, "`")})) == 0
		})
	}
	if i > 1 && s.capital(i-1) {
		return nil // the middle of a longer name
	}
	if i > 0 && s.capital(i) && s.capital(i+1) && namedThings[s.at(i+1)] {
		return inventedNames
	}
	for _, family := range families {
		if slices.Contains(family, name) && !s.capital(i+1) && !s.numeric(i+1) {
			return family
		}
	}
	return nil
}

// codeShape is the same for code spans that could be taken for each other:
// flags, a program's commands, or one section's settings. For the rest it is "".
func codeShape(w string) string {
	if len(w) < 3 || quoted(w) != len(w) || w[0] != '`' {
		return ""
	}
	switch parts := strings.Fields(w); {
	case len(parts) == 1 && strings.HasPrefix(w, "`--"):
		return "--"
	case len(parts) == 2:
		return parts[0] + " "
	case len(parts) == 1 && strings.Count(w, ".") == 1:
		return w[:strings.Index(w, ".")+1]
	}
	return ""
}
