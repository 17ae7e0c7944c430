// Package compiler runs the stages in order: detect, schedule and codegen. It also compiles the systems that streams
// and ranks run.
package compiler

import (
	"fmt"
	"slices"

	"github.com/scandetect/scandetect/detect"
	"github.com/scandetect/scandetect/internal/codegen"
	"github.com/scandetect/scandetect/internal/schedule"
	"github.com/scandetect/scandetect/lang/ir"
)

// Options steer a compilation.
type Options struct {
	Strict  bool     // never regroup or fuse real arithmetic
	Disable []string // passes to turn off, by name

	// Variants, if there are any, overrule the cost model. Each call runs the first whose condition holds for its
	// sizes, or else the last.
	Variants []Variant
}

// Pass is a step of the compiler that can be turned off.
type Pass struct {
	Name, Doc string

	turnOff func(*settings)
}

type settings struct {
	detect   detect.Options
	schedule schedule.Options
}

// Passes returns the optional passes, in the order in which they run.
func Passes() []Pass {
	var passes []Pass
	for _, pass := range detect.Passes {
		passes = append(passes, Pass{pass.Name, pass.Doc, func(s *settings) { s.detect.Disabled[pass.Name] = true }})
	}
	return append(passes,
		Pass{"split", "reduce each row of a table on its own and then combine the rows, where that changes no bit",
			func(s *settings) { s.schedule.NoSplit = true }},
		Pass{"interchange", "nest loops so that the innermost runs through memory in order",
			func(s *settings) { s.schedule.NoInterchange = true }},
		Pass{"fuse", "run producers, consumers and readers of one array in one loop; without it, the thesis's steps",
			func(s *settings) { s.schedule.NoFuse, s.detect.Disabled["position"] = true, true }},
		Pass{"reverse", "run a loop backwards, so that it fuses with one that must",
			func(s *settings) { s.schedule.NoReverse = true }},
		Pass{"scalars", "scalar replacement: keep the latest values of a line in registers, as scans and gangs need",
			func(s *settings) { s.schedule.NoScalars = true }},
		Pass{"contract", "keep of a temporary only the rows or values that are still to be read",
			func(s *settings) { s.schedule.NoContract = true }},
		Pass{"across", "lanes across lines: run several rows of a nest together, one in each lane",
			func(s *settings) { s.schedule.NoAcross = true }},
		Pass{"skew", "let each row of a gang or a tile run behind the row before, where it needs that row's values",
			func(s *settings) { s.schedule.NoSkew = true }},
		Pass{"jam", "unroll and jam: run several rows in one turn of a loop, so that they share loads and results",
			func(s *settings) { s.schedule.NoJam = true }},
		Pass{"tile", "cut a nest into tiles that stay in the cache, which threads can take as a wavefront",
			func(s *settings) { s.schedule.NoTile = true }},
		Pass{"widths", "give narrow values narrow lanes, in a loop that has wider ones",
			func(s *settings) { s.schedule.NoWidths = true }},
		Pass{"threads", "share large loops among threads",
			func(s *settings) { s.schedule.NoThreads = true }},
	)
}

func (o Options) settings() (settings, error) {
	s := settings{detect: detect.Options{Strict: o.Strict, Disabled: map[string]bool{}}}
	passes := Passes()
	for _, name := range o.Disable {
		k := slices.IndexFunc(passes, func(pass Pass) bool { return pass.Name == name })
		if k < 0 {
			return s, fmt.Errorf("there is no pass named %q", name)
		}
		passes[k].turnOff(&s)
	}
	return s, nil
}

// Detect finds the scans and reductions of a system.
func Detect(sys *ir.System, options Options) (*detect.Result, error) {
	s, err := options.settings()
	if err != nil {
		return nil, err
	}
	return detect.Run(sys, s.detect)
}

// Program is a system that is ready for code generation.
type Program struct {
	Source    *ir.System
	Detection *detect.Result
	Schedule  *schedule.Schedule

	// AsWritten is set if the results of Schedule can be trusted only on some conditions, which may be its last output.
	// The generated function runs this schedule if they fail.
	AsWritten *schedule.Schedule

	whole    codegen.Variant // all the schedules, with no tuning
	options  Options
	variants []codegen.Variant
	rivals   []*Program // for the other equations that variants have
}

// Compile detects and schedules a system. If its points cannot be put in loops, the error wraps schedule.ErrNoOrder.
func Compile(sys *ir.System, options Options) (*Program, error) {
	return compile(sys, options, detect.Whole)
}

func compile(sys *ir.System, options Options, calls detect.Calls) (*Program, error) {
	s, err := options.settings()
	if err != nil {
		return nil, err
	}
	s.detect.Calls = calls
	p := &Program{Source: sys, options: options}
	if p.Detection, err = detect.Run(sys, s.detect); err != nil {
		return nil, err
	}
	var attempts []codegen.Attempt
	for _, attempt := range p.Detection.Attempts {
		scheduled, err := schedule.New(attempt.System, s.schedule)
		if err != nil {
			return nil, err
		}
		attempts = append(attempts,
			codegen.Attempt{Schedule: scheduled, Premise: attempt.Premise, Checked: attempt.Checked})
	}
	last := len(attempts) - 1
	p.Schedule = attempts[0].Schedule
	p.whole = codegen.Variant{Attempts: attempts[:last], Schedule: attempts[last].Schedule}
	if last > 0 {
		p.AsWritten = p.whole.Schedule
	}
	return p, p.addVariants(options)
}

// Generate writes the program as Go.
func (p *Program) Generate(options codegen.Options) (*codegen.Package, error) {
	if options.Plain {
		return codegen.Generate(p.whole.Schedule, options)
	}
	return codegen.GenerateVariants(p.variants, options)
}
