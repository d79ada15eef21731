package rust

import (
	"regexp"
	"strings"

	"bob/internal/lang/syntax"
)

var functionHead = regexp.MustCompile(
	`(?:\b(?:pub(?:\s*\([^()]*\))?|default|const|async|unsafe|extern(?:\s*" *")?)\s+)*\bfn\s+(?:r#)?([\pL\pN_]+)`)

// functions returns the functions and methods that have a body.
func functions(c *syntax.Code) (all []syntax.Definition) {
	for _, m := range functionHead.FindAllStringSubmatchIndex(c.Mask, -1) {
		if body := c.Find(m[1], "{;"); c.At(body) == '{' {
			whole := syntax.Range(withAttributes(c, m[0]), c.Skip(body))
			all = append(all, syntax.Definition{Name: c.Mask[m[2]:m[3]], Span: whole, Body: body})
		}
	}
	return all
}

// withAttributes returns the start of an item, moved back over its #[attributes].
func withAttributes(c *syntax.Code, from int) int {
	for {
		last := c.Previous(from)
		open := c.Opener(last)
		if c.At(last) != ']' || open == last || c.At(open-1) != '#' {
			return from
		}
		from = open - 1
	}
}

const modifiers = `^(?:pub(?:\([^)]*\))? )?(?:(?:const|async|unsafe|extern "\w+") )*`

var outlinePatterns = syntax.LinePatterns{
	Type:        modifiers + `(?:struct|enum|trait|union|type) (\w+)`,
	Extension:   `^(?:unsafe )?impl(?:<.*?>)? (?:.* for )?&?(?:\w+::)*(\w+)`,
	Function:    modifiers + `fn (\w+)|^macro_rules! (\w+)`,
	Value:       modifiers + `(?:const|static(?: mut)?) (\w+):|` + modifiers + `mod (\w+);`,
	Method:      modifiers + `fn (\w+)`,
	Skip:        `^(?:#[\[!]|where\b)`,
	Boilerplate: `^(?:(?:pub|fn) )+`,
	TestName:    `^test_`,
	IsPrivate:   func(line, _ string, _ syntax.Kind) bool { return !strings.HasPrefix(line, "pub") },
}
