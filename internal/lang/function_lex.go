package lang

import (
	"path"
	"regexp"
	"strings"
)

// Language is a programming language, or "" for one that is not understood.
type Language string

// The languages that are understood. Script is JavaScript and TypeScript.
const (
	Go     Language = "go"
	Python Language = "python"
	Script Language = "script"
	Rust   Language = "rust"
)

var extensions = map[string]Language{
	".go": Go, ".py": Python, ".rs": Rust,
	".js": Script, ".jsx": Script, ".mjs": Script, ".cjs": Script, ".ts": Script, ".tsx": Script, ".mts": Script, ".cts": Script,
}

// LanguageOf tells a file's language by its name.
func LanguageOf(name string) Language { return extensions[path.Ext(name)] }

const (
	byteOrderMark = "\uFEFF"
	blanks        = " \t\r\n"
	// deepestTemplate bounds recursion into JavaScript's `${`${`.
	deepestTemplate = 16
)

type lexer struct {
	lang     Language
	text     string
	mask     []byte
	comments []Span
	strings  []Span // their insides
	nesting  int
}

func lex(lang Language, text string) *lexer {
	l := &lexer{lang: lang, text: text, mask: []byte(text)}
	if lang == "" {
		return l
	}
	start := len(text) - len(strings.TrimPrefix(text, byteOrderMark))
	if lang == Script && l.has(start, "#!") {
		start = l.lineEnd(start)
	}
	l.blank(0, start)
	l.code(start)
	return l
}

// masked has comments, the insides of string literals and a byte-order mark blanked. Offsets, line ends and quotes stay.
func (l *lexer) masked() string { return string(l.mask) }

func (l *lexer) has(i int, s string) bool { return strings.HasPrefix(l.text[i:], s) }

// after is the offset after the next s, or the end of the text.
func (l *lexer) after(i int, s string) int {
	_, rest, _ := strings.Cut(l.text[i:], s)
	return len(l.text) - len(rest)
}

func (l *lexer) lineEnd(i int) int {
	line, _, _ := strings.Cut(l.text[i:], "\n")
	return i + len(line)
}

func (l *lexer) blank(from, to int) {
	for i := from; i < to; i++ {
		if l.mask[i] != '\n' && l.mask[i] != '\r' {
			l.mask[i] = ' '
		}
	}
}

func (l *lexer) blankString(from, to int) {
	l.blank(from, to)
	if l.nesting == 0 && from <= to && (l.lang != Go || l.text[from-1] != '\'') {
		l.strings = append(l.strings, Span{from, to})
	}
}

// code masks from i to the end of the text, or of the ${...} that it is in.
func (l *lexer) code(i int) int {
	for depth := 0; i < len(l.text); {
		if end := l.comment(i); end > i {
			l.blank(i, end)
			l.comments = append(l.comments, Span{i, end})
			i = end
			continue
		}
		switch l.text[i] {
		case '{':
			depth++
		case '}':
			depth--
			if depth < 0 && l.nesting > 0 {
				return i + 1
			}
		case '"', '\'', '`', '/':
			i = l.literal(i) - 1
		}
		i++
	}
	return i
}

// comment is the end of the comment that starts at i, if one does.
func (l *lexer) comment(i int) int {
	switch {
	case l.lang == Python && l.text[i] == '#', l.lang != Python && l.has(i, "//"):
		return l.lineEnd(i)
	case l.lang == Python || !l.has(i, "/*"):
		return i
	case l.lang != Rust:
		return l.after(i+2, "*/")
	}
	for depth := 0; i < len(l.text); i++ { // Rust's nest
		if l.has(i, "/*") {
			depth = depth + 1
			i = i + 1
		} else if l.has(i, "*/") {
			depth = depth - 1
			i = i + 1
			if depth == 0 {
				return i + 1
			}
		}
	}
	return i
}

var (
	rustChar      = regexp.MustCompile(`^'(?:[^\\'\n]|\\.[^'\n]{0,8})'`)
	rustRawPrefix = regexp.MustCompile(`\b[bc]?r(#*)$`)
	formatPrefix  = regexp.MustCompile(`(?i)\b(?:[ft]r?|r[ft])$`)
	formatField   = regexp.MustCompile(`^\{(?:\{|[^{}\n]*\})`)
	scriptRegexp  = regexp.MustCompile(`^/(?:\\.|\[(?:\\.|[^\]\\\n])*\]|[^/\\\[\n])+/`)
	beforeRegexp  = regexp.MustCompile(`(?:^|[(,=:\[!&|?{;]|=>|\b(?:return|typeof|case|yield))\s*$`)
	// An apostrophe in JSX's text follows a word.
	contraction = regexp.MustCompile(`^\w'(?:s|t|d|m|re|ve|ll)[\s<]`)
)

// literal masks the literal that opens at i, and returns its end; i+1 if none does.
func (l *lexer) literal(i int) int {
	quote := l.text[i : i+1]
	before := l.mask[max(0, i-80):i]
	single := func(form *regexp.Regexp) int {
		end := i + max(1, len(form.FindString(l.text[i:])))
		l.blank(i+1, end-1)
		return end
	}
	raw := func(closer string) int {
		end := l.after(i+1, closer)
		l.blankString(i+1, end-len(closer))
		return end
	}
	switch {
	case quote == "/" && l.lang == Script && beforeRegexp.Match(before):
		return single(scriptRegexp)
	case quote == "`" && l.lang == Go:
		return raw(quote)
	case quote == "/", quote == "`" && l.lang != Script, l.lang == Script && contraction.MatchString(l.text[max(0, i-1):]):
		return i + 1
	case quote == "'" && l.lang == Rust: // or a lifetime
		return single(rustChar)
	case l.lang == Rust:
		if m := rustRawPrefix.FindSubmatch(before); m != nil {
			return raw(quote + string(m[1]))
		}
	case l.lang == Python && l.has(i, quote+quote+quote):
		quote += quote + quote
	}
	return l.quoted(i, quote)
}

func (l *lexer) quoted(open int, quote string) int {
	from := open + len(quote)
	manyLines := len(quote) == 3 || quote == "`" || l.lang == Rust
	formatted := l.lang == Python && !manyLines && formatPrefix.Match(l.mask[max(0, open-3):open])
	for i := from; i < len(l.text); i++ {
		switch {
		case l.has(i, quote):
			l.blankString(from, i)
			return i + len(quote)
		case l.has(i, "\\\r\n"):
			i += 2
		case l.text[i] == '\\':
			i++
		case l.text[i] == '\n' && !manyLines:
			return from // a stray quote
		case formatted && l.text[i] == '{': // a field may hold the same quotes
			i += max(0, len(formatField.FindString(l.text[i:]))-1)
		case quote == "`" && l.has(i, "${") && l.nesting < deepestTemplate:
			l.nesting++
			i = l.code(i+2) - 1
			l.nesting--
		}
	}
	if !manyLines {
		return from
	}
	l.blank(from, len(l.text))
	return len(l.text)
}
