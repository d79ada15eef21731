package python

import (
	"regexp"
	"slices"
	"strings"

	"bob/internal/lang/syntax"
)

var functionHead = regexp.MustCompile(`^(?:async\s+)?def\s+([\pL\pN_]+)`)

// functions goes through the statements of a file. Each extends the functions that it is indented under.
func functions(c *syntax.Code) (all []syntax.Definition) {
	type openFunction struct{ index, indent int }
	var open []openFunction
	start := -1 // of the statement, or of the decorators above it
	for i := c.Next(0); i < len(c.Mask); {
		end := max(i+1, c.End(i, ""))
		indent := i - c.LineStart(i)
		open = slices.DeleteFunc(open, func(f openFunction) bool { return f.indent >= indent })
		if start < 0 {
			start = i
		}
		if m := functionHead.FindStringSubmatch(c.Mask[i:end]); m != nil {
			open = append(open, openFunction{len(all), indent})
			all = append(all, syntax.Definition{Name: m[1], Span: syntax.Range(start, end), Body: min(end, c.Find(i, ":"))})
		}
		for _, f := range open {
			all[f.index].To = end
		}
		if c.Mask[i] != '@' {
			start = -1
		}
		i = c.Next(end)
	}
	return all
}

var declarations = syntax.LinePatterns{
	Type:        `^class (\w+)`,
	Function:    `^(?:async )?def (\w+)`,
	Value:       `^([A-Z]\w*)(?::[^=]+)? ?=`,
	Method:      `^(?:async )?def (\w+)`,
	Boilerplate: `^def `,
	TestName:    `^(?:Test|test_)`,
	IsPrivate:   func(_, name string, _ syntax.Kind) bool { return strings.HasPrefix(name, "_") && name != "__init__" },
}.Outline()

// outline leaves out TYPE_CHECKING, which is only an idiom of imports.
func outline(c *syntax.Code) []syntax.Declaration {
	return slices.DeleteFunc(declarations(c), func(d syntax.Declaration) bool { return d.Name == "TYPE_CHECKING" })
}
