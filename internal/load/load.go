// Package load is the one path from a file in any language to a system, and to what its tuning directives name.
package load

import (
	"errors"
	"fmt"
	"go/ast"
	"path/filepath"
	"strings"
	"sync"

	"github.com/scandetect/scandetect/internal/loops"
	"github.com/scandetect/scandetect/internal/loops/c"
	"github.com/scandetect/scandetect/internal/loops/fortran"
	"github.com/scandetect/scandetect/internal/loops/golang"
	"github.com/scandetect/scandetect/internal/syntax"
	"github.com/scandetect/scandetect/lang"
	"github.com/scandetect/scandetect/lang/ir"
)

// frontEnds holds the reader for each extension of loop code, other than Go's.
var frontEnds = map[string]func(path string, text []byte) ([]*loops.Candidate, error){
	".c": c.Read,
	".f": fortran.Read, ".for": fortran.Read, ".ftn": fortran.Read, ".f77": fortran.Read,
	".f90": fortran.Read, ".f95": fortran.Read, ".f03": fortran.Read, ".f08": fortran.Read,
}

// IsGo reports whether a path names a Go file.
func IsGo(path string) bool { return filepath.Ext(path) == ".go" }

// IsLoopCode reports whether a path names a file of Go, C or Fortran. Any other file is read as a system.
func IsLoopCode(path string) bool {
	return IsGo(path) || frontEnds[strings.ToLower(filepath.Ext(path))] != nil
}

// Source is a system, and what it was read from.
type Source struct {
	System *ir.System
	Text   []byte

	// These are nil for a .sys file.
	File     *File
	Function *Function
	Model    *loops.Model
}

// System reads and checks a .sys file, or models the one function of a file that holds loops.
func System(path string) (*ir.System, error) {
	source, err := Open(path, "")
	if err != nil {
		return nil, err
	}
	return source.System, nil
}

// Open is System with the choice of a function, as [File.One] takes it.
func Open(path, function string) (*Source, error) {
	if IsLoopCode(path) {
		file, err := ReadLoops(path)
		if err != nil {
			return nil, err
		}
		chosen, err := file.One(function)
		if err != nil {
			return nil, err
		}
		return file.Source(chosen)
	} else if function != "" {
		return nil, &ChoiceError{path + " is a system, and has no functions to choose from"}
	}
	text, err := syntax.ReadFile(path)
	if err != nil {
		return nil, err
	}
	sys, err := lang.Parse(path, text)
	if err != nil {
		return nil, err
	}
	return &Source{System: sys, Text: text}, nil
}

// File is loop code.
type File struct {
	Path      string
	Text      []byte
	Functions []*Function // those that hold loops; a generic one once for each of its numeric types

	// These are nil for other languages.
	Go       *golang.Package
	GoSyntax *ast.File
}

// Function is a function that holds loops, or one of those loops alone.
type Function struct {
	Name   string
	IsPart bool
	Go     *golang.Function // nil for other languages

	Outcome func() loops.Outcome // translates it, the first time that it is called
	Parts   func() []*Function   // the outermost of its loops that can be modelled alone

	line int // where it starts, unless it is Go
}

// ReadLoops reads a file of Go, C or Fortran. It translates nothing yet.
func ReadLoops(path string) (*File, error) {
	text, err := syntax.ReadFile(path)
	if err != nil {
		return nil, err
	} else if len(text) > lang.MaxFileSize {
		return nil, fmt.Errorf("%s:1:1: the file is larger than the limit of %d MiB", path, lang.MaxFileSize>>20)
	}
	file := &File{Path: path, Text: text}
	if IsGo(path) {
		if file.Go, file.GoSyntax, err = golang.Load(path, text); err != nil {
			return nil, file.Explain(err)
		}
		file.Functions = fromGo(file.Go.Functions(file.GoSyntax))
		return file, nil
	}
	read := frontEnds[strings.ToLower(filepath.Ext(path))]
	if read == nil {
		return nil, fmt.Errorf("%s is not a file of Go, C or Fortran", path)
	}
	candidates, err := read(path, text)
	if err != nil {
		return nil, err
	}
	for _, candidate := range candidates {
		file.Functions = append(file.Functions, fromCandidate(candidate, false))
	}
	return file, nil
}

// GoFile is ReadLoops for a file of a package that has been type-checked. The result has no text.
func GoFile(pkg *golang.Package, syntax *ast.File) *File {
	path := pkg.Fset.File(syntax.Pos()).Name()
	return &File{Path: path, Functions: fromGo(pkg.Functions(syntax)), Go: pkg, GoSyntax: syntax}
}

func fromGo(functions []*golang.Function) (all []*Function) {
	for _, f := range functions {
		parts := func() []*Function { return fromGo(f.Parts()) }
		all = append(all, &Function{Name: f.Name, IsPart: f.Loop != nil, Go: f, Outcome: f.Outcome, Parts: parts})
	}
	return all
}

func fromCandidate(candidate *loops.Candidate, isPart bool) *Function {
	parts := func() (modelled []*Function) {
		for _, inner := range candidate.Parts {
			if part := fromCandidate(inner, true); part.Outcome().Refusal == nil {
				modelled = append(modelled, part)
			} else {
				modelled = append(modelled, part.Parts()...)
			}
		}
		return modelled
	}
	return &Function{
		Name: candidate.Name, IsPart: isPart, Outcome: sync.OnceValue(candidate.Translate), Parts: parts,
		line: candidate.Pos.Line,
	}
}

// Source models one of the file's functions.
func (f *File) Source(function *Function) (*Source, error) {
	outcome := function.Outcome()
	if outcome.Refusal != nil {
		return nil, f.Explain(outcome.Refusal)
	}
	return &Source{outcome.Model.System, f.Text, f, function, outcome.Model}, nil
}

// Explain adds the line of the source, above a caret, to an error that is a refusal.
func (f *File) Explain(err error) error {
	if refusal, ok := errors.AsType[*loops.Refusal](err); ok && refusal.File == f.Path {
		if quoted := syntax.Quote(f.Text, refusal.Pos); quoted != "" {
			return fmt.Errorf("%w\n%s", err, quoted)
		}
	}
	return err
}
