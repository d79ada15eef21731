package golang

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/token"
	"regexp"
	"slices"
	"strings"

	"bob/internal/lang/mutate/operator"
	"bob/internal/lang/syntax"
)

var mutants = operator.Rules{
	Zones:          []operator.Zone{{Pattern: `\bfmt\.Fprint\w*\(os\.Stderr\b`, Stops: ";"}},
	TightOperators: true,
	WholeFile:      mutateTree,
}

// mutator proposes edits that leave every variable and import in use, as the compiler demands.
type mutator struct {
	*operator.File
	offset func(token.Pos) int
	// underlying maps the file's named types to their definitions.
	underlying map[string]string
}

// mutateTree finds types, conditions, statements and results in the syntax tree.
func mutateTree(f *operator.File) {
	for _, d := range f.Functions {
		if d.Name == "Error" {
			f.Spare(d.Span)
		}
	}
	tree, offset := parse(f.Code)
	m := mutator{f, offset, map[string]string{}}
	for node := range ast.Preorder(tree) {
		if t, ok := node.(*ast.TypeSpec); ok {
			m.underlying[t.Name.Name] = m.source(t.Type)
		}
	}
	ast.PreorderStack(tree, nil, func(node ast.Node, stack []ast.Node) bool {
		switch n := node.(type) {
		case *ast.ImportSpec, *ast.TypeSpec, *ast.FuncType, *ast.ArrayType, *ast.MapType, *ast.StructType, *ast.InterfaceType:
			f.Spare(m.span(n))
		case *ast.CaseClause:
			// A changed number may come to equal that of another case.
			if slices.ContainsFunc(n.List, isNumberOrRune) {
				f.Spare(syntax.Range(offset(n.Case), offset(n.Colon)))
			}
			m.dropEffects(n.Body)
		case *ast.BlockStmt:
			m.dropEffects(n.List)
		case *ast.IfStmt:
			f.Negate(m.span(n.Cond), "")
		case *ast.ReturnStmt:
			m.alterResults(n.Results, m.resultTypes(stack))
		}
		return true
	})
}

func isNumberOrRune(e ast.Expr) bool {
	literal, ok := e.(*ast.BasicLit)
	return ok && literal.Kind != token.STRING
}

func (m mutator) span(n ast.Node) syntax.Span {
	return syntax.Range(m.offset(n.Pos()), m.offset(n.End()))
}

func (m mutator) source(n ast.Node) string { return m.TextOf(m.span(n)) }

// dropEffects proposes to drop each call, step and assignment of a block that declares nothing.
func (m mutator) dropEffects(block []ast.Stmt) {
	for _, statement := range block {
		switch s := statement.(type) {
		case *ast.AssignStmt:
			if s.Tok == token.DEFINE || m.source(s.Lhs[0]) == "_" {
				continue
			}
		case *ast.ExprStmt, *ast.IncDecStmt:
		default:
			continue
		}
		m.Drop(m.span(statement), "if false { § }")
	}
}

// resultTypes returns the type of each result of the innermost function among a node's ancestors.
func (m mutator) resultTypes(ancestors []ast.Node) (types []string) {
	var results *ast.FieldList
	for _, node := range ancestors {
		switch n := node.(type) {
		case *ast.FuncDecl:
			results = n.Type.Results
		case *ast.FuncLit:
			results = n.Type.Results
		}
	}
	for _, field := range cmp.Or(results, &ast.FieldList{}).List {
		types = append(types, slices.Repeat([]string{m.source(field.Type)}, max(1, len(field.Names)))...)
	}
	return types
}

// alterResults proposes a wrong value for each one of a return statement.
func (m mutator) alterResults(values []ast.Expr, types []string) {
	if strings.Contains(strings.Join(types, ""), "\n") {
		return
	}
	if len(values) == 1 && len(types) > 1 {
		m.alterCallResults(values[0], types)
	}
	if len(values) != len(types) {
		return
	}
	for i, value := range values {
		s := m.span(value)
		form, cost := m.wrongValue(types[i])
		// A form that only adds a prefix also fits a value of many lines.
		if prefix, ok := strings.CutSuffix(form, "§"); ok {
			m.Insert(s.From, prefix, cost)
		} else if !trivialValue.MatchString(m.MaskOf(s)) {
			m.Replace(s, form, cost)
		}
	}
}

// alterCallResults passes the results of "return f()" through a function that spoils the first.
func (m mutator) alterCallResults(call ast.Expr, types []string) {
	var params, results []string
	for i, t := range types {
		params = append(params, fmt.Sprintf("v%d %s", i, t))
		results = append(results, fmt.Sprint("v", i))
	}
	form, cost := m.wrongValue(types[0])
	results[0] = strings.ReplaceAll(form, "§", results[0])
	wrapper := fmt.Sprintf("func(%s) (%s) { return %s }", strings.Join(params, ", "), strings.Join(types, ", "), strings.Join(results, ", "))
	m.Replace(m.span(call), wrapper+"(§)", cost)
}

var (
	numberType   = regexp.MustCompile(`^(?:u?int\d*|float\d+|complex\d+|byte|rune|uintptr|time\.Duration)$`)
	trivialValue = regexp.MustCompile(`^(?:nil|true|false|[\w.]+\{\})$`)
)

// wrongValue returns the form of a wrong value of a type.
func (m mutator) wrongValue(declared string) (form string, cost operator.Cost) {
	zero := "[]" + declared + "{§, *new(" + declared + ")}[1]"
	switch underlying := cmp.Or(m.underlying[declared], declared); {
	case numberType.MatchString(underlying):
		return "1 + §", operator.Sure
	case underlying == "string":
		return `"X" + §`, operator.Sure
	case underlying == "bool":
		return "!(§)", operator.Sure
	case strings.HasPrefix(underlying, "[]"):
		return "append(§, make(" + declared + ", 1)...)", operator.Sure
	case underlying == "error":
		// The error of a function's last call is mostly nil already.
		return zero, operator.LastResort
	case strings.HasPrefix(underlying, "struct"), strings.HasPrefix(underlying, "map["):
		return zero, operator.Likely
	}
	// The zero value may be nil, on which a test crashes.
	return zero, operator.Doubtful
}
