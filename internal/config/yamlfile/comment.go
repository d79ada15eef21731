package yamlfile

import (
	"regexp"
	"strings"
	"unicode"

	"github.com/goccy/go-yaml/token"
)

// YAML ends unquoted text at " #". That is right for a comment, but it also turns `goal: Fix issue #42` into "Fix issue".
// The rules in this file tell the two apart, for the fields that hold free text.

// comment is the comment that follows an unquoted value.
type comment struct {
	line int
	// indent is the column of the # if the comment has a line of its own, and otherwise 0.
	indent int
	// gap counts the blanks between the value and the #.
	gap int
	// text follows the #.
	text string
}

// commentAfter returns the comment that directly follows a token, or nil. The lines are those of the source.
func commentAfter(tk *token.Token, lines []string) *comment {
	next := tk.Next
	quoted := tk.Type == token.SingleQuoteType || tk.Type == token.DoubleQuoteType
	if quoted || next == nil || next.Type != token.CommentType || next.Position.Line > len(lines) {
		return nil
	}
	c := &comment{line: next.Position.Line, text: strings.TrimRight(next.Value, " \t")}
	before, found := strings.CutSuffix(strings.TrimRight(lines[c.line-1], " \t"), "#"+c.text)
	value := strings.TrimRight(before, " \t")
	switch {
	case !found:
		return nil
	case value == "":
		c.indent = len(before) + 1
	case strings.HasSuffix(before, "\t"):
		c.gap = 2
	default:
		c.gap = len(before) - len(value)
	}
	return c
}

var (
	startsWithDigit = regexp.MustCompile(`^\d`)
	// unfinished matches prose whose last word cannot end a sentence, or announces a number.
	unfinished = regexp.MustCompile(`(?i)(?:\s(?:an?|the|of|with|by|to|for|as|and|or|each|every|any|its|their|leading|issue|ticket|pr)|[,(])$`)
)

// cuts reports whether the comment seems to be the rest of a value that is a command or prose.
func (c *comment) cuts(value string, keyColumn int) bool {
	switch {
	case c == nil:
		return false
	case c.indent > 0:
		// Text that is wrapped over several lines may have "#42" at the start of one.
		return c.indent > keyColumn && startsWithDigit.MatchString(c.text)
	case startsWithDigit.MatchString(c.text):
		return true
	case c.gap == 1 && c.text != "" && !strings.HasPrefix(c.text, " ") && !strings.HasPrefix(c.text, "\t"):
		return true
	}
	quote := unclosedQuote(value)
	return quote != 0 && strings.ContainsRune(c.text, quote)
}

// unclosedQuote returns the quotation mark that is still open at the end of a text, or 0.
// A single quote that follows a letter opens nothing, because it is an apostrophe.
func unclosedQuote(text string) (open rune) {
	var previous rune
	for _, r := range text {
		switch {
		case previous == '\\':
		case r == open:
			open = 0
		case open == 0 && (r == '"' || r == '`' || r == '\'' && !unicode.IsLetter(previous)):
			open = r
		}
		previous = r
	}
	return open
}

// cutsProse reports whether a comment that looks like any other leaves a sentence unfinished, as in "Count the # of users".
func (c *comment) cutsProse(value string) bool {
	return c != nil && c.gap == 1 && (unfinished.MatchString(value) || c.text == "" || strings.HasPrefix(c.text, " of "))
}

// Command returns the value, after recording a problem if an unquoted " #" seems to have cut its text short.
func (v *Value) Command() *Value {
	if v.node.comment.cuts(v.node.text, v.column) {
		v.failCut()
	}
	return v
}

// Prose is like [Value.Command], for a value that is written in sentences.
func (v *Value) Prose() *Value {
	if v.node.comment.cutsProse(v.node.text) {
		v.failCut()
	}
	return v.Command()
}

func (v *Value) failCut() {
	if !v.failed {
		v.failed = true
		v.report.add(pendingProblem{v, v.node.comment.line, `is cut short at " #", which starts a comment in YAML; ` +
			`put the whole text in quotes, or if this is a comment, write two spaces before the # and one after it`})
	}
}
