package gate

import (
	"slices"
	"strings"

	"bob/internal/lang"
	"bob/internal/lang/testreport"
)

// body is a function in a changed file of tests.
type body struct {
	name, text string
	tokens     []string // without its name, its comments or its layout
}

type bodies []body

// bodiesOf returns the functions of some changes to tests, before and after.
func bodiesOf(parts []part) (old, new bodies) {
	read := func(path, content string) (all bodies) {
		lines := strings.SplitAfter(content, "\n")
		for _, f := range lang.Functions(path, content) {
			text := strings.Replace(strings.Join(lines[f.Start-1:f.End], ""), f.Name, "_", 1)
			all = append(all, body{f.Name, text, strings.Fields(strings.Join(lang.Tokens(path, text), " "))})
		}
		return all
	}
	for _, p := range parts {
		was := p.old
		is := p.new
		if p.role == subject {
			was, is = p.inline()
		}
		if p.changesTests() {
			old, new = append(old, read(p.Path, was)...), append(new, read(p.Path, is)...)
		}
	}
	return old, new
}

// of returns the functions that may be one of some tests.
func (all bodies) of(tests ...testreport.Test) bodies {
	named := map[string]bool{}
	for _, test := range tests {
		named[test.Func()] = true
		for rest, more := test.Name, true; more; _, rest, more = strings.Cut(rest, " ") { // a group's title may come first
			named[rest] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(all), func(b body) bool { return !named[b.name] })
}

// notIn returns the functions that are not, word for word, among the others.
func (all bodies) notIn(others bodies) bodies {
	return slices.DeleteFunc(slices.Clone(all), func(b body) bool {
		return slices.ContainsFunc(others, func(other body) bool { return slices.Equal(b.tokens, other.tokens) })
	})
}

// extends reports whether a function is another, or that with more added.
func (b body) extends(old body) bool {
	rest := old.tokens
	for _, token := range b.tokens {
		if len(rest) > 0 && rest[0] == token {
			rest = rest[1:]
		}
	}
	return len(rest) == 0
}

// renamed returns those of the lost tests that live on, whole, in a new test
// that passes. Their old versions are still run, by oldTestsHold.
func renamed(parts []part, lost, added []testreport.Test) map[string]bool {
	old, new := bodiesOf(parts)
	alive := new.of(added...)
	kept := map[string]bool{}
	for _, test := range lost {
		was := old.of(test)
		kept[test.ID()] = test.Outcome != testreport.Skipped && len(was) > 0 && !slices.ContainsFunc(was, func(old body) bool {
			return !slices.ContainsFunc(alive, func(b body) bool { return b.extends(old) })
		})
	}
	return kept
}

// written returns the passing tests that the sprint has added, edited or made to pass.
func (t *trial) written() []testreport.Test {
	old, new := bodiesOf(t.parts)
	edited := new.notIn(old)
	was := outcomes(t.before.Tests)
	return those(t.affected(t.parts), func(test testreport.Test) bool {
		return was[test.ID()] != testreport.Passed || len(edited.of(test)) > 0
	})
}
