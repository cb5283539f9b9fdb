package main

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"regexp"
	"sort"
	"strconv"
)

// literal is a constant that the code compares something against.
type literal struct {
	Value      map[string]string `json:"value"`
	Comparison string            `json:"comparison"`
	Attribute  string            `json:"attribute,omitempty"`
	Function   int               `json:"function"`
	Block      *int              `json:"block"`
	Guards     *int              `json:"guards"`
}

// comparing are the functions whose constant arguments count, by how they compare.
var comparing = []struct {
	name       *regexp.Regexp
	comparison string
}{
	{regexp.MustCompile(`^strings\.(Has|Trim|Cut)Prefix$`), "prefix"},
	{regexp.MustCompile(`^strings\.(Has|Trim|Cut)Suffix$`), "suffix"},
	{regexp.MustCompile(`^strings\.(Contains|Count|Cut|Index|LastIndex|Split|SplitN|Replace|ReplaceAll)$`), "part"},
	{regexp.MustCompile(`\.(Equal|EqualFold|DeepEqual|Contains|StringInSlice|IntInSlice|OneOf|OneOfCaseInsensitive)$`), "equal"},
	{regexp.MustCompile(`\.(StringLen|Length|UTF8Length|Size)(Between|AtLeast|AtMost)$`), "length"},
	{regexp.MustCompile(`\.(Int|Float)?(Between|AtLeast|AtMost)$|^\.(min|max)$`), "order"},
}

// finder looks through one function at a time.
type finder struct {
	tracer
	blocks   []block
	function *function
	found    []literal
}

func (p *program) literals(functions []*function, blocks []block) []literal {
	f := finder{tracer: p.tracer(), blocks: blocks}
	for _, f.function = range functions {
		walk(f.function.syntax, f.visit)
	}
	return f.found
}

func (f *finder) visit(node ast.Node, around []ast.Node) {
	switch it := node.(type) {
	case *ast.BinaryExpr:
		comparison := map[token.Token]string{
			token.EQL: "equal", token.NEQ: "equal", token.LSS: "order", token.LEQ: "order", token.GTR: "order", token.GEQ: "order",
		}[it.Op]
		if comparison != "" {
			f.add(comparison, it.X, it.Y, node, around)
			f.add(comparison, it.Y, it.X, node, around)
		}
	case *ast.CaseClause:
		if choice, ok := around[len(around)-2].(*ast.SwitchStmt); ok && choice.Tag != nil {
			for _, value := range it.List {
				f.add("equal", choice.Tag, value, value, append(around[:len(around):len(around)], it))
			}
		}
	case *ast.IndexExpr:
		if table, ok := f.source(it.X).(*ast.CompositeLit); ok {
			for _, entry := range table.Elts {
				if entry, ok := entry.(*ast.KeyValueExpr); ok {
					f.add("equal", it.Index, entry.Key, node, around)
				}
			}
		}
	case *ast.CallExpr:
		f.visitCall(it, around)
	}
}

func (f *finder) visitCall(call *ast.CallExpr, around []ast.Node) {
	called := f.object(call.Fun)
	if called == nil {
		return
	}
	name := "." + called.Name()
	if called.Pkg() != nil {
		name = called.Pkg().Name() + name
	}
	for _, it := range comparing {
		if !it.name.MatchString(name) {
			continue
		}
		var subject ast.Expr
		if method, ok := call.Fun.(*ast.SelectorExpr); ok && f.Types[method.X].IsValue() {
			subject = method.X
		}
		var values []ast.Expr
		for _, argument := range call.Args {
			if held := f.constantsIn(argument); len(held) > 0 {
				values = append(values, held...)
			} else if f.Types[argument].Value == nil {
				subject = argument
			}
		}
		if it.comparison == "part" {
			values = values[:min(len(values), 1)]
		}
		for _, value := range values {
			f.add(it.comparison, subject, value, call, around)
		}
		return
	}
}

// constantsIn looks into lists, and into the Plugin Framework's `types.StringValue("a")`.
func (f *finder) constantsIn(expression ast.Expr) []ast.Expr {
	if value := f.Types[expression].Value; value != nil {
		return []ast.Expr{expression}
	}
	var inner []ast.Expr
	switch it := f.source(expression).(type) {
	case *ast.CompositeLit:
		inner = it.Elts
	case *ast.CallExpr:
		if called := f.object(it.Fun); called != nil && called.Pkg() != nil && called.Pkg().Name() == "types" {
			inner = it.Args
		}
	}
	var all []ast.Expr
	for _, it := range inner {
		if f.Types[it].Value != nil {
			all = append(all, it)
		}
	}
	return all
}

// add notes that `subject` is compared with `value` at `site`, if that is a constant that an input might have.
func (f *finder) add(comparison string, subject, value ast.Expr, site ast.Node, around []ast.Node) {
	known, named := f.Types[value], f.object(value)
	if known.Value == nil || f.Types[subject].Value != nil || named != nil && named.Pkg() != nil && named.Pkg().Path() == "net/http" {
		return
	}
	it := literal{Comparison: comparison, Function: f.function.index, Attribute: f.attribute(subject, around)}
	if call, ok := f.source(subject).(*ast.CallExpr); ok && f.object(call.Fun) == types.Universe.Lookup("len") {
		it.Comparison = "length"
	}
	switch number, _ := constant.Float64Val(constant.ToFloat(known.Value)); {
	case known.Value.Kind() == constant.String && constant.StringVal(known.Value) != "":
		it.Value = map[string]string{"text": constant.StringVal(known.Value)}
	case it.Comparison == "length" && number == 0:
		return
	case known.Value.Kind() == constant.Int:
		it.Value = map[string]string{"number": known.Value.ExactString()}
	case known.Value.Kind() == constant.Float:
		it.Value = map[string]string{"number": strconv.FormatFloat(number, 'f', -1, 64)}
	default:
		return
	}
	it.Block, it.Guards = f.blocksOf(site, around)
	f.found = append(f.found, it)
}

// blocksOf gives the block in which a comparison is made, and the one that its outcome leads into or past.
func (f *finder) blocksOf(site ast.Node, around []ast.Node) (holder, guarded *int) {
	file := f.files[f.function.File]
	// The block that starts last at or before a position, or with an offset of 1 the one after it.
	near := func(at token.Pos, offset int) *int {
		index := sort.Search(len(file.blocks), func(i int) bool { return f.blocks[file.blocks[i]].Start.compare(f.place(at)) > 0 }) - 1 + offset
		if index < 0 || index >= len(file.blocks) || f.blocks[file.blocks[index]].Function != f.function.index {
			return nil
		}
		return &file.blocks[index]
	}
	keep := func(slot **int, block *int) {
		if *slot == nil {
			*slot = block
		}
	}
	for index := len(around) - 1; index >= 0; site, index = around[index], index-1 {
		switch it := around[index].(type) {
		case *ast.BinaryExpr:
			if operand, ok := file.operands[it.Y]; ok && site == it.Y {
				keep(&holder, &operand)
			} else if ok {
				keep(&guarded, &operand)
			}
		case *ast.IfStmt:
			keep(&holder, near(it.Pos(), 0))
			keep(&guarded, near(it.Body.Lbrace-1, 1))
			return holder, guarded
		case *ast.CaseClause:
			if site.Pos() < it.Colon {
				keep(&holder, near(around[index-2].Pos(), 0))
				keep(&guarded, near(it.Colon-1, 1))
			} else {
				keep(&holder, near(site.Pos(), 0))
			}
			return holder, guarded
		case *ast.BlockStmt:
			keep(&holder, near(site.Pos(), 0))
			return holder, guarded
		}
	}
	return holder, guarded
}
