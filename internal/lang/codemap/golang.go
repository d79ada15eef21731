package codemap

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"strings"
)

func goDeclarations(text string) []declaration {
	// A file with syntax errors still yields what could be parsed.
	f, _ := parser.ParseFile(token.NewFileSet(), "", text, parser.SkipObjectResolution)
	if f == nil {
		return nil
	}
	var found []declaration
	for _, d := range f.Decls {
		switch d := d.(type) {
		case *ast.FuncDecl:
			found = append(found, goFunc(d))
		case *ast.GenDecl:
			for _, spec := range d.Specs {
				found = append(found, goSpec(d.Tok, spec)...)
			}
		}
	}
	return found
}

func goFunc(f *ast.FuncDecl) declaration {
	d := declaration{name: f.Name.Name, private: !f.Name.IsExported()}
	if f.Recv != nil && len(f.Recv.List) > 0 {
		receiver, _, _ := strings.Cut(strings.TrimPrefix(types.ExprString(f.Recv.List[0].Type), "*"), "[")
		d.name = receiver + "." + d.name
		d.kind = method
		d.private = d.private || !token.IsExported(receiver)
	}
	d.signature = d.name + goTypeParams(f.Type.TypeParams) + strings.TrimPrefix(types.ExprString(f.Type), "func")
	return d
}

func goSpec(keyword token.Token, spec ast.Spec) (found []declaration) {
	switch spec := spec.(type) {
	case *ast.TypeSpec:
		name := spec.Name.Name
		signature := "type " + name + goTypeParams(spec.TypeParams) + " " + types.ExprString(spec.Type)
		return []declaration{{name: name, signature: signature, private: !token.IsExported(name)}}
	case *ast.ValueSpec:
		for _, id := range spec.Names {
			if id.Name != "_" {
				found = append(found, declaration{name: id.Name, signature: keyword.String() + " " + id.Name, kind: value, private: !id.IsExported()})
			}
		}
	}
	return found
}

func goTypeParams(params *ast.FieldList) string {
	if params == nil {
		return ""
	}
	list := types.ExprString(&ast.FuncType{Params: params})
	return "[" + strings.TrimSuffix(strings.TrimPrefix(list, "func("), ")") + "]"
}
