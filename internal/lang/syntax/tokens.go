package syntax

import (
	"regexp"
	"strings"
)

var wordOrSymbol = regexp.MustCompile(`^(?:\w+|(?s:.))`)

// Tokens returns the code's words, symbols and literals, without its comments, docstrings and layout.
// Where indentation makes the blocks, the first token of each line starts with a newline and the line's indentation.
//
// The gates take two versions with equal tokens for the same program, so whatever is in doubt is kept.
func (c *Code) Tokens() []string {
	var tokens []string
	comments, literals := c.Comments, c.literals
	lineStart := 0 // -1 once the line has a token
	for i := 0; i < len(c.Text); {
		token := Span{i, i + 1}
		keep := false
		switch {
		case len(comments) > 0 && comments[0].From == i:
			token, comments = comments[0], comments[1:]
			keep = c.isSignificant(c.TextOf(token))
		case len(literals) > 0 && c.startsLiteral(i, literals[0]):
			token.To, literals = literals[0].To, literals[1:]
			keep = lineStart < 0 || !c.isDocstring(token)
		case c.Text[i] == '\n':
			lineStart = i + 1
		case strings.IndexByte(Blanks, c.Text[i]) < 0:
			token.To = i + len(wordOrSymbol.FindString(c.Text[i:]))
			keep = true
		}
		if keep {
			indent := ""
			if c.lexicon.Layout == Indented && lineStart >= 0 {
				indent = "\n" + c.Text[lineStart:i]
			}
			tokens = append(tokens, indent+c.TextOf(token))
			lineStart = -1
		}
		i = token.To
	}
	return tokens
}

// startsLiteral reports whether a literal starts at i, or has there the r that makes it raw.
func (c *Code) startsLiteral(i int, literal Span) bool {
	return literal.From == i || literal.From == i+1 && c.Text[i] == 'r'
}

// isSignificant reports whether a comment is a directive, or is never closed and so may be no comment at all.
func (c *Code) isSignificant(comment string) bool {
	if strings.HasPrefix(comment, "/*") && !strings.HasSuffix(comment, "*/") {
		return true
	}
	return c.lexicon.IsDirective != nil && c.lexicon.IsDirective(c, comment)
}

// isDocstring reports whether a literal at the start of a line is triple-quoted and a statement of its own.
func (c *Code) isDocstring(literal Span) bool {
	quoted := strings.TrimPrefix(c.TextOf(literal), "r")
	if c.lexicon.Layout != Indented || !strings.HasPrefix(quoted, `"""`) && !strings.HasPrefix(quoted, "'''") {
		return false
	}
	rest := c.Trim(Span{literal.To, c.WholeLine(literal.To).To})
	return rest.From == rest.To && c.At(c.Previous(literal.From)) != '\\' && c.Around(literal.From) < 0
}
