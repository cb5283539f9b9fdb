package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// counters names the package that is added to the provider's module.
const counters = "planproofcounters"

// Its bytes are a file that all the provider's processes map, so they outlive one that crashes or is killed.
const countersSource = `package planproofcounters

import (
	"os"
	"syscall"
)

var Count = open(%d)

func open(size int) []byte {
	if file, err := os.OpenFile(os.Getenv("PLANPROOF_COUNTERS"), os.O_RDWR, 0); err == nil {
		defer file.Close()
		if info, err := file.Stat(); err == nil && info.Size() == int64(size) {
			if shared, err := syscall.Mmap(int(file.Fd()), 0, size, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_SHARED); err == nil {
				return shared
			}
		}
	}
	return make([]byte, size)
}

func Mark(block int) bool {
	Count[block] = 1
	return true
}
`

type block struct {
	Function   int   `json:"function"`
	Start      place `json:"start"`
	End        place `json:"end"`
	Statements int   `json:"statements"`
	IsOperand  bool  `json:"is_operand"`
}

// instrument writes a copy of each file with counters, and the overlay that puts the copies in their place.
func (p *program) instrument(scratch string) (blocks []block, overlay string, err error) {
	covered, err := p.cover()
	if err != nil {
		return nil, "", err
	}
	copies := map[string][]byte{}
	for index, f := range p.files {
		before := len(blocks)
		text, err := p.rewrite(f, covered[index], &blocks)
		if err != nil {
			return nil, "", err
		} else if len(blocks) > before {
			copies[f.absolute] = text
		}
	}
	copies[filepath.Join(p.main.Module.Dir, counters, "counters.go")] = fmt.Appendf(nil, countersSource, len(blocks))
	replaced := map[string]string{}
	for path, text := range copies {
		replaced[path] = filepath.Join(scratch, fmt.Sprintf("%d.copy", len(replaced)))
		if err := os.WriteFile(replaced[path], text, 0o600); err != nil {
			return nil, "", err
		}
	}
	overlay = filepath.Join(scratch, "overlay.json")
	encoded, _ := json.Marshal(map[string]any{"Replace": replaced})
	return blocks, overlay, os.WriteFile(overlay, encoded, 0o600)
}

// cover has Go's own tool put counters into each file, so that the blocks are those of `go test -cover`.
func (p *program) cover() ([][]byte, error) {
	tool, err := run("go", "tool", "-n", "cover")
	if err != nil {
		return nil, err
	}
	covered, failures := make([][]byte, len(p.files)), make([]error, len(p.files))
	var all sync.WaitGroup
	turns := make(chan struct{}, runtime.NumCPU())
	for index := range p.files {
		all.Add(1)
		turns <- struct{}{}
		go func(index int) {
			defer all.Done()
			covered[index], failures[index] = run(strings.TrimSpace(string(tool)), "-mode=set", "-var="+counters, p.files[index].absolute)
			<-turns
		}(index)
	}
	all.Wait()
	return covered, errors.Join(failures...)
}

type edit struct {
	from, to token.Pos
	text     string
}

// rewrite points the cover tool's counters at ours, and adds one to each right operand of && and ||, so that a case
// that meets half a condition is new too. No line moves.
func (p *program) rewrite(f *file, covered []byte, blocks *[]block) ([]byte, error) {
	// The tool puts a line before a byte order mark, which may only come first.
	covered = bytes.Replace(covered, []byte("\ufeff"), nil, 1)
	syntax, err := parser.ParseFile(token.NewFileSet(), f.absolute, covered, parser.SkipObjectResolution)
	if err != nil {
		return nil, err
	}
	first, table := len(*blocks), syntax.Decls[len(syntax.Decls)-1]
	for _, it := range readTable(table) {
		it.Function = p.functionAt(f, it.Start)
		f.blocks, *blocks = append(f.blocks, len(*blocks)), append(*blocks, it)
	}
	slices.SortStableFunc(f.blocks, func(a, b int) int { return (*blocks)[a].Start.compare((*blocks)[b].Start) })

	edits := []edit{
		{syntax.Name.End(), syntax.Name.End(), fmt.Sprintf("; import %q", p.main.Module.Path+"/"+counters)},
		{table.Pos(), table.End(), ""},
	}
	walk(syntax, func(node ast.Node, _ []ast.Node) {
		if it, ok := node.(*ast.IndexExpr); ok && string(covered[it.X.Pos()-1:it.X.End()-1]) == counters+".Count" {
			edits = append(edits, edit{it.Index.Pos(), it.Index.End(), strconv.Itoa(first + number(it.Index))})
		}
	})
	f.operands = map[ast.Expr]int{}
	originals := operands(f.syntax)
	for index, it := range operands(syntax) {
		// A comparison is an untyped bool, and so suits an operand of any type.
		edits = append(edits, edit{it.Pos(), it.Pos(), fmt.Sprintf("(%s.Mark(%d) == true && (", counters, len(*blocks))}, edit{it.End(), it.End(), "))"})
		start, end := p.place(originals[index].Pos()), p.place(originals[index].End())
		f.operands[originals[index]], *blocks = len(*blocks), append(*blocks, block{p.functionAt(f, start), start, end, 0, true})
	}

	slices.SortStableFunc(edits, func(a, b edit) int { return int(a.from - b.from) })
	var text []byte
	done := token.Pos(1)
	for _, it := range edits {
		text, done = append(append(text, covered[done-1:it.from-1]...), it.text...), it.to
	}
	return append(text, covered[done-1:]...), nil
}

// readTable reads the variable that the cover tool adds last. It has three numbers for the place of each block.
func readTable(table ast.Decl) (blocks []block) {
	fields := table.(*ast.GenDecl).Specs[0].(*ast.ValueSpec).Values[0].(*ast.CompositeLit).Elts
	column := func(field int) []ast.Expr { return fields[field].(*ast.KeyValueExpr).Value.(*ast.CompositeLit).Elts }
	for index, statements := range column(1) {
		at := column(0)[3*index:]
		start, end := place{number(at[0]), number(at[2]) & 0xffff}, place{number(at[1]), number(at[2]) >> 16}
		blocks = append(blocks, block{Start: start, End: end, Statements: number(statements)})
	}
	return blocks
}

func number(expression ast.Expr) int {
	value, _ := strconv.ParseInt(expression.(*ast.BasicLit).Value, 0, 64)
	return int(value)
}

func operands(syntax *ast.File) (all []ast.Expr) {
	ast.Inspect(syntax, func(node ast.Node) bool {
		if it, ok := node.(*ast.BinaryExpr); ok && isLogical(it) {
			all = append(all, it.Y)
		}
		declaration, ok := node.(*ast.GenDecl)
		return !ok || declaration.Tok != token.CONST
	})
	return all
}
