package lang

import (
	"path"
	"regexp"
	"strings"
)

var (
	// A string comes first in each, so that a comment's mark inside one is not taken for a comment.
	slashToken = regexp.MustCompile("(?s)\"(?:\\\\.|[^\"\\\\])*\"|'(?:\\\\.|[^'\\\\\\n])*'|`[^`]*`|//[^\\n]*|/\\*.*?\\*/|\\w+|\\S")
	hashToken  = regexp.MustCompile(`(?s)""".*?"""|'''.*?'''|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|#[^\n]*|\w+|\n[ \t]*|\S`)
)

// Tokens returns what source says, without its comments, docstrings and layout.
func Tokens(name, content string) []string {
	var tokens []string
	switch path.Ext(name) {
	case ".go", ".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts", ".rs", ".java":
		for _, t := range slashToken.FindAllString(content, -1) {
			if !strings.HasPrefix(t, "//") && !strings.HasPrefix(t, "/*") || strings.HasPrefix(t, "//go:") {
				tokens = append(tokens, t)
			}
		}
	case ".py":
		indent := "\n" // of a line on which no token has come yet
		for _, t := range hashToken.FindAllString(content, -1) {
			docstring := indent != "" && (strings.HasPrefix(t, `"""`) || strings.HasPrefix(t, "'''"))
			if t[0] == '\n' {
				indent = t
			} else if t[0] != '#' && !docstring {
				tokens = append(tokens, indent+t)
				indent = ""
			}
		}
	default:
		tokens = strings.Fields(content)
	}
	return tokens
}
