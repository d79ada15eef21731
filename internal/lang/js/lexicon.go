package js

import (
	"bytes"
	"regexp"
	"strings"

	"bob/internal/lang/syntax"
)

var lexicon = syntax.Lexicon{
	LineComment:   "//",
	BlockComments: true,
	Shebang:       true,
	NotComment:    notComment,
	IsDirective:   func(_ *syntax.Code, comment string) bool { return strings.HasPrefix(comment, "#!") },
	Quotes: []syntax.Quote{
		{Open: `"`},
		{Open: "'", When: func(before []byte, rest string) bool { return !isApostrophe(before, rest) }},
		{Open: "`", MultiLine: true, Interpolation: "${"},
		{Open: "/", When: mayStartRegexp, Form: regexp.MustCompile(`^/(?:\\.|\[(?:\\.|[^\]\\\n])*\]|[^/\\\[\n])+/`)},
	},
}

var (
	// beforeOperand matches the end of code that an operand must follow. A slash there cannot be a division.
	beforeOperand = regexp.MustCompile(`(?:^|[(,=:\[!&|?{;*%^~]|[^+]\+|[^-]-|=>|\.\.\.|` +
		`(?:^|[^\w$.])(?:return|typeof|case|yield|await|throw|default|else|do|in|of|void|delete))$`)
	statementHead = regexp.MustCompile(`\b(?:if|while|for)\s*$`)

	wordEnd     = regexp.MustCompile(`\w$`)
	contraction = regexp.MustCompile(`^'(?:s|t|d|m|re|ve|ll)[\s<]`)
	urlScheme   = regexp.MustCompile(`\b(?:https?|ftp|wss?|file):$`)
	afterTag    = regexp.MustCompile(`<(?:/?[A-Za-z][^<>\n]*)?>[^<>;=\n]*$`)
)

// mayStartRegexp reports whether a slash is where an operand or a statement can start.
func mayStartRegexp(before []byte, rest string) bool {
	code := bytes.TrimRight(before, syntax.Blanks)
	switch {
	case bytes.HasSuffix(code, []byte(")")):
		return closesStatementHead(code)
	case bytes.HasSuffix(code, []byte("}")):
		// On the same line this is a division, and /> ends a JSX tag.
		return bytes.ContainsRune(before[len(code):], '\n') && !strings.HasPrefix(rest, "/>")
	}
	return beforeOperand.Match(code[max(0, len(code)-10):])
}

// closesStatementHead reports whether the parenthesis that code ends in is that of an if, while or for.
func closesStatementHead(code []byte) bool {
	const maxHeadBytes = 1000
	depth := 0
	for i := len(code) - 1; i >= max(0, len(code)-maxHeadBytes); i-- {
		switch code[i] {
		case ')':
			depth++
		case '(':
			depth--
		}
		if depth == 0 {
			return statementHead.Match(syntax.Tail(code[:i]))
		}
	}
	return false
}

// isApostrophe reports whether a quote is within a word of JSX text, as in "don't".
func isApostrophe(before []byte, rest string) bool {
	return contraction.MatchString(rest) && wordEnd.Match(syntax.Tail(before))
}

// notComment reports whether // or /* is in JSX text, or at the end of a regular expression that was not recognised.
func notComment(before []byte, rest string) bool {
	before = syntax.Tail(before)
	line, _, _ := strings.Cut(rest, "\n")
	betweenTags := strings.Contains(line, "</") && !bytes.HasSuffix(before, []byte("{")) && afterTag.Match(before)
	return betweenTags || bytes.HasSuffix(before, []byte(`\`)) || bytes.HasSuffix(before, []byte(":")) && urlScheme.Match(before)
}
