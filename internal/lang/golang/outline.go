package golang

import (
	"go/ast"
	"go/token"
	"go/types"
	"regexp"
	"strings"

	"bob/internal/lang/syntax"
)

var testName = regexp.MustCompile(`^(Test|Benchmark|Fuzz|Example)`)

// outline returns a file's top-level declarations.
func outline(c *syntax.Code) (found []syntax.Declaration) {
	tree, _ := parse(c)
	for _, d := range tree.Decls {
		switch d := d.(type) {
		case *ast.FuncDecl:
			found = append(found, describeFunc(d))
		case *ast.GenDecl:
			for _, spec := range d.Specs {
				found = append(found, describeSpec(d.Tok, spec)...)
			}
		}
	}
	return found
}

func describeFunc(f *ast.FuncDecl) syntax.Declaration {
	d := syntax.Declaration{Name: f.Name.Name, Private: !f.Name.IsExported()}
	if f.Recv != nil && len(f.Recv.List) > 0 {
		receiver, _, _ := strings.Cut(strings.TrimPrefix(types.ExprString(f.Recv.List[0].Type), "*"), "[")
		d.Name = receiver + "." + d.Name
		d.Kind = syntax.Method
		d.Private = d.Private || !token.IsExported(receiver)
	}
	d.Test = testName.MatchString(d.Name)
	d.Signature = d.Name + typeParams(f.Type.TypeParams) + strings.TrimPrefix(types.ExprString(f.Type), "func")
	return d
}

func describeSpec(keyword token.Token, spec ast.Spec) (found []syntax.Declaration) {
	switch spec := spec.(type) {
	case *ast.TypeSpec:
		name := spec.Name.Name
		signature := "type " + name + typeParams(spec.TypeParams) + " " + types.ExprString(spec.Type)
		return []syntax.Declaration{{Name: name, Signature: signature, Private: !token.IsExported(name)}}
	case *ast.ValueSpec:
		for _, id := range spec.Names {
			if id.Name != "_" {
				signature := keyword.String() + " " + id.Name
				found = append(found, syntax.Declaration{Name: id.Name, Signature: signature, Kind: syntax.Value, Private: !id.IsExported()})
			}
		}
	}
	return found
}

// typeParams returns a list of type parameters as it is written, or "" if there is none.
func typeParams(params *ast.FieldList) string {
	if params == nil {
		return ""
	}
	list := types.ExprString(&ast.FuncType{Params: params})
	return "[" + strings.TrimSuffix(strings.TrimPrefix(list, "func("), ")") + "]"
}
