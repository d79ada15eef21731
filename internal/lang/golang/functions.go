package golang

import (
	"go/ast"
	"go/parser"
	"go/token"

	"bob/internal/lang/syntax"
)

// parse returns as much of a file's syntax tree as can be parsed, and a function that turns its positions into offsets.
func parse(c *syntax.Code) (*ast.File, func(token.Pos) int) {
	files := token.NewFileSet()
	tree, _ := parser.ParseFile(files, "", c.Text, parser.SkipObjectResolution)
	return tree, files.File(tree.FileStart).Offset
}

// functions returns the declared functions, and the function literals that are assigned to a name.
func functions(c *syntax.Code) (all []syntax.Definition) {
	tree, offset := parse(c)
	add := func(name *ast.Ident, from token.Pos, body *ast.BlockStmt) {
		if body != nil {
			brace := offset(body.Lbrace)
			all = append(all, syntax.Definition{Name: name.Name, Span: syntax.Range(offset(from), c.Skip(brace)), Body: brace})
		}
	}
	addAssigned := func(to, value ast.Expr) {
		name, isName := to.(*ast.Ident)
		literal, isFunc := value.(*ast.FuncLit)
		if isName && isFunc {
			add(name, name.Pos(), literal.Body)
		}
	}
	for node := range ast.Preorder(tree) {
		switch n := node.(type) {
		case *ast.FuncDecl:
			add(n.Name, n.Pos(), n.Body)
		case *ast.AssignStmt:
			for i := range min(len(n.Lhs), len(n.Rhs)) {
				addAssigned(n.Lhs[i], n.Rhs[i])
			}
		case *ast.ValueSpec:
			for i := range min(len(n.Names), len(n.Values)) {
				addAssigned(n.Names[i], n.Values[i])
			}
		}
	}
	return all
}
