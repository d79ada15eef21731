package gate

import (
	"slices"
	"strings"

	"bob/internal/lang"
	"bob/internal/lang/testreport"
)

// testFunc is a function in a changed test file, or among the changed inline tests of a file of code.
type testFunc struct {
	name string
	// text is the function's source, with "_" in place of its name.
	text string
	// tokens is text without comments and layout.
	tokens []string
}

type testFuncs []testFunc

// changedTestFuncs returns the functions of the files whose tests changed, at the base and now.
func changedTestFuncs(files []changedFile) (old, new testFuncs) {
	for _, f := range filter(files, changedFile.changesTests) {
		oldText, newText := f.old, f.new
		if f.role == roleProduct {
			oldText, newText = f.inlineTests()
		}
		old = append(old, parseTestFuncs(f.Path, oldText)...)
		new = append(new, parseTestFuncs(f.Path, newText)...)
	}
	return old, new
}

func parseTestFuncs(path, content string) testFuncs {
	var funcs testFuncs
	lines := strings.SplitAfter(content, "\n")
	for _, f := range lang.Functions(path, content) {
		text := strings.Replace(strings.Join(lines[f.Start-1:f.End], ""), f.Name, "_", 1)
		tokens := strings.Fields(strings.Join(lang.Tokens(path, text), " "))
		funcs = append(funcs, testFunc{name: f.Name, text: text, tokens: tokens})
	}
	return funcs
}

// matching returns the functions whose names fit one of some tests.
func (funcs testFuncs) matching(tests ...testreport.Test) testFuncs {
	names := map[string]bool{}
	for _, test := range tests {
		names[test.Func()] = true
		// A runner may put the titles of groups before a test's own, so every suffix of whole words is a candidate.
		words := strings.Split(test.Name, " ")
		for i := range words {
			names[strings.Join(words[i:], " ")] = true
		}
	}
	return filter(funcs, func(f testFunc) bool { return names[f.name] })
}

// notIn returns the functions whose tokens equal those of none of the others.
func (funcs testFuncs) notIn(others testFuncs) testFuncs {
	return filter(funcs, func(f testFunc) bool {
		return !slices.ContainsFunc(others, func(other testFunc) bool { return slices.Equal(f.tokens, other.tokens) })
	})
}

// extends reports whether the function has all the tokens of an old one, in order. It may have more.
func (f testFunc) extends(old testFunc) bool {
	missing := old.tokens
	for _, token := range f.tokens {
		if len(missing) > 0 && missing[0] == token {
			missing = missing[1:]
		}
	}
	return len(missing) == 0
}

// renamedTests returns the ids of the lost tests whose whole body is part of an added test that passes.
// checkOldTests still runs their old versions.
func renamedTests(files []changedFile, lost, added []testreport.Test) map[string]bool {
	oldFuncs, newFuncs := changedTestFuncs(files)
	successors := newFuncs.matching(added...)
	hasSuccessor := func(old testFunc) bool {
		return slices.ContainsFunc(successors, func(f testFunc) bool { return f.extends(old) })
	}
	renamed := map[string]bool{}
	for _, test := range lost {
		candidates := oldFuncs.matching(test)
		renamed[test.ID()] = test.Outcome != testreport.Skipped && len(candidates) > 0 && every(candidates, hasSuccessor)
	}
	return renamed
}
