package main

import (
	"fmt"
	"go/ast"
	"go/types"
	"regexp"
	"slices"
	"strings"
)

type resourceCode struct {
	// Name lacks the provider's name if the Plugin Framework puts that before it.
	Name   string `json:"name"`
	Own    []int  `json:"own,omitempty"`
	Shared []int  `json:"shared,omitempty"`
}

// registration is where a type's name is tied to its code.
type registration struct {
	name string
	// mentions are its roots.
	mentions
	// isManaged is false where the same might register a data source.
	isManaged bool
}

// mentions is what a piece of code refers to.
type mentions struct {
	functions  []int
	made       []*types.TypeName
	setsDelete bool
}

type graph struct {
	*program
	all      []*function
	indices  map[types.Object]int
	mentions []mentions
	// registries lead to every type, and so are part of none.
	registries map[int]bool
}

var typeName = regexp.MustCompile(`^[a-z][a-z0-9-]*_[a-z0-9_-]+$`)

// resources finds the resource types, and the functions that each can reach. Those are its own that no other type
// reaches, or that are in a file where only it starts. Types with the same roots count as one.
func (p *program) resources(functions []*function) (all []resourceCode) {
	g := graph{p, functions, map[types.Object]int{}, nil, map[int]bool{}}
	for _, it := range functions {
		for _, name := range it.names() {
			if object := p.Defs[name]; object != nil {
				g.indices[object] = it.index
			}
		}
	}
	for _, it := range functions {
		g.mentions = append(g.mentions, g.mentioned(it.syntax))
	}
	var found []registration
	var reaches [][]int
	// Which types reach each function, start in it, and start in each file.
	reachedBy, rootOf, homeOf := claims{}, claims{}, claims{}
	for _, it := range g.registrations() {
		reached := g.reach(it.functions)
		if it.isManaged || it.setsDelete || slices.ContainsFunc(reached, func(f int) bool { return g.mentions[f].setsDelete }) {
			found, reaches = append(found, it), append(reaches, reached)
			reachedBy.add(it.key(), reached...)
			rootOf.add(it.key(), it.functions...)
		}
	}
	for root, key := range rootOf {
		if key != several {
			homeOf.add(key, functions[root].File)
		}
	}
	for index, it := range found {
		code, key := resourceCode{Name: it.name}, it.key()
		for _, f := range reaches[index] {
			if reachedBy[f] == key || homeOf[functions[f].File] == key {
				code.Own = append(code.Own, f)
			} else {
				code.Shared = append(code.Shared, f)
			}
		}
		all = append(all, code)
	}
	return all
}

func (it registration) key() string { return fmt.Sprint(it.functions) }

// claims holds, for each thing, the key of the one type that has claimed it.
type claims map[int]string

const several = "several"

func (c claims) add(key string, things ...int) {
	for _, thing := range things {
		if c[thing] == "" || c[thing] == key {
			c[thing] = key
		} else {
			c[thing] = several
		}
	}
}

func (g graph) reach(roots []int) (reached []int) {
	seen := map[int]bool{}
	for next := slices.Clone(roots); len(next) > 0; next = next[1:] {
		if it := next[0]; !seen[it] && !g.registries[it] {
			seen[it], reached, next = true, append(reached, it), append(next, g.mentions[it].functions...)
		}
	}
	slices.Sort(reached)
	return reached
}

// mentioned counts all the methods of a type that the code makes a value of, since an interface may call any.
func (g graph) mentioned(code ast.Node) (found mentions) {
	walk(code, func(node ast.Node, _ []ast.Node) {
		var made types.Type
		switch it := node.(type) {
		case *ast.Ident:
			found.functions = g.appendIndex(found.functions, g.Uses[it])
			if field, ok := g.Uses[it].(*types.Var); ok && field.IsField() && strings.HasPrefix(it.Name, "Delete") {
				found.setsDelete = found.setsDelete || strings.HasSuffix(field.Pkg().Path(), "helper/schema")
			}
		case *ast.CompositeLit:
			made = g.TypeOf(it)
		case *ast.CallExpr:
			if g.object(it.Fun) == types.Universe.Lookup("new") && len(it.Args) == 1 {
				made = g.TypeOf(it.Args[0])
			}
		}
		if named, ok := made.(*types.Named); ok && named.Obj().Pkg() != nil {
			found.made, found.functions = append(found.made, named.Obj()), append(found.functions, g.methods(named)...)
		}
	})
	slices.Sort(found.functions)
	found.functions = slices.Compact(found.functions)
	return found
}

func (g graph) methods(t *types.Named) (indices []int) {
	set := types.NewMethodSet(types.NewPointer(t))
	for i := 0; i < set.Len(); i++ {
		indices = g.appendIndex(indices, set.At(i).Obj())
	}
	return indices
}

func (g graph) appendIndex(indices []int, object types.Object) []int {
	if function, ok := object.(*types.Func); ok {
		object = function.Origin()
	}
	if index, ok := g.indices[object]; ok {
		return append(indices, index)
	}
	return indices
}

func (g graph) registrations() (all []registration) {
	for _, function := range g.all {
		if it, ok := g.byMetadata(function); ok {
			all = append(all, it)
		}
		before := len(all)
		walk(function.syntax, func(node ast.Node, _ []ast.Node) {
			if it, ok := g.byTable(node); ok {
				all = append(all, it)
				// A resource's own function may name its type once.
				g.registries[function.index] = len(all) > before+1
			}
		})
	}
	return all
}

// byMetadata reads the Plugin Framework's `resp.TypeName = req.ProviderTypeName + "_thing"`.
func (g graph) byMetadata(function *function) (it registration, ok bool) {
	method, ok := g.Defs[function.names()[0]].(*types.Func)
	if !ok || method.Name() != "Metadata" {
		return it, false
	}
	signature := method.Type().(*types.Signature)
	if signature.Recv() == nil || signature.Params().Len() != 3 || !isNamed(signature.Params().At(1).Type(), "/resource.MetadataRequest") {
		return it, false
	}
	ast.Inspect(function.syntax, func(node ast.Node) bool {
		expression, _ := node.(ast.Expr)
		text, isText := g.text(expression)
		if name := strings.TrimLeft(strings.TrimPrefix(text, "%s"), "_"); name != "" {
			it.name = name
		}
		return !isText
	})
	receiver := signature.Recv().Type()
	if pointer, ok := receiver.(*types.Pointer); ok {
		receiver = pointer.Elem()
	}
	named, ok := receiver.(*types.Named)
	if !ok {
		return it, false
	}
	it.functions, it.isManaged = g.methods(named), true
	for index, other := range g.mentions {
		// Its constructor, but not a list of all resources, nor `var _ resource.Resource = &thing{}`.
		if declaration, ok := g.all[index].syntax.(*ast.FuncDecl); ok && declaration.Recv == nil && slices.Contains(other.made, named.Obj()) {
			it.functions = append(it.functions, index)
		}
	}
	return it, it.name != ""
}

// byTable reads a type's name beside what makes a resource: in a map, a struct, an assignment or a call.
func (g graph) byTable(node ast.Node) (it registration, ok bool) {
	var parts []ast.Expr
	switch node := node.(type) {
	case *ast.KeyValueExpr:
		parts = []ast.Expr{node.Key, node.Value}
	case *ast.CallExpr:
		parts = node.Args
	case *ast.AssignStmt:
		if entry, ok := node.Lhs[0].(*ast.IndexExpr); ok {
			parts = []ast.Expr{entry.Index, node.Rhs[0]}
		}
	case *ast.CompositeLit:
		for _, element := range node.Elts {
			if field, ok := element.(*ast.KeyValueExpr); ok && g.object(field.Key) != nil && g.Types[field.Key].Value == nil {
				parts = append(parts, field.Value)
			}
		}
	}
	for _, part := range parts {
		if text, _ := g.text(part); it.name == "" && typeName.MatchString(text) {
			it.name = text
		}
	}
	if it.name == "" {
		return it, false
	}
	for _, part := range parts {
		ast.Inspect(part, func(node ast.Node) bool {
			expression, _ := node.(ast.Expr)
			made := g.Types[expression].Type
			if function, isFunction := made.(*types.Signature); isFunction && function.Results().Len() > 0 {
				made = function.Results().At(0).Type()
			}
			it.isManaged = it.isManaged || isNamed(made, "/resource.Resource") || isNamed(made, "/resource.ResourceWithConfigure")
			ok = ok || it.isManaged || isNamed(made, "helper/schema.Resource")
			// A nested block is a schema.Resource too.
			return !isNamed(made, "helper/schema.Schema")
		})
	}
	if ok {
		it.mentions = g.mentioned(node)
	}
	return it, ok && len(it.functions) > 0
}
