package main

import (
	"errors"
	"fmt"
	"os"
	"runtime/debug"
	"slices"

	"github.com/scandetect/scandetect"
	"github.com/scandetect/scandetect/internal/driver"
	"github.com/scandetect/scandetect/internal/gen"
)

type genCommand struct {
	someFiles
	compileFlags
	Output  string `short:"o" required:"" placeholder:"DIR" help:"The package's folder, inside a Go module."`
	Package string `placeholder:"NAME" help:"The package's name, if not the folder's."`
	Check   bool   `help:"Write nothing; list the files that are stale, and fail if there are any."`
}

func (c genCommand) Validate() error {
	if c.Package != "" && !gen.IsPackageName(c.Package) {
		return fmt.Errorf("--package: %q cannot name a Go package", c.Package)
	}
	return nil
}

func (c genCommand) Run() error {
	// Pricing kernels makes much garbage and keeps little, so collecting less often halves the time.
	debug.SetGCPercent(800)
	var programs []*scandetect.Program
	if err := c.each(func(path string) error {
		program, err := c.compile(path)
		programs = append(programs, program)
		return err
	}); err != nil {
		return err
	}
	plan, err := gen.NewPlan(programs, c.Output, c.Package)
	if err != nil {
		return err
	}
	if c.Check {
		var stale []error
		for _, path := range slices.Concat(plan.Write, plan.Remove) {
			stale = append(stale, fmt.Errorf("%s is stale", path))
		}
		return errors.Join(stale...)
	}
	if err := plan.Apply(); err != nil {
		return err
	}
	if !driver.UserEnablesSIMD() {
		fmt.Fprintln(os.Stderr, "note: GOEXPERIMENT=simd is not set; without it, Go builds only the portable back end")
	}
	return nil
}
