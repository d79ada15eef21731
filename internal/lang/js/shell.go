package js

import (
	"regexp"
	"slices"
	"strings"
)

// shellToken matches an operator, a comment or a word. A word keeps its quotes, so it can go into another command as it is.
var shellToken = regexp.MustCompile(
	`^[ \t]*(&&|\|\||\d?[<>]+&?\d?|[;|&()\n]|#.*|(?:\\.|'[^']*'|"(?:\\.|[^"\\])*"|\$\([^()]*\)|` + "`[^`]*`" + `|[^\s;|&()<>'"\\` + "`" + `])+)`)

var (
	shellOperator = regexp.MustCompile(`^(?:\d?[<>]|[|&])`)
	assignment    = regexp.MustCompile(`^[A-Za-z_]\w*=`)
	compoundWords = []string{"if", "for", "while", "until", "case", "{", "exit"}
)

// splitCommands returns the words of each command of a script that is a plain sequence. It returns false for any other script.
// Pipes, redirections and || stay among the words of their command.
func splitCommands(script string) (commands [][]string, ok bool) {
	var words []string
	for rest := strings.TrimSpace(script) + "\n"; rest != ""; {
		m := shellToken.FindStringSubmatch(rest)
		if m == nil {
			return nil, false
		}
		rest = rest[len(m[0]):]
		switch token := m[1]; {
		case token == "(" || token == ")" || len(words) == 0 && slices.Contains(compoundWords, token):
			return nil, false
		case token[0] == '#':
		case token != "&&" && token != ";" && token != "\n":
			words = append(words, token)
		case len(words) > 0:
			commands = append(commands, words)
			words = nil
		}
	}
	return commands, true
}

// unquote returns a word without the quotes around it.
func unquote(word string) string {
	if len(word) > 1 && word[0] == word[len(word)-1] && strings.ContainsAny(word[:1], `"'`) {
		return word[1 : len(word)-1]
	}
	return word
}

func isFlag(word string) bool { return strings.HasPrefix(word, "-") }

// hasFlag reports whether any of the flags is among the words, with or without a value after =.
func hasFlag(words []string, flags ...string) bool {
	return slices.ContainsFunc(words, func(word string) bool {
		name, value, _ := strings.Cut(word, "=")
		return slices.Contains(flags, name) && value != "false"
	})
}

// cutFlags removes flags from words, and returns their values. If takesValue is set, a flag without = takes the next word.
func cutFlags(words []string, takesValue bool, flags ...string) (rest, values []string) {
	for i := 0; i < len(words); i++ {
		name, value, hasValue := strings.Cut(words[i], "=")
		switch {
		case !slices.Contains(flags, name) || value == "false":
			rest = append(rest, words[i])
		case takesValue && !hasValue && i+1 < len(words):
			i++
			values = append(values, unquote(words[i]))
		default:
			values = append(values, unquote(value))
		}
	}
	return rest, values
}

// withoutFlags returns the words without those flags, which take no separate value.
func withoutFlags(words []string, flags ...string) []string {
	rest, _ := cutFlags(words, false, flags...)
	return rest
}

// operands returns the words that are not flags, without their quotes.
func operands(words []string) (found []string) {
	for _, word := range words {
		if !isFlag(word) {
			found = append(found, unquote(word))
		}
	}
	return found
}
