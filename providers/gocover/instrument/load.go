package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"go/ast"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// listed is a package as `go list` gives it.
type listed struct {
	ImportPath, Name, Dir, Export    string
	GoFiles, CgoFiles, Imports, Deps []string
	Module                           *struct {
		Path, Dir string
		Main      bool
	}
}

// program is the part of the provider that is in its own module.
type program struct {
	main      listed
	files     []*file
	positions *token.FileSet
	types.Info
}

type file struct {
	Path        string `json:"path"`
	ProfileName string `json:"profile_name"`

	absolute  string
	syntax    *ast.File
	functions []*function
	// The blocks that the cover tool found, in the order of the text, and the one of each right operand of && or ||.
	blocks   []int
	operands map[ast.Expr]int
}

func list(arguments ...string) (all []listed, err error) {
	printed, err := run(append([]string{"go", "list", "-buildvcs=false", "-json"}, arguments...)...)
	for decoder := json.NewDecoder(bytes.NewReader(printed)); err == nil && decoder.More(); {
		all = append(all, listed{})
		err = decoder.Decode(&all[len(all)-1])
	}
	return all, err
}

// findMain gives the package in the working directory, or else the one command under it that serves a provider.
func findMain() (string, error) {
	if here, err := list("-e", "."); err == nil && len(here) == 1 && here[0].Name == "main" {
		return ".", nil
	}
	all, err := list("-e", "./...")
	if err != nil {
		return "", err
	}
	var commands []string
	for _, it := range all {
		if it.Name == "main" && slices.Contains(it.Deps, "github.com/hashicorp/go-plugin") {
			commands = append(commands, it.Dir)
		}
	}
	if len(commands) == 0 {
		return "", errors.New("it has no main package that serves a provider")
	} else if len(commands) > 1 {
		return "", fmt.Errorf("it has several main packages, so name one of these folders:\n%s", strings.Join(commands, "\n"))
	}
	return commands[0], nil
}

type importerFunc func(string) (*types.Package, error)

func (f importerFunc) Import(path string) (*types.Package, error) { return f(path) }

func load() (*program, error) {
	command, err := findMain()
	if err != nil {
		return nil, err
	}
	all, err := list("-deps", command)
	if err != nil {
		return nil, err
	}
	p := &program{main: all[len(all)-1], positions: token.NewFileSet(), Info: types.Info{
		Types: map[ast.Expr]types.TypeAndValue{}, Defs: map[*ast.Ident]types.Object{}, Uses: map[*ast.Ident]types.Object{},
	}}
	if p.main.Module == nil {
		return nil, errors.New("it is not in a Go module")
	}
	own := slices.DeleteFunc(all, func(it listed) bool { return it.Module == nil || !it.Module.Main })
	compiled, err := p.dependencies(own)
	if err != nil {
		return nil, err
	}
	checked := map[string]*types.Package{}
	// What is wrong with the code is for the compiler to say.
	checker := types.Config{FakeImportC: true, Error: func(error) {}, Importer: importerFunc(func(path string) (*types.Package, error) {
		if known := checked[path]; known != nil {
			return known, nil
		}
		return compiled.Import(path)
	})}
	for _, it := range own {
		var syntax []*ast.File
		for _, name := range slices.Concat(it.GoFiles, it.CgoFiles) {
			f := &file{ProfileName: it.ImportPath + "/" + name, absolute: filepath.Join(it.Dir, name)}
			if f.Path, err = filepath.Rel(p.main.Module.Dir, f.absolute); err != nil {
				return nil, err
			}
			if f.syntax, err = parser.ParseFile(p.positions, f.absolute, nil, parser.SkipObjectResolution); err != nil {
				return nil, err
			}
			p.files, syntax = append(p.files, f), append(syntax, f.syntax)
		}
		checked[it.ImportPath], _ = checker.Check(it.ImportPath, p.positions, syntax, &p.Info)
	}
	return p, nil
}

// dependencies compiles what the provider imports, as the build must anyway, and reads the types from that.
func (p *program) dependencies(own []listed) (types.Importer, error) {
	wanted, skipped := []string{"errors"}, map[string]bool{"C": true, "unsafe": true}
	for _, it := range own {
		skipped[it.ImportPath] = true
		for _, path := range it.Imports {
			if !skipped[path] {
				wanted, skipped[path] = append(wanted, path), true
			}
		}
	}
	all, err := list(append([]string{"-export"}, wanted...)...)
	exports := map[string]string{}
	for _, it := range all {
		exports[it.ImportPath] = it.Export
	}
	return importer.ForCompiler(p.positions, "gc", func(path string) (io.ReadCloser, error) { return os.Open(exports[path]) }), err
}
