package main

// The part of verify that compares the equations of Go functions with the functions themselves.

import (
	"errors"
	"fmt"
	"go/ast"
	"slices"

	"github.com/scandetect/scandetect/internal/atomicfile"
	"github.com/scandetect/scandetect/internal/harness"
	"github.com/scandetect/scandetect/internal/load"
	"github.com/scandetect/scandetect/internal/loops/golang"
)

// compareAllOriginals passes over the functions that are refused, unless one was asked for by name.
func (c verifyCommand) compareAllOriginals() error {
	files, patterns := c.split()
	faults := []error{files.each(func(path string) error {
		if !load.IsGo(path) {
			return fmt.Errorf("%s is not Go, so its original cannot be called", path)
		}
		file, err := load.ReadLoops(path)
		if err != nil {
			return err
		}
		functions, err := file.Select(c.Func)
		if err == nil && c.Func != "" {
			_, err = file.Source(functions[0])
		}
		if err != nil {
			return err
		}
		return c.compareOriginals(file.Go, modelled(functions))
	})}
	if patterns != nil && !interrupted(faults) {
		loaded, err := golang.LoadPatterns(patterns)
		faults = append(faults, err)
		for _, pkg := range loaded {
			var functions []*load.Function
			for _, syntax := range slices.DeleteFunc(slices.Clone(pkg.Files), ast.IsGenerated) {
				named, _ := load.GoFile(pkg, syntax).Select(c.Func) // most files have none of that name
				functions = append(functions, named...)
			}
			if faults = append(faults, c.compareOriginals(pkg, modelled(functions))); interrupted(faults) {
				break
			}
		}
	}
	return errors.Join(faults...)
}

// modelled returns those of the functions that have equations and can be called.
func modelled(functions []*load.Function) (chosen []*golang.Function) {
	for _, f := range functions {
		if f.Go.Decl.Name.Name != "_" && f.Name != "init" && f.Outcome().Refusal == nil {
			chosen = append(chosen, f.Go)
		}
	}
	return chosen
}

func (c verifyCommand) compareOriginals(pkg *golang.Package, functions []*golang.Function) error {
	if len(functions) == 0 {
		return nil
	}
	status := showStatus("building the original")
	originals, err := harness.Build(pkg, functions)
	if status.clear(); err != nil {
		return err
	}
	defer originals.Close()
	var faults []error
	for _, f := range functions {
		place := pkg.Fset.PositionFor(f.Decl.Name.Pos(), false)
		if calls, err := originals.Check(f, c.Seed); errors.Is(err, atomicfile.ErrInterrupted) {
			return err
		} else if err != nil {
			faults = append(faults, fmt.Errorf("%v: %s: %w", place, f.Name, err))
		} else {
			fmt.Printf("%s:%d: the equations of %s agree with the function itself on %d calls.\n",
				place.Filename, place.Line, f.Name, calls)
		}
	}
	return errors.Join(faults...)
}
