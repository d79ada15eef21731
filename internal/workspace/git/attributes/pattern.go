package attributes

import (
	"fmt"
	"regexp"
	"strings"
)

// pattern is one of git's globs, anchored at the top of the repository.
type pattern struct {
	glob string
	// suffix is how every match ends. Testing it first spares most files the expression.
	suffix string
	// expression is nil for a malformed glob, which matches nothing.
	expression *regexp.Regexp
}

// newPattern returns the pattern for a glob in the attribute file of dir.
func newPattern(dir, glob string) pattern {
	prefix := "/"
	if dir != "." {
		prefix += escapeGlob.Replace(dir) + "/"
	}
	if !strings.Contains(glob, "/") {
		prefix += "**/"
	}
	return compile(prefix+strings.TrimPrefix(glob, "/"), false)
}

var escapeGlob = strings.NewReplacer(`\`, `\\`, `*`, `\*`, `?`, `\?`, `[`, `\[`)

// Literal returns the pattern of an attribute file that matches one file and no other.
func Literal(file string) string { return Quote("/" + escapeGlob.Replace(file)) }

// Quote quotes a text in the style of C, which git reads in attribute files and in lists of paths.
func Quote(text string) string {
	var b strings.Builder
	for _, c := range []byte(text) {
		if c < ' ' || c > '~' || c == '"' || c == '\\' {
			fmt.Fprintf(&b, `\%03o`, c)
		} else {
			b.WriteByte(c)
		}
	}
	return `"` + b.String() + `"`
}

// globToken matches one element of a glob: an escape, a class, whole folders, or any other character.
var globToken = regexp.MustCompile(`(?s)\\.|\[[!^]?\]?(?:\[:\w+:\]|\\.|[^\]\\])*\]|\*+/?|.`)

func compile(glob string, ignoreCase bool) pattern {
	p := pattern{glob: glob}
	source := "(?is)^"
	if !ignoreCase {
		source = "(?s)^"
		p.suffix = glob[strings.LastIndexAny(glob, `*?]\/`)+1:]
	}
	previous := ""
	tokens := globToken.FindAllString(bytesAsRunes(glob), -1)
	for i, token := range tokens {
		wholeFolders := strings.HasPrefix(token, "**") && strings.HasSuffix(previous, "/")
		previous = token
		switch {
		case token == "[" || token == `\`:
			return p
		case wholeFolders && strings.HasSuffix(token, "/"):
			source += "(?:.*/)?"
		case wholeFolders && i == len(tokens)-1:
			source += ".*"
		case token[0] == '*':
			source += "[^/]*" + strings.TrimLeft(token, "*")
		case token == "?":
			source += "[^/]"
		case token[0] == '[':
			source += translateClass(token[1 : len(token)-1])
		default:
			source += regexp.QuoteMeta(strings.TrimPrefix(token, `\`))
		}
	}
	p.expression, _ = regexp.Compile(source + "$") // Only a malformed class fails.
	return p
}

var classToken = regexp.MustCompile(`(?s)(\[:\w+:\])|\\?(.)(?:-\\?(.))?`)

// translateClass returns the expression for what stands between a class's brackets.
func translateClass(class string) string {
	source := "["
	if class != "" && (class[0] == '!' || class[0] == '^') {
		source = "[^/"
		class = class[1:]
	}
	for _, m := range classToken.FindAllStringSubmatch(class, -1) {
		named, from, to := m[1], m[2], m[3]
		if named != "" {
			source += named
		} else {
			source += fmt.Sprintf(`\x{%x}-\x{%x}`, []rune(from)[0], []rune(max(from, to))[0])
		}
	}
	return source + "]"
}

// bytesAsRunes turns each byte into a character, because git's wildcards match bytes.
func bytesAsRunes(text string) string {
	runes := make([]rune, len(text))
	for i := range len(text) {
		runes[i] = rune(text[i])
	}
	return string(runes)
}

func (p pattern) matches(file string) bool {
	return p.expression != nil && strings.HasSuffix(file, p.suffix) && p.expression.MatchString(bytesAsRunes("/"+file))
}
