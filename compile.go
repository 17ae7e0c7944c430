// Package scandetect compiles systems of equations over integer domains to vector, threaded Go. It finds the
// recurrences that are scans or reductions, schedules them, and generates code that keeps the promise about results.
//
// This package runs the stages in order. Those before the last can also be called alone: lang or, for loop code,
// lang/loops; then detect and schedule.
package scandetect

import (
	"github.com/scandetect/scandetect/codegen"
	"github.com/scandetect/scandetect/detect"
	generator "github.com/scandetect/scandetect/internal/codegen"
	"github.com/scandetect/scandetect/internal/compiler"
	"github.com/scandetect/scandetect/internal/load"
	"github.com/scandetect/scandetect/lang/ir"
	"github.com/scandetect/scandetect/schedule"
)

// Load reads and checks a .sys file, or models the one function that holds loops in a file of Go, C or Fortran.
func Load(path string) (*ir.System, error) { return load.System(path) }

// Options steer a compilation. Strict forbids regrouping or fusing real arithmetic, and Disable names the [Passes] to
// turn off. Variants overrule the cost model: each call runs the first whose condition holds, or else the last.
type Options = compiler.Options

// Variant is a way to run a system at some of its sizes. When is a bool that reads each parameter as a real scalar,
// and Tuning is a [codegen.Tuning]. System, if not nil, holds other equations for the same inputs and outputs.
type Variant = compiler.Variant

// Pass is a step of the compiler that can be turned off. It has a Name and a Doc.
type Pass = compiler.Pass

// Passes returns the optional passes, in the order in which they run.
func Passes() []Pass { return compiler.Passes() }

// Detect finds the scans and reductions of a system.
func Detect(sys *ir.System, options Options) (*detect.Result, error) {
	return compiler.Detect(sys, options)
}

// Program is a system that is ready for code generation.
type Program struct {
	Detection *detect.Result
	Schedule  *schedule.Schedule // the one that a call tries first

	compiled *compiler.Program
}

// Compile detects and schedules a system. If its points cannot be put in loops, the error wraps [schedule.ErrNoOrder].
func Compile(sys *ir.System, options Options) (*Program, error) {
	compiled, err := compiler.Compile(sys, options)
	if err != nil {
		return nil, err
	}
	return &Program{compiled.Detection, schedule.Outline(compiled.Schedule), compiled}, nil
}

// Generate writes the program as Go, with every check that its regrouped reals need.
func (p *Program) Generate(options codegen.Options) (*codegen.Package, error) {
	made, err := p.compiled.Generate(generator.Options{
		Package: options.Package, ImportPath: options.ImportPath, Function: options.Function, Plain: options.Plain,
		AlwaysVectorise: options.AlwaysVectorise, BackEnds: options.BackEnds, Tuning: options.Tuning,
	})
	if err != nil {
		return nil, err
	}
	return &codegen.Package{
		Function: made.Function, Files: made.Files, Runtime: made.Runtime, Ways: made.Ways, Vectorised: made.Vectorised,
	}, nil
}
