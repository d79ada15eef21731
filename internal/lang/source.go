package lang

import (
	"regexp"
	"strings"

	"bob/internal/lang/spec"
	"bob/internal/lang/syntax"
)

// Tokens returns what a source file says, without its comments, docstrings and layout.
// For a language that has no syntax, it returns the words between white space.
func Tokens(name, content string) []string {
	s := Of(name).Syntax
	if s == nil {
		return strings.Fields(content)
	}
	return s.Scan(content).Tokens()
}

// Mentions reports whether a text contains a name as a whole word.
func Mentions(content, name string) bool {
	if name == "" || !strings.Contains(content, name) {
		return false
	}
	return regexp.MustCompile(`(^|\W)` + regexp.QuoteMeta(name) + `(\W|$)`).MatchString(content)
}

// Function is a function, method or named test.
type Function struct {
	// Name has no receiver or class.
	Name string
	// Start and End are lines, from 1, inclusive. Start includes decorators and attributes.
	Start, End int
}

// Functions returns the functions, methods and named tests that a file defines,
// in order, nested ones too. It returns nil for a language that has no syntax.
func Functions(name, content string) (functions []Function) {
	s := Of(name).Syntax
	if s == nil {
		return nil
	}
	code := s.Scan(content)
	for _, d := range s.Definitions(code) {
		functions = append(functions, Function{d.Name, code.LineAt(d.From), code.LineAt(max(d.From, d.To-1))})
	}
	return functions
}

// HasOutline reports whether [Outline] can read a file of this name.
func HasOutline(name string) bool {
	s := Of(name).Syntax
	return s != nil && s.Outline != nil
}

// Outline returns the top-level declarations and the methods of a file, or nil if its language has no outlines.
func Outline(name, content string) []syntax.Declaration {
	if !HasOutline(name) {
		return nil
	}
	s := Of(name).Syntax
	return s.Outline(s.Scan(content))
}

func inlineTestsOf(name string) *spec.InlineTests {
	if s := Of(name).Syntax; s != nil {
		return s.InlineTests
	}
	return nil
}

// SplitTests separates a source file's code from its inline tests, so that code+tests
// is again a valid file, also when the two come from different versions of it.
// In a language without inline tests, tests is "".
func SplitTests(name, content string) (code, tests string) {
	if inline := inlineTestsOf(name); inline != nil {
		return inline.SplitTests(Of(name).Syntax.Scan(content))
	}
	return content, ""
}

// Doctests returns the examples in a file's doc comments that are run as tests, without their layout.
func Doctests(name, content string) string {
	if inline := inlineTestsOf(name); inline != nil && inline.Doctests != nil {
		return inline.Doctests(content)
	}
	return ""
}

// WithDoctests returns a file with the doctests that another version of it has,
// each in place of the comment on the item of the same name.
func WithDoctests(name, content, other string) string {
	if inline := inlineTestsOf(name); inline != nil && inline.WithDoctests != nil {
		return inline.WithDoctests(content, other)
	}
	return content
}
