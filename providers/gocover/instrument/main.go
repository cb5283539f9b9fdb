// Command instrument builds the provider in the working directory with a counter in each block of its code, and prints
// what it knows of that code as JSON. The source is not changed: the build reads copies, through an overlay.
//
//	instrument SCRATCH_FOLDER BINARY
package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// code is the type of that name in the Rust crate. An index into one of its lists stands for the element.
type code struct {
	Files     []*file        `json:"files,omitempty"`
	Functions []*function    `json:"functions,omitempty"`
	Blocks    []block        `json:"blocks,omitempty"`
	Constants []literal      `json:"constants,omitempty"`
	Resources []resourceCode `json:"resources,omitempty"`
}

func main() {
	if err := build(os.Args[1], os.Args[2]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func build(scratch, binary string) error {
	program, err := load()
	if err != nil {
		return err
	}
	functions := program.functions()
	blocks, overlay, err := program.instrument(scratch)
	if err != nil {
		return err
	}
	if _, err := run("go", "build", "-buildvcs=false", "-overlay", overlay, "-o", binary, program.main.ImportPath); err != nil {
		// The compiler's words on the author's own text are the more useful.
		if _, plain := run("go", "build", "-buildvcs=false", "-o", filepath.Join(scratch, "plain"), program.main.ImportPath); plain != nil {
			return plain
		}
		return fmt.Errorf("it builds, but not with counters: %w", err)
	}
	return json.NewEncoder(os.Stdout).Encode(code{
		program.files, functions, blocks, program.literals(functions, blocks), program.resources(functions),
	})
}

func run(command ...string) ([]byte, error) {
	var said bytes.Buffer
	process := exec.Command(command[0], command[1:]...)
	process.Stderr = &said
	printed, err := process.Output()
	if err != nil && said.Len() > 0 {
		return nil, fmt.Errorf("%s", strings.TrimSpace(said.String()))
	}
	return printed, err
}
