// Package operator proposes small edits to the changed lines of one source file: the mutation operators.
//
// It has the operators that suit most languages, such as swapping == for !=. A
// language's [Rules] adapt them and add its own. Package mutate chooses among the
// proposals. Start reading at [Rules] and [Propose].
package operator

import (
	"regexp"
	"sync"

	"bob/internal/lang/syntax"
)

// Rules adapts the operators to a language. Every field is optional.
//
// A form is the text that replaces a span, in which § stands for what was there.
type Rules struct {
	// Skip matches the paths of files that are never mutated.
	Skip *regexp.Regexp
	// Zones are never mutated, in addition to logging and error messages, which are recognised in all languages.
	Zones []Zone
	// WholeFile spares and proposes whatever cannot be found line by line.
	WholeFile func(*File)

	// TightOperators is set if an operator with no spaces around it is a binary one.
	// Otherwise a tight < may belong to a generic type, and a tight - to markup.
	TightOperators bool
	// Swap vets the swap of the binary operator at a span. It returns the replacement, or "" for none.
	Swap func(f *File, operator syntax.Span, with string) string

	// Condition returns what an "if" tests, given the offset after the keyword. The span is empty if it must not be negated.
	Condition func(f *File, from int, line syntax.Span) syntax.Span
	// Negation is the form that negates a condition. The default is "!(§)".
	Negation string

	// WrongResult proposes other values for one that a function returns.
	WrongResult func(f *File, value syntax.Span)
	// ValueStops are the bytes, besides a semicolon, that end a returned value.
	ValueStops string
	// Drop returns the form that disables a call or a store, or "" if it must stay.
	Drop func(f *File, statement syntax.Span) string
	// StartsStatement reports whether a statement starts at an offset. The default is [File.FollowsDelimiter].
	StartsStatement func(f *File, at int) bool

	// ExtraCost returns what an edit's position in its line adds to its cost.
	ExtraCost func(f *File, edit, line syntax.Span) Cost

	// The zones are compiled at first use, because the sandbox may start bob anew for every command.
	compileZones sync.Once
	zones        []compiledZone
}
