package claims

import (
	"math/rand/v2"
	"slices"
	"strings"
)

var (
	// nameGroups lists names that can replace each other. No member of a group is part of another, or a synonym for it.
	nameGroups = [][]string{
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
		if fact.isNegative() || fact.mentions("some") {
			// What one subject lacks, the other may well lack too.
			return ""
		}
		return swapName(fact.text, p.names)
	}
	if p.changeMayStayTrue(fact) {
		return ""
	}
	for _, i := range random.Perm(len(fact.words)) {
		// A user's passage might say the same of another name in it, so the new name must not occur there.
		if other := pick(p.notInSource(peers(fact, i, p)), random); other != "" {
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
			return len(p.notInSource([]string{strings.Trim(c, "`")})) == 0
		})
	}
	if i > 1 && s.isCapitalised(i-1) {
		// The word is in the middle of a longer name.
		return nil
	}
	if i > 0 && s.isCapitalised(i) && s.isCapitalised(i+1) && namedThings[s.at(i+1)] {
		return inventedNames
	}
	for _, group := range nameGroups {
		if slices.Contains(group, name) && !s.isCapitalised(i+1) && !s.isNumber(i+1) {
			return group
		}
	}
	return nil
}

// codeShape returns a key that is equal for code spans that could be confused: flags, one program's commands, or one
// section's settings. For other words it returns "".
func codeShape(w string) string {
	if len(w) < 3 || quotedLength(w) != len(w) || w[0] != '`' {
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
