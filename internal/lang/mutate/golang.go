package mutate

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"slices"
	"strings"

	"bob/internal/lang"
)

// goFile makes edits that leave every variable and import in use, as the compiler demands.
type goFile struct {
	*file
	offset func(token.Pos) int
	types  map[string]string // what the file's named types are made of
}

func (f *file) goStatements() {
	files := token.NewFileSet()
	tree, _ := parser.ParseFile(files, "", f.Text, parser.SkipObjectResolution) // what did parse is enough
	g := goFile{f, files.File(tree.FileStart).Offset, map[string]string{}}
	for node := range ast.Preorder(tree) {
		if t, ok := node.(*ast.TypeSpec); ok {
			g.types[t.Name.Name] = f.text(g.span(t.Type))
		}
	}
	ast.PreorderStack(tree, nil, func(node ast.Node, stack []ast.Node) bool {
		switch n := node.(type) {
		case *ast.ImportSpec, *ast.TypeSpec, *ast.FuncType, *ast.ArrayType, *ast.MapType, *ast.StructType, *ast.InterfaceType:
			f.spare(g.span(n))
		case *ast.CaseClause:
			if slices.ContainsFunc(n.List, isLiteral) { // it may come to equal another
				f.spare(span(g.offset(n.Case), g.offset(n.Colon)))
			}
			g.drops(n.Body)
		case *ast.BlockStmt:
			g.drops(n.List)
		case *ast.IfStmt:
			f.negate(g.span(n.Cond))
		case *ast.ReturnStmt:
			g.results(n.Results, g.resultTypes(stack))
		}
		return true
	})
}

func isLiteral(e ast.Expr) bool {
	literal, ok := e.(*ast.BasicLit)
	return ok && literal.Kind != token.STRING
}

func (g goFile) span(n ast.Node) lang.Span { return span(g.offset(n.Pos()), g.offset(n.End())) }

func (g goFile) drops(block []ast.Stmt) {
	for _, statement := range block {
		switch s := statement.(type) {
		case *ast.AssignStmt:
			if s.Tok == token.DEFINE || g.text(g.span(s.Lhs[0])) == "_" {
				continue
			}
		case *ast.ExprStmt, *ast.IncDecStmt:
		default:
			continue
		}
		g.drop(g.span(statement), "if false { § }")
	}
}

func (g goFile) resultTypes(stack []ast.Node) (types []string) {
	var results *ast.FieldList
	for _, node := range stack {
		switch n := node.(type) {
		case *ast.FuncDecl:
			results = n.Type.Results
		case *ast.FuncLit:
			results = n.Type.Results
		}
	}
	for _, field := range cmp.Or(results, &ast.FieldList{}).List {
		types = append(types, slices.Repeat([]string{g.text(g.span(field.Type))}, max(1, len(field.Names)))...)
	}
	return types
}

func (g goFile) results(values []ast.Expr, types []string) {
	if strings.Contains(strings.Join(types, ""), "\n") {
		return
	}
	if len(values) == 1 && len(types) > 1 { // return f()
		var params, names []string
		for i, t := range types {
			params = append(params, fmt.Sprintf("v%d %s", i, t))
			names = append(names, fmt.Sprint("v", i))
		}
		form, c := g.wrong(types[0])
		names[0] = strings.ReplaceAll(form, "§", names[0])
		g.propose(g.span(values[0]), fmt.Sprintf("func(%s) (%s) { return %s }(§)",
			strings.Join(params, ", "), strings.Join(types, ", "), strings.Join(names, ", ")), c)
	}
	if len(values) != len(types) {
		return
	}
	for i, value := range values {
		s := g.span(value)
		form, c := g.wrong(types[i])
		if before, ok := strings.CutSuffix(form, "§"); ok { // this also fits a value of many lines
			g.propose(span(s.From, s.From), before, c)
		} else if !goZero.MatchString(g.mask(s)) {
			g.propose(s, form, c)
		}
	}
}

var (
	goNumber = re(`^(?:u?int\d*|float\d+|complex\d+|byte|rune|uintptr|time\.Duration)$`)
	goZero   = re(`^(?:nil|true|false|[\w.]+\{\})$`)
)

// wrong is the form of a wrong value of a type.
func (g goFile) wrong(declared string) (form string, c cost) {
	zero := "[]" + declared + "{§, *new(" + declared + ")}[1]"
	switch made := cmp.Or(g.types[declared], declared); {
	case goNumber.MatchString(made):
		return "1 + §", sure
	case made == "string":
		return `"X" + §`, sure
	case made == "bool":
		return "!(§)", sure
	case strings.HasPrefix(made, "[]"):
		return "append(§, make(" + declared + ", 1)...)", sure
	case made == "error": // what a function's last call returns is mostly nil
		return zero, last
	case strings.HasPrefix(made, "struct"), strings.HasPrefix(made, "map["):
		return zero, likely
	}
	return zero, doubtful // it may be nil
}
