package lang

import (
	"regexp"
	"strings"
)

// SplitTests parts a Rust source file into its code and its inline tests, so
// that code+tests is again a valid file, also when the two come from different
// versions of it. What could not be moved to the end stays in code: items
// inside other items, and macros. For any other file, tests is "".
func SplitTests(path, content string) (code, tests string) {
	if LanguageOf(path) != Rust {
		return content, ""
	}
	c := Scan(path, content)
	var kept, moved strings.Builder
	done := 0
	top := 0
	for _, item := range c.InlineTests() {
		for top < item.From {
			top = c.Skip(top)
		}
		if top > item.From || rustMacro.MatchString(c.Mask[item.From:item.To]) {
			continue
		}
		item = c.withSurroundings(item)
		item.From = max(item.From, done)
		kept.WriteString(content[done:item.From])
		// The code may end in a comment with no newline.
		if !strings.HasPrefix(strings.TrimLeft(content[item.From:], " \t\r"), "\n") {
			moved.WriteByte('\n')
		}
		moved.WriteString(content[item.From:item.To])
		done = item.To
	}
	return kept.String() + content[done:], moved.String()
}

const rustTestOnly = `cfg\(\s*(?:test|all\((?:(?:[^()]|\([^()]*\))*,)?\s*test\s*(?:,[^\]]*)?\))\s*\)`

var (
	rustTestMark = regexp.MustCompile(`#\[\s*(?:` + rustTestOnly + `|(?:\w+::)*(?:test|bench|rstest|test_case)\b)`)
	rustTestFile = regexp.MustCompile(`^\s*(?:#!\[.*\]\s*)*#!\[` + rustTestOnly + `\](?:\s*#!\[.*\])*`)
	// A macro serves only what follows it.
	rustMacro = regexp.MustCompile(`^[^{;]*(?:#\[macro_use|macro_rules!)`)
	// These may hold braces, and still end in a semicolon.
	rustBinding = regexp.MustCompile(`^(?:pub(?:\s*\([^()]*\))?\s+)?(?:use|static|type|let|const\s+\w+\s*:)[\s:(\[]`)
)

// InlineTests are the items of a Rust file that only tests are built with, at any depth.
func (c *Code) InlineTests() (all []Span) {
	if c.Language != Rust {
		return nil
	}
	if head := rustTestFile.FindString(c.Mask); head != "" {
		if rest := c.Trim(Span{len(head), len(c.Mask)}); rest.From < rest.To {
			return []Span{rest}
		}
	}
	done := 0
	for _, m := range rustTestMark.FindAllStringIndex(c.Mask, -1) {
		if m[0] < done {
			continue
		}
		i := m[0]
		stops := "{;"
		for strings.HasPrefix(c.Mask[i:], "#[") {
			i = c.Next(c.Skip(i + 1))
		}
		if rustBinding.MatchString(c.Mask[i:]) {
			stops = ";"
		}
		from := max(done, c.withAttributes(m[0]))
		done = c.Skip(c.Find(i, stops))
		all = append(all, Span{from, done})
	}
	return all
}

var (
	outerDoc = regexp.MustCompile(`^/(?://|\*\*)`)
	innerDoc = regexp.MustCompile(`^/[/*]!`)
	lineRest = regexp.MustCompile(`^[ \t\r]*(?://(?:[^/\n].*)?)?(?:\n|$)`)
)

// withSurroundings adds an item's comments, the blank lines above it and the
// rest of its last line, so that adding a test leaves the code as it was.
func (c *Code) withSurroundings(item Span) Span {
	last := c.Previous(item.From)
	for i := len(c.comments) - 1; i >= 0 && c.comments[i].From > last; i-- {
		comment := c.comments[i]
		if comment.From >= item.From {
			continue
		}
		text := c.Text[comment.From:comment.To]
		if innerDoc.MatchString(text) {
			break
		}
		ownLine := last < 0 || c.LineAt(comment.From) > c.LineAt(last)
		adjoins := c.LineAt(item.From)-c.LineAt(comment.To) <= 1
		if outerDoc.MatchString(text) || ownLine && adjoins {
			item.From = comment.From
		}
	}
	above := len(strings.TrimRight(c.Text[:item.From], blanks))
	if n := strings.IndexByte(c.Text[above:item.From], '\n'); n >= 0 {
		item.From = above + n + 1
	}
	item.To += len(lineRest.FindString(c.Text[item.To:]))
	return item
}
