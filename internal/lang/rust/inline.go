package rust

import (
	"regexp"
	"strings"

	"bob/internal/lang/syntax"
)

// splitTests separates a file's code from its inline tests, so that code+tests is
// again a valid file, also when the two come from different versions of it. What
// cannot be moved to the end stays in code: items inside other items, and macros.
func splitTests(c *syntax.Code) (code, tests string) {
	var kept, moved strings.Builder
	done := 0
	top := 0
	for _, item := range testItems(c) {
		for top < item.From {
			top = c.Skip(top)
		}
		if top > item.From || macroItem.MatchString(c.Mask[item.From:item.To]) {
			continue
		}
		item = withSurroundings(c, item)
		item.From = max(item.From, done)
		kept.WriteString(c.Text[done:item.From])
		// The code may end in a comment with no newline.
		if !strings.HasPrefix(strings.TrimLeft(c.Text[item.From:], " \t\r"), "\n") {
			moved.WriteByte('\n')
		}
		moved.WriteString(c.Text[item.From:item.To])
		done = item.To
	}
	return c.Prefix + kept.String() + c.Text[done:], moved.String()
}

const testOnlyCfg = `cfg\(\s*(?:test|all\((?:(?:[^()]|\([^()]*\))*,)?\s*test\s*(?:,[^\]]*)?\))\s*\)`

var (
	testAttribute = regexp.MustCompile(`#\[\s*(?:` + testOnlyCfg + `|(?:\w+::)*(?:test|bench|rstest|test_case)\b)`)
	testOnlyFile  = regexp.MustCompile(`^\s*(?:#!\[.*\]\s*)*#!\[` + testOnlyCfg + `\](?:\s*#!\[.*\])*`)
	// A macro cannot be moved, because only what follows it can use it.
	macroItem = regexp.MustCompile(`^[^{;]*(?:#\[macro_use|macro_rules!)`)
	// A binding may contain braces, and still end in a semicolon.
	bindingItem = regexp.MustCompile(`^(?:pub(?:\s*\([^()]*\))?\s+)?(?:use|static|type|let|const\s+\w+\s*:)[\s:(\[]`)
)

// testItems returns the items of a file that are compiled only for tests, at any depth.
func testItems(c *syntax.Code) (all []syntax.Span) {
	if head := testOnlyFile.FindString(c.Mask); head != "" {
		if rest := c.Trim(syntax.Range(len(head), len(c.Mask))); rest.From < rest.To {
			return []syntax.Span{rest}
		}
	}
	done := 0
	for _, m := range testAttribute.FindAllStringIndex(c.Mask, -1) {
		if m[0] < done {
			continue
		}
		i := m[0]
		stops := "{;"
		for strings.HasPrefix(c.Mask[i:], "#[") {
			i = c.Next(c.Skip(i + 1))
		}
		if bindingItem.MatchString(c.Mask[i:]) {
			stops = ";"
		}
		from := max(done, withAttributes(c, m[0]))
		done = c.Skip(c.Find(i, stops))
		all = append(all, syntax.Range(from, done))
	}
	return all
}

var (
	outerDoc = regexp.MustCompile(`^/(?://|\*\*)`)
	innerDoc = regexp.MustCompile(`^/[/*]!`)
	lineRest = regexp.MustCompile(`^[ \t\r]*(?://(?:[^/\n].*)?)?(?:\n|$)`)
)

// withSurroundings returns an item with its comments, the blank lines above it and the
// rest of its last line, so that adding a test leaves the code as it was.
func withSurroundings(c *syntax.Code, item syntax.Span) syntax.Span {
	last := c.Previous(item.From)
	for i := len(c.Comments) - 1; i >= 0 && c.Comments[i].From > last; i-- {
		comment := c.Comments[i]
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
	above := len(strings.TrimRight(c.Text[:item.From], syntax.Blanks))
	if n := strings.IndexByte(c.Text[above:item.From], '\n'); n >= 0 {
		item.From = above + n + 1
	}
	item.To += len(lineRest.FindString(c.Text[item.To:]))
	return item
}
