// Package syntax is the one lexer of source files, for all languages.
//
// A language describes its comments and literals in a [Lexicon]. [Scan] applies
// that to a file, however broken, and returns a [Code]: the text, and a mask of
// it in which comments and the insides of literals are blank. Functions, tokens,
// mutants and outlines are all found on that mask. Start reading at [Lexicon].
package syntax

import (
	"regexp"
	"strings"
)

// Lexicon describes the comments, literals and statements of a language.
//
// Its functions receive the masked text before a position, and the plain text from there on.
type Lexicon struct {
	// LineComment starts a comment that runs to the end of its line.
	LineComment string
	// BlockComments is set if the language has /* such comments */, and NestedComments if they nest.
	BlockComments, NestedComments bool
	// Shebang is set if a first line that starts with #! is a comment, although LineComment is not #.
	Shebang bool
	// NotComment, if set, reports whether what looks like the start of a comment is something else.
	NotComment func(before []byte, rest string) bool
	// IsDirective, if set, reports whether a comment affects the program, as //go:build does.
	IsDirective func(c *Code, comment string) bool
	// Quotes lists the kinds of literal. The first that applies is used.
	Quotes []Quote
	// Layout says how statements end.
	Layout Layout
}

// Layout is the way in which a language ends its statements.
type Layout int

const (
	// Lines means that a statement ends with its line, unless an operator continues it.
	Lines Layout = iota
	// Semicolons means that line breaks do not matter.
	Semicolons
	// Indented means that a statement ends with its line, unless a backslash continues it.
	// Indentation makes the blocks, and a triple-quoted string that stands alone is documentation.
	Indented
)

// Quote is one kind of literal.
type Quote struct {
	// Open starts the literal, and also ends it unless Close or Form is set.
	Open string
	// When, if set, reports whether Open starts this kind of literal at a position.
	When func(before []byte, rest string) bool
	// Close, if set, returns the text that ends the literal.
	Close func(before []byte) string
	// Form, if set, matches the whole literal. Where it does not match, there is no literal.
	Form *regexp.Regexp
	// Raw is set if a backslash escapes nothing, and MultiLine if the literal may span lines.
	Raw, MultiLine bool
	// Opaque is set if the literal is not text that a letter can be put in front of.
	// It is then left out of [Code.Strings].
	Opaque bool
	// Field, if set, matches a {field} of a format string, which may contain the closing quote.
	Field *regexp.Regexp
	// Interpolation, if set, starts embedded code that runs to its closing brace.
	Interpolation string
}

// Tail returns the end of the text before a position, so that a pattern need not search all of it.
func Tail(before []byte) []byte { return before[max(0, len(before)-80):] }

// maxNesting bounds the recursion into literals that are interpolated in literals.
const maxNesting = 16

// lexer makes the mask of one file. It records only the comments and literals that are not inside a literal.
type lexer struct {
	*Lexicon
	text    string
	mask    []byte
	starts  [256]bool // whether a byte can start a comment or a literal
	nesting int

	comments, literals, strings []Span
}

func lex(lexicon *Lexicon, text string) *lexer {
	l := &lexer{Lexicon: lexicon, text: text, mask: []byte(text)}
	l.starts['/'] = l.BlockComments
	l.starts['#'] = l.Shebang
	if l.LineComment != "" {
		l.starts[l.LineComment[0]] = true
	}
	for _, q := range l.Quotes {
		l.starts[q.Open[0]] = true
	}
	l.scanCode(0)
	return l
}

func (l *lexer) has(i int, s string) bool { return s != "" && strings.HasPrefix(l.text[i:], s) }

// blank masks a range. Line ends stay, so that the mask has the lines of the text.
func (l *lexer) blank(from, to int) {
	for i := from; i < to; i++ {
		if l.mask[i] != '\n' && l.mask[i] != '\r' {
			l.mask[i] = ' '
		}
	}
}

func (l *lexer) record(list *[]Span, from, to int) {
	if l.nesting == 0 {
		*list = append(*list, Span{from, to})
	}
}

// scanCode masks from i to the end of the text, or of the interpolation that i is in, and returns that end.
func (l *lexer) scanCode(i int) int {
	depth := 0
	for i < len(l.text) {
		switch b := l.text[i]; {
		case l.starts[b]:
			i = l.scanCommentOrLiteral(i)
			continue
		case b == '{':
			depth++
		case b == '}':
			depth--
			if depth < 0 && l.nesting > 0 {
				return i + 1
			}
		}
		i++
	}
	return i
}

// scanCommentOrLiteral masks what starts at i, and returns its end. It returns i+1 if that is plain code.
func (l *lexer) scanCommentOrLiteral(i int) int {
	if end := l.commentEnd(i); end > i {
		l.blank(i, end)
		l.record(&l.comments, i, end)
		return end
	}
	for _, q := range l.Quotes {
		if !l.has(i, q.Open) || q.When != nil && !q.When(l.mask[:i], l.text[i:]) {
			continue
		}
		if q.Form == nil {
			return l.scanQuoted(i, q)
		}
		if end := i + len(q.Form.FindString(l.text[i:])); end > i {
			l.blank(i+1, end-1)
			l.record(&l.literals, i, end)
			return end
		}
	}
	return i + 1
}

// commentEnd returns the end of the comment that starts at i, or i if none does.
func (l *lexer) commentEnd(i int) int {
	isLine := l.has(i, l.LineComment) || l.Shebang && i == 0 && l.has(i, "#!")
	isBlock := l.BlockComments && l.has(i, "/*")
	if !isLine && !isBlock || l.NotComment != nil && l.NotComment(l.mask[:i], l.text[i:]) {
		return i
	}
	if isLine {
		line, _, _ := strings.Cut(l.text[i:], "\n")
		return i + len(line)
	}
	depth := 1
	for i += len("/*"); i < len(l.text) && depth > 0; {
		switch {
		case l.has(i, "*/"):
			depth--
			i += 2
		case l.NestedComments && l.has(i, "/*"):
			depth++
			i += 2
		default:
			i++
		}
	}
	return i
}

// scanQuoted masks the literal that opens at start, and returns its end.
// A one-line literal that is never closed is taken for a stray quote, and the text after it for code.
func (l *lexer) scanQuoted(start int, q Quote) int {
	from := start + len(q.Open)
	closer := q.Open
	if q.Close != nil {
		closer = q.Close(l.mask[:start])
	}
	for i := from; i < len(l.text); i++ {
		switch {
		case l.has(i, closer):
			l.blank(from, i)
			l.record(&l.literals, start, i+len(closer))
			if !q.Opaque {
				l.record(&l.strings, from, i)
			}
			return i + len(closer)
		case !q.Raw && l.has(i, "\\\r\n"):
			i += 2
		case !q.Raw && l.text[i] == '\\':
			i++
		case l.text[i] == '\n' && !q.MultiLine:
			return from
		case q.Field != nil && l.text[i] == '{':
			i += max(0, len(q.Field.FindString(l.text[i:]))-1)
		case l.has(i, q.Interpolation) && l.nesting < maxNesting:
			l.nesting++
			i = l.scanCode(i+len(q.Interpolation)) - 1
			l.nesting--
		}
	}
	if !q.MultiLine {
		return from
	}
	l.blank(from, len(l.text))
	l.record(&l.literals, start, len(l.text))
	return len(l.text)
}
