package lang

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/bmatcuk/doublestar/v4"

	"bob/internal/lang/spec"
)

func matches(name string, globs ...string) bool {
	return slices.ContainsFunc(globs, func(glob string) bool { return doublestar.MatchUnvalidated(glob, name) })
}

// matcher returns a function that matches a path against some shared globs, and those that field gives for each language.
//
// The function is called for every file of a repository, and matching a glob is slow.
// So it first looks for a piece of text that any match of the glob must contain.
func matcher(field func(*spec.Language) []string, shared ...string) func(name string) bool {
	type entry struct{ glob, literal string }
	entries := sync.OnceValue(func() (entries []entry) {
		for _, glob := range slices.Concat(shared, collect(field)) {
			for _, plain := range expandBraces(glob) {
				entries = append(entries, entry{plain, longestLiteral(plain)})
			}
		}
		return entries
	})
	return func(name string) bool {
		return slices.ContainsFunc(entries(), func(e entry) bool { return strings.Contains(name, e.literal) && matches(name, e.glob) })
	}
}

var (
	innermostBraces = regexp.MustCompile(`\{[^{}]*\}`)
	wildcard        = regexp.MustCompile(`/?\*\*/?|[*?]|\[[^\]]*\]|\\`)
)

// expandBraces returns a glob for each combination of the alternatives in braces.
func expandBraces(glob string) (expanded []string) {
	at := innermostBraces.FindStringIndex(glob)
	if at == nil {
		return []string{glob}
	}
	for alternative := range strings.SplitSeq(glob[at[0]+1:at[1]-1], ",") {
		expanded = append(expanded, expandBraces(glob[:at[0]]+alternative+glob[at[1]:])...)
	}
	return expanded
}

func longestLiteral(glob string) string {
	return slices.MaxFunc(wildcard.Split(glob, -1), func(a, b string) int { return len(a) - len(b) })
}
