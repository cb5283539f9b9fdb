package main

import (
	"go/ast"
	"go/token"
	"go/types"
	"reflect"
	"regexp"
	"strings"
)

// tracer follows a value back to the attribute that it may have come from.
type tracer struct {
	*program
	// sources has the expression that each variable was declared with.
	sources map[types.Object]ast.Expr
	// tags has the name that a field has in a schema or in JSON.
	tags map[types.Object]string
}

func (p *program) tracer() tracer {
	t := tracer{p, map[types.Object]ast.Expr{}, map[types.Object]string{}}
	declare := func(name *ast.Ident, index int, values []ast.Expr) {
		if object := p.Defs[name]; object != nil && len(values) > 0 {
			t.sources[object] = values[min(index, len(values)-1)]
		}
	}
	for _, f := range p.files {
		walk(f.syntax, func(node ast.Node, _ []ast.Node) {
			switch it := node.(type) {
			case *ast.AssignStmt:
				for index, target := range it.Lhs {
					if name, ok := target.(*ast.Ident); ok {
						declare(name, index, it.Rhs)
					}
				}
			case *ast.ValueSpec:
				for index, name := range it.Names {
					declare(name, index, it.Values)
				}
			case *ast.RangeStmt:
				if name, ok := it.Value.(*ast.Ident); ok && it.Tok == token.DEFINE {
					declare(name, 0, []ast.Expr{&ast.IndexExpr{X: it.X}})
				}
			case *ast.StructType:
				fields, _ := p.TypeOf(it).(*types.Struct)
				for i := 0; fields != nil && i < fields.NumFields(); i++ {
					for _, key := range []string{"json", "tfsdk"} {
						if name, _, _ := strings.Cut(reflect.StructTag(fields.Tag(i)).Get(key), ","); name != "" && name != "-" {
							t.tags[fields.Field(i)] = snakeCase(name)
						}
					}
				}
			}
		})
	}
	return t
}

// source is what a variable was declared with, or else the expression itself.
func (t tracer) source(expression ast.Expr) ast.Expr {
	if source := t.sources[t.object(expression)]; source != nil {
		return source
	}
	return expression
}

// attribute guesses where `subject` is from. A validator has none, and is about the schema's entry around it.
func (t tracer) attribute(subject ast.Expr, around []ast.Node) string {
	for index := len(around) - 1; subject == nil && index >= 0; index-- {
		if entry, ok := around[index].(*ast.KeyValueExpr); ok {
			if name, ok := t.text(entry.Key); ok {
				return name
			}
		}
	}
	return t.trace(subject, 12)
}

var getter = regexp.MustCompile(`^Get(Ok|OkExists|Change|Attr)?$`)

func (t tracer) trace(expression ast.Expr, steps int) string {
	if steps--; steps < 0 {
		return ""
	}
	switch it := expression.(type) {
	case *ast.ParenExpr:
		return t.trace(it.X, steps)
	case *ast.StarExpr:
		return t.trace(it.X, steps)
	case *ast.TypeAssertExpr:
		return t.trace(it.X, steps)
	case *ast.BinaryExpr:
		return t.trace(it.X, steps)
	case *ast.IndexExpr:
		if key, ok := t.text(it.Index); ok {
			return key
		}
		return t.trace(it.X, steps)
	case *ast.SelectorExpr:
		if name := t.tags[t.Uses[it.Sel]]; name != "" {
			return name
		}
		return snakeCase(it.Sel.Name)
	case *ast.Ident:
		if name := t.trace(t.sources[t.ObjectOf(it)], steps); name != "" {
			return name
		}
		return snakeCase(it.Name)
	case *ast.CallExpr:
		if method, ok := it.Fun.(*ast.SelectorExpr); ok && t.Types[method.X].IsValue() {
			if len(it.Args) == 1 && getter.MatchString(method.Sel.Name) {
				path, _ := t.text(it.Args[0])
				return path[strings.LastIndex(path, ".")+1:]
			}
			return t.trace(method.X, steps)
		} else if len(it.Args) > 0 {
			return t.trace(it.Args[0], steps)
		}
	}
	return ""
}

var wordStart = regexp.MustCompile(`([a-z0-9])([A-Z])`)

func snakeCase(name string) string {
	return strings.ToLower(wordStart.ReplaceAllString(name, "${1}_${2}"))
}
