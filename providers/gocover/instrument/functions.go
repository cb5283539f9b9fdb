package main

import (
	"go/ast"
	"go/token"
	"go/types"
	"sort"
	"strings"
)

// function is a function, a method, or a package's variable with the code that gives its value.
type function struct {
	Name string `json:"name"`
	File int    `json:"file"`

	index  int
	syntax ast.Node
}

func (p *program) functions() (all []*function) {
	for index, f := range p.files {
		add := func(name string, syntax ast.Node) {
			it := &function{name, index, len(all), syntax}
			all, f.functions = append(all, it), append(f.functions, it)
		}
		for _, declaration := range f.syntax.Decls {
			switch it := declaration.(type) {
			case *ast.FuncDecl:
				name := it.Name.Name
				if it.Recv != nil && len(it.Recv.List) > 0 {
					name = strings.TrimPrefix(types.ExprString(it.Recv.List[0].Type), "*") + "." + name
				}
				add(name, it)
			case *ast.GenDecl:
				for _, spec := range it.Specs {
					if value, ok := spec.(*ast.ValueSpec); ok && it.Tok == token.VAR {
						add(value.Names[0].Name, value)
					}
				}
			}
		}
	}
	return all
}

// functionAt is the last one in the file that starts at or before a place.
func (p *program) functionAt(f *file, at place) int {
	after := sort.Search(len(f.functions), func(i int) bool { return p.place(f.functions[i].syntax.Pos()).compare(at) > 0 })
	return f.functions[max(after-1, 0)].index
}

func (it *function) names() []*ast.Ident {
	if declaration, ok := it.syntax.(*ast.FuncDecl); ok {
		return []*ast.Ident{declaration.Name}
	}
	return it.syntax.(*ast.ValueSpec).Names
}
