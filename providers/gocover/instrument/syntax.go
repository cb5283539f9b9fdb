package main

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"slices"
	"strings"
)

// place is a line and a column.
type place [2]int

func (a place) compare(b place) int { return slices.Compare(a[:], b[:]) }

func (p *program) place(at token.Pos) place {
	position := p.positions.Position(at)
	return place{position.Line, position.Column}
}

// walk visits each node with those around it, the nearest last.
func walk(root ast.Node, visit func(node ast.Node, around []ast.Node)) {
	var around []ast.Node
	ast.Inspect(root, func(node ast.Node) bool {
		if node == nil {
			around = around[:len(around)-1]
		} else {
			visit(node, around)
			around = append(around, node)
		}
		return true
	})
}

// text is the value of an expression that is a constant string.
func (p *program) text(expression ast.Expr) (string, bool) {
	if value := p.Types[expression].Value; value != nil && value.Kind() == constant.String {
		return constant.StringVal(value), true
	}
	return "", false
}

// object is what a name, or the last part of `a.b`, refers to.
func (p *program) object(expression ast.Expr) types.Object {
	switch it := ast.Unparen(expression).(type) {
	case *ast.Ident:
		return p.ObjectOf(it)
	case *ast.SelectorExpr:
		return p.Uses[it.Sel]
	}
	return nil
}

// isNamed tells whether the full name of a type, or of what it points to, ends so.
func isNamed(t types.Type, end string) bool {
	t = types.Unalias(t)
	if pointer, ok := t.(*types.Pointer); ok {
		t = types.Unalias(pointer.Elem())
	}
	named, ok := t.(*types.Named)
	return ok && named.Obj().Pkg() != nil && strings.HasSuffix(named.Obj().Pkg().Path()+"."+named.Obj().Name(), end)
}

func isLogical(expression *ast.BinaryExpr) bool {
	return expression.Op == token.LAND || expression.Op == token.LOR
}
