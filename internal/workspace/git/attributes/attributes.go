// Package attributes reads git's attribute files, and evaluates them as git does.
//
// Git takes attributes from the files of the checkout, which a worker can write. So bob joins the user's own files
// into one list of [Rules], and gives git the [Rules.Text] of those that it trusts, in a file that overrides all others.
package attributes

import (
	"cmp"
	"maps"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// FileName is the name of the attribute file of a folder.
const FileName = ".gitattributes"

// Set and Unset are the values of an attribute that is given as "name" and as "-name". An unspecified one has the value "".
const (
	Set   = "\x00set"
	Unset = "\x00unset"
)

// Rules are the lines of attribute files, with patterns that start at the top of the repository. Later lines win.
type Rules struct {
	lines  []line
	macros map[string][]state
}

type line struct {
	pattern pattern
	states  []state
}

type state struct{ name, value string }

// Parse joins the attribute files of a tree, which are given by their paths.
func Parse(files map[string]string) Rules {
	r := Rules{macros: map[string][]state{"binary": {{"diff", Unset}, {"merge", Unset}, {"text", Unset}}}}
	byDepth := func(a, b string) int {
		return cmp.Or(cmp.Compare(strings.Count(a, "/"), strings.Count(b, "/")), cmp.Compare(a, b))
	}
	for _, name := range slices.SortedFunc(maps.Keys(files), byDepth) {
		r.add(path.Dir(name), files[name])
	}
	return r
}

// Between returns the rules together with two files from outside the tree: one that they override, and one that overrides them.
func (r Rules) Between(below, above string) Rules {
	all := Parse(map[string]string{FileName: below})
	all.lines = append(all.lines, r.lines...)
	maps.Copy(all.macros, r.macros)
	all.add(".", above)
	return all
}

const (
	blanks = " \t\r\n"
	// Git ignores a line of maxLineBytes or more.
	maxLineBytes = 2048
)

var (
	quoted    = regexp.MustCompile(`^"(\\.|[^"\\])*"`)
	validName = regexp.MustCompile(`^[\w.][-\w.]*$`)
)

// add appends the lines of a folder's file, except for those that git ignores.
func (r *Rules) add(dir, content string) {
	for text := range strings.SplitSeq(strings.TrimPrefix(content, "\ufeff"), "\n") {
		trimmed := strings.Trim(text, blanks)
		if trimmed == "" || trimmed[0] == '#' || len(text) >= maxLineBytes {
			continue
		}
		glob, rest := cutPattern(trimmed)
		states, valid := parseStates(rest)
		macro, isMacro := strings.CutPrefix(glob, "[attr]")
		switch {
		case !valid || glob == "":
		case isMacro && macro != "":
			if dir == "." && validName.MatchString(macro) {
				r.macros[macro] = states
			}
		case glob[0] != '!' && !strings.HasSuffix(glob, "/"):
			r.lines = append(r.lines, line{newPattern(dir, glob), states})
		}
	}
}

func cutPattern(text string) (glob, rest string) {
	literal := quoted.FindString(text)
	if glob, err := strconv.Unquote(literal); err == nil {
		return glob, text[len(literal):]
	}
	end := strings.IndexAny(text+" ", blanks)
	return text[:end], text[end:]
}

func parseStates(text string) (states []state, valid bool) {
	for _, word := range strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(blanks, r) }) {
		name, value, hasValue := strings.Cut(word, "=")
		s := state{name, value}
		switch {
		case word[0] == '-':
			s = state{name[1:], Unset}
		case word[0] == '!':
			s = state{name[1:], ""}
		case !hasValue:
			s.value = Set
		}
		if !validName.MatchString(s.name) {
			return nil, false
		}
		states = append(states, s)
	}
	return states, true
}

// Of returns the attributes of a file.
func (r Rules) Of(file string) map[string]string {
	values := map[string]string{}
	for _, l := range slices.Backward(r.lines) {
		if l.pattern.matches(file) {
			r.fill(values, l.states)
		}
	}
	return values
}

// fill gives a value to each attribute that has none yet, and expands the macros that it sets.
func (r Rules) fill(values map[string]string, states []state) {
	for _, s := range slices.Backward(states) {
		if _, decided := values[s.name]; decided {
			continue
		}
		values[s.name] = s.value
		if s.value == Set {
			r.fill(values, r.macros[s.name])
		}
	}
}

// Only returns the rules without whatever has no bearing on the named attributes.
func (r Rules) Only(names ...string) Rules {
	names = slices.Clone(names)
	relevant := func(s state) bool { return slices.Contains(names, s.name) }
	// A macro is relevant if it sets a relevant attribute, which may be another macro.
	for known := 0; known < len(names); {
		known = len(names)
		for macro, states := range r.macros {
			if !slices.Contains(names, macro) && slices.ContainsFunc(states, relevant) {
				names = append(names, macro)
			}
		}
	}
	keep := func(states []state) []state {
		return slices.DeleteFunc(slices.Clone(states), func(s state) bool { return !relevant(s) })
	}
	only := Rules{macros: map[string][]state{}}
	for macro, states := range r.macros {
		if kept := keep(states); len(kept) > 0 {
			only.macros[macro] = kept
		}
	}
	for _, l := range r.lines {
		if kept := keep(l.states); len(kept) > 0 {
			only.lines = append(only.lines, line{l.pattern, kept})
		}
	}
	return only
}

// Values lists the values, other than Set and Unset, that the rules may give to an attribute.
func (r Rules) Values(name string) (values []string) {
	for _, l := range r.lines {
		given := map[string]string{}
		r.fill(given, l.states)
		if v := given[name]; v != "" && v != Set && v != Unset {
			values = append(values, v)
		}
	}
	return values
}

// IgnoringCase returns the rules as git applies them under core.ignoreCase.
func (r Rules) IgnoringCase() Rules {
	r.lines = slices.Clone(r.lines)
	for i, l := range r.lines {
		r.lines[i].pattern = compile(l.pattern.glob, true)
	}
	return r
}

// Empty reports whether the rules apply to no file.
func (r Rules) Empty() bool { return len(r.lines) == 0 }

// Text returns the rules as one attribute file for the top of the repository.
func (r Rules) Text() string {
	var b strings.Builder
	for _, macro := range slices.Sorted(maps.Keys(r.macros)) {
		b.WriteString("[attr]" + macro + formatStates(r.macros[macro]))
	}
	for _, l := range r.lines {
		b.WriteString(Quote(l.pattern.glob) + formatStates(l.states))
	}
	return b.String()
}

func formatStates(states []state) string {
	var b strings.Builder
	for _, s := range states {
		switch s.value {
		case Set:
			b.WriteString(" " + s.name)
		case Unset:
			b.WriteString(" -" + s.name)
		case "":
			b.WriteString(" !" + s.name)
		default:
			b.WriteString(" " + s.name + "=" + s.value)
		}
	}
	return b.String() + "\n"
}
