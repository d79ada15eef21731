package memory

import (
	"regexp"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/format/gitignore"
	"golang.org/x/text/unicode/norm"
)

// go-git's patterns differ from git's in ways that would let an ignored file into the index.
// This file corrects each difference, and TestRulesAgreeWithGit compares the result with git.

// ignoreRules holds the lines of ignore files, in rising order of precedence.
type ignoreRules []gitignore.Pattern

// with returns rs and the rules of an ignore file that applies to everything under the absolute path dir.
func (rs ignoreRules) with(dir, content string) ignoreRules {
	rs = slices.Clip(rs)
	for line := range strings.SplitSeq(normalizeName(content), "\n") {
		if line != "" && line[0] != '#' {
			rs = append(rs, parseIgnoreRule(line, splitPath(dir)))
		}
	}
	return rs
}

// ignores reports whether the rules ignore an absolute path. The caller must have checked the folders above it.
func (rs ignoreRules) ignores(name string, isDir bool) bool {
	return gitignore.NewMatcher(rs).Match(splitPath(name), isDir)
}

func splitPath(name string) []string {
	return strings.FieldsFunc(normalizeName(name), func(r rune) bool { return r == '/' })
}

// normalizeName composes accents, because macOS may spell them differently in a name than an editor does.
// It then makes each byte a character of its own, because git's wildcards match bytes.
func normalizeName(name string) string {
	var chars []rune
	for _, b := range []byte(norm.NFC.String(name)) {
		chars = append(chars, rune(b))
	}
	return string(chars)
}

// ignoreRule is a line of an ignore file, split into segments at each "**".
//
// A go-git pattern never backtracks after "**", and also matches everything inside a folder that it
// matches, so that "!docs" would bring back docs/a.log. Each segment is therefore a pattern of its
// own, and is given exactly as many path elements as it has.
type ignoreRule struct {
	dirDepth int
	segments []ignoreSegment
	result   gitignore.MatchResult
	onlyDirs bool
}

type ignoreSegment struct {
	pattern gitignore.Pattern
	depth   int
}

func parseIgnoreRule(line string, dir []string) ignoreRule {
	glob, negated := strings.CutPrefix(globToken.ReplaceAllStringFunc(line, translateToken), "!")
	glob, onlyDirs := strings.CutSuffix(strings.TrimRight(glob, " "), "/")
	rule := ignoreRule{dirDepth: len(dir), result: gitignore.Exclude, onlyDirs: onlyDirs}
	if negated {
		rule.result = gitignore.Include
	}
	anchored := strings.Contains(strings.TrimSuffix(strings.TrimRight(line, " "), "/"), "/")
	if !anchored {
		glob = "**/" + glob
	}
	elements := strings.Split(strings.TrimPrefix(glob, "/"), "/")
	if elements[len(elements)-1] == "**" {
		// A final "**" matches what is in a folder, but not the folder itself.
		elements = append(elements, "*")
	}
	for {
		end := slices.Index(elements, "**")
		if end < 0 {
			rule.segments = append(rule.segments, newIgnoreSegment(elements))
			return rule
		}
		rule.segments = append(rule.segments, newIgnoreSegment(elements[:end]))
		elements = elements[end+1:]
	}
}

func newIgnoreSegment(elements []string) ignoreSegment {
	if slices.Contains(elements, "") {
		// In git an empty element matches nothing, whereas go-git skips it. No name holds a NUL.
		elements = []string{"\x00"}
	}
	// Inside a name, git reads "**" as "*", whereas go-git matches nothing.
	glob := strings.ReplaceAll("/"+strings.Join(elements, "/")+"/", "**", "*")
	return ignoreSegment{pattern: gitignore.ParsePattern(glob, nil), depth: len(elements)}
}

// Match implements [gitignore.Pattern] for a path under the rule's folder.
func (r ignoreRule) Match(path []string, isDir bool) gitignore.MatchResult {
	if (isDir || !r.onlyDirs) && matchSegments(r.segments, path[r.dirDepth:]) {
		return r.result
	}
	return gitignore.NoMatch
}

// matchSegments reports whether the segments match all of a path, with any number of elements between them.
func matchSegments(segments []ignoreSegment, path []string) bool {
	first := segments[0]
	if len(path) < first.depth || first.depth > 0 && first.pattern.Match(path[:first.depth], true) == gitignore.NoMatch {
		return false
	}
	path = path[first.depth:]
	if len(segments) == 1 {
		return len(path) == 0
	}
	for skip := range path {
		if matchSegments(segments[1:], path[skip:]) {
			return true
		}
	}
	return false
}

var (
	// globToken matches an escaped character, a run of stars, or a character class.
	globToken   = regexp.MustCompile(`\\.|\*{3,}|\[[!^]?\]?(?:\[:\w+:\]|\\.|[^\]])*\]`)
	classMember = regexp.MustCompile(`\[:(\w+):\]|\\?(.)(?:-\\?(.))?`)

	namedClasses = map[string]string{
		"alnum": "a-zA-Z0-9", "alpha": "a-zA-Z", "blank": " \t", "cntrl": "\x01-\x1f\x7f", "digit": "0-9", "graph": "!-~",
		"lower": "a-z", "print": " -~", "punct": "!-.:-@\\[-`{-~", "space": " \t\n\r", "upper": "A-Z", "xdigit": "0-9a-fA-F",
	}
)

// translateToken rewrites a match of globToken for filepath.Match, which go-git uses.
// That function knows neither [!a] nor [[:digit:]], and rejects an unescaped "-" or "]" in a class.
func translateToken(token string) string {
	switch {
	case token == `\ ` || token == `\*`:
		// As a class, the character is safe from the trimming of spaces and the merging of stars.
		return "[" + token + "]"
	case token[0] == '\\':
		return token
	case token[0] == '*':
		return "**"
	}
	members := token[1 : len(token)-1]
	class := "["
	if strings.IndexAny(members, "!^") == 0 {
		class = "[^"
		members = members[1:]
	}
	for _, m := range classMember.FindAllStringSubmatch(members, -1) {
		// go-git splits a pattern at every "/", even in a class. No name holds one, so it is left out.
		name := m[1]
		from := m[2]
		to := m[3]
		if name != "" {
			class += namedClasses[name]
			continue
		}
		// Git matches the start of a range even if the range is reversed.
		class += `\` + strings.ReplaceAll(from, "/", "\x00")
		if to != "" {
			class += `\` + strings.ReplaceAll(from, "/", "0") + `-\` + strings.ReplaceAll(to, "/", ".")
		}
	}
	return class + "]"
}
