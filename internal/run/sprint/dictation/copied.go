package dictation

import (
	"regexp"
	"slices"
	"strings"
)

// A passage counts as dictated if it has longPassageTokens, or has minPassageTokens over several lines.
// So a name, a call or a signature does not count.
const (
	minPassageTokens  = 12
	longPassageTokens = 24
	// In a passage that is not long, one token in maxTokensPerSymbol must be a symbol of code, or it may be a message.
	maxTokensPerSymbol = 6
	codeSymbols        = "(){}[]=<>+&|$:"
)

// tokenPattern makes a string literal one token, so that an expected output does not pass for code.
// It skips semicolons, because formatters turn them into line breaks.
const tokenPattern = `"(?:[^"\\\n]|\\.)*"|\B'(?:[^'\\\n]|\\.)*'|[\pL\pN_]+|[^\s;` + "`]"

var (
	adviceToken = regexp.MustCompile(tokenPattern)
	// codeToken also takes a docstring or a raw string as one token. In advice, backquotes enclose code instead.
	codeToken = regexp.MustCompile(`(?s:""".*?""")|` + "`[^`]*`|" + tokenPattern)
	comment   = regexp.MustCompile(`(?m)((?:^|[ \t]))(?://|#|/\*+) .*|^[ \t]*(?:--|\*) .*`)
	// linePrefix matches what a diff, a quotation or a list puts before a line.
	linePrefix = regexp.MustCompile(`(?m)^[ \t]*(\+|>+|[-*] |\d+[.):|]? )`)
)

// Copied returns the line on which code first repeats a passage of the advice that is in none of the known texts,
// or 0 if it repeats none. Spacing and comments make no difference.
func Copied(code, advice string, known []string) int {
	code = comment.ReplaceAllString(code, "$1")
	spans := codeToken.FindAllStringIndex(code, -1)
	tokens := make([]string, len(spans))
	for i, span := range spans {
		tokens[i] = code[span[0]:span[1]]
	}
	inAdvice := markRepeated(tokens, windowsOf(advice))
	inKnown := markRepeated(tokens, windowsOf(known...))

	start := 0
	for end := range len(tokens) + 1 {
		if end < len(tokens) && inAdvice[end] && !inKnown[end] {
			continue
		}
		if end > start {
			from, to := spans[start][0], spans[end-1][0]
			if isDictated(tokens[start:end], strings.Contains(code[from:to], "\n")) {
				return 1 + strings.Count(code[:from], "\n")
			}
		}
		start = end + 1
	}
	return 0
}

// isDictated reports whether a repeated passage is enough to count.
func isDictated(passage []string, multiline bool) bool {
	if len(passage) >= longPassageTokens {
		return true
	}
	symbols := 0
	for _, token := range passage {
		if len(token) == 1 && strings.Contains(codeSymbols, token) {
			symbols++
		}
	}
	return multiline && len(passage) >= minPassageTokens && symbols*maxTokensPerSymbol >= len(passage)
}

// window is a sequence of consecutive tokens.
type window [minPassageTokens]string

// windowsOf returns the set of all windows in the texts.
func windowsOf(texts ...string) map[window]bool {
	windows := map[window]bool{}
	for _, text := range texts {
		// Both forms are needed, because a line of code can itself begin like a line of a diff or a list.
		bothForms := text + "\n" + linePrefix.ReplaceAllString(text, "")
		tokens := adviceToken.FindAllString(comment.ReplaceAllString(bothForms, "$1"), -1)
		for i := 0; i+minPassageTokens <= len(tokens); i++ {
			windows[window(tokens[i:])] = true
		}
	}
	return windows
}

// markRepeated reports for each token whether it lies in one of the windows.
func markRepeated(tokens []string, windows map[window]bool) []bool {
	repeated := make([]bool, len(tokens))
	for i := 0; i+minPassageTokens <= len(tokens); i++ {
		if windows[window(tokens[i:])] {
			copy(repeated[i:], slices.Repeat([]bool{true}, minPassageTokens))
		}
	}
	return repeated
}
