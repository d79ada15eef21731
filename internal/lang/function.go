package lang

import (
	"cmp"
	"go/ast"
	"go/parser"
	"go/token"
	"regexp"
	"slices"
	"strings"
)

// Function is a function, method or named test.
type Function struct {
	Name string // a method's has no receiver or class
	// Start and End are lines, from 1, inclusive. Start includes decorators and attributes.
	Start, End int
}

// Functions lists the functions, methods and named tests that a file defines,
// in order, nested ones too. It is nil for a language that is not understood.
func Functions(path, content string) []Function {
	c := Scan(path, content)
	var all []Function
	for _, d := range c.Definitions() {
		all = append(all, Function{d.Name, c.LineAt(d.From), c.LineAt(max(d.From, d.To-1))})
	}
	return all
}

// Definition is a [Function] by its bytes.
type Definition struct {
	Name string
	Span
	Body int // where the signature ends
}

// Definitions is [Functions] by bytes.
func (c *Code) Definitions() []Definition {
	var all []Definition
	switch c.Language {
	case Go:
		all = c.goFunctions()
	case Python:
		all = c.pythonFunctions()
	case Script:
		all = slices.Concat(c.scriptFunctions(), c.boundFunctions(), c.scriptTests())
	case Rust:
		all = c.rustFunctions()
	}
	slices.SortStableFunc(all, func(a, b Definition) int { return cmp.Compare(a.From, b.From) })
	return all
}

func (c *Code) goFunctions() (all []Definition) {
	files := token.NewFileSet()
	file, _ := parser.ParseFile(files, "", c.Text, parser.SkipObjectResolution) // what did parse is enough
	offset := files.File(file.FileStart).Offset
	add := func(name *ast.Ident, from token.Pos, body *ast.BlockStmt) {
		if body != nil {
			all = append(all, Definition{name.Name, Span{offset(from), c.Skip(offset(body.Lbrace))}, offset(body.Lbrace)})
		}
	}
	bind := func(to, value ast.Expr) {
		name, named := to.(*ast.Ident)
		if f, ok := value.(*ast.FuncLit); ok && named {
			add(name, name.Pos(), f.Body)
		}
	}
	for node := range ast.Preorder(file) {
		switch n := node.(type) {
		case *ast.FuncDecl:
			add(n.Name, n.Pos(), n.Body)
		case *ast.AssignStmt:
			for i := range min(len(n.Lhs), len(n.Rhs)) {
				bind(n.Lhs[i], n.Rhs[i])
			}
		case *ast.ValueSpec:
			for i := range min(len(n.Names), len(n.Values)) {
				bind(n.Names[i], n.Values[i])
			}
		}
	}
	return all
}

var pythonDef = regexp.MustCompile(`^(?:async\s+)?def\s+([\pL\pN_]+)`)

func (c *Code) pythonFunctions() (all []Definition) {
	type block struct{ index, indent int }
	var open []block
	decorated := -1
	for i := c.Next(0); i < len(c.Mask); {
		end := max(i+1, c.End(i, ""))
		indent := i - c.lines[c.LineAt(i)-1]
		if c.LineAt(i) == 1 {
			indent = 0 // whatever a byte-order mark takes
		}
		open = slices.DeleteFunc(open, func(b block) bool { return b.indent >= indent })
		if decorated < 0 {
			decorated = i
		}
		if m := pythonDef.FindStringSubmatch(c.Mask[i:end]); m != nil {
			open = append(open, block{len(all), indent})
			all = append(all, Definition{m[1], Span{From: decorated}, min(end, c.Find(i, ":"))})
		}
		for _, b := range open {
			all[b.index].To = end
		}
		if c.Mask[i] != '@' {
			decorated = -1
		}
		i = c.Next(end)
	}
	return all
}

var rustFn = regexp.MustCompile(`(?:\b(?:pub(?:\s*\([^()]*\))?|default|const|async|unsafe|extern(?:\s*" *")?)\s+)*\bfn\s+(?:r#)?([\pL\pN_]+)`)

func (c *Code) rustFunctions() (all []Definition) {
	for _, m := range rustFn.FindAllStringSubmatchIndex(c.Mask, -1) {
		if body := c.Find(m[1], "{;"); c.At(body) == '{' {
			all = append(all, Definition{c.Mask[m[2]:m[3]], Span{c.withAttributes(m[0]), c.Skip(body)}, body})
		}
	}
	return all
}

// withAttributes moves the start of a Rust item back over its #[attributes].
func (c *Code) withAttributes(from int) int {
	for {
		last := c.Previous(from)
		if c.At(last) != ']' || c.partners[last] >= last || !strings.HasSuffix(c.Mask[:c.partners[last]], "#") {
			return from
		}
		from = c.partners[last] - 1
	}
}
