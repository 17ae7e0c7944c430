// Package bench times generated code beside the plain Go loop.
package bench

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/scandetect/scandetect"
	"github.com/scandetect/scandetect/internal/data"
	"github.com/scandetect/scandetect/internal/driver"
	"github.com/scandetect/scandetect/internal/sample"
	"github.com/scandetect/scandetect/internal/verify"
	"github.com/scandetect/scandetect/lang/eval"
	"github.com/scandetect/scandetect/lang/ir"
	"github.com/scandetect/scandetect/lang/poly"
)

var sizes = []struct {
	name   string
	points int
}{{"tiny", 16}, {"in cache", 1 << 14}, {"large", 1 << 23}}

// Race is the timings at one size. The first is the plain loop's.
type Race struct {
	Name    string
	Params  map[string]int64
	Points  float64
	Timings []Timing
}

// Timing is the best that one contestant did.
type Timing struct {
	Code, BackEnd string // the plain loop has no back end
	Threads       int
	Nanoseconds   float64 // for one call
	Replayed      int64   // blocks, in one call
}

// Bench is a system that is built and ready to be timed.
type Bench struct {
	Ways     []string // how each kernel runs
	Ordinary bool     // whether the made-up data keeps clear of errors, overflow and subnormals

	program     *scandetect.Program
	races       []Race
	given       map[string]eval.Array
	recipe      sample.Recipe
	processes   []*driver.Process
	contestants []Contestant
	labels      []Timing
}

// New builds a program and chooses its data. Whatever is given replaces what would be made up.
func New(program *scandetect.Program, given *data.Inputs) (_ *Bench, err error) {
	defer poly.Catch(&err)
	b := &Bench{program: program}
	if err := b.chooseData(given); err != nil {
		return nil, err
	}
	if err := b.start(); err != nil {
		b.Close()
		return nil, err
	}
	return b, nil
}

// Close ends the drivers.
func (b *Bench) Close() {
	for _, process := range b.processes {
		process.Close()
	}
}

func (b *Bench) chooseData(given *data.Inputs) error {
	sys := b.program.Source
	fixed, err := given.Params()
	if err != nil {
		return err
	}
	sizer := sample.NewSizer(b.program.Detection.System)
	for _, size := range sizes {
		params := sizer.Within(fixed, size.points)
		maps.Copy(params, fixed)
		if err := eval.CheckParams(sys, params); err != nil {
			return err
		}
		if err := driver.CheckMemory(b.program, params, 2); err != nil {
			return err
		}
		if last := len(b.races) - 1; last >= 0 && maps.Equal(b.races[last].Params, params) {
			b.races[last].Name = "as given"
		} else {
			b.races = append(b.races, Race{Name: size.name, Params: params, Points: sizer.Points(params)})
		}
	}
	if b.given, err = given.Arrays(b.races[0].Params); err != nil {
		return err
	}
	if len(b.given) == len(sys.WithRole(ir.Input)) {
		b.Ordinary = true
		return nil
	}
	b.recipe, b.Ordinary, err = sample.Ordinary(sys, b.given)
	return err
}

func (b *Bench) start() error {
	var module driver.Module
	fast, generated, err := module.Add(b.program)
	if err != nil {
		return err
	}
	b.Ways = generated.Ways
	plain, err := module.AddPlain(b.program)
	if err != nil {
		return err
	}

	var (
		flavours = [...]driver.Flavour{driver.Portable, driver.SIMD}
		names    = [...]string{"default build", "SIMD build"}
		binaries [len(flavours)]string
		faults   [len(flavours)]error
		builds   sync.WaitGroup
	)
	for k, flavour := range flavours {
		builds.Go(func() { binaries[k], faults[k] = module.Build(flavour) })
	}
	builds.Wait()
	if err := cmp.Or(faults[:]...); err != nil {
		return err
	}
	for k, binary := range binaries {
		process, err := driver.Start(binary)
		if err != nil {
			return err
		}
		if b.processes = append(b.processes, process); k == 0 {
			b.enter(Timing{Code: "plain loop", Threads: 1}, process, plain)
		}
		for _, threads := range slices.Compact([]int{1, process.Threads}) {
			b.enter(Timing{Code: names[k], BackEnd: process.BackEnd, Threads: threads}, process, fast)
		}
	}
	return nil
}

func (b *Bench) enter(label Timing, process *driver.Process, function driver.Function) {
	b.labels = append(b.labels, label)
	b.contestants = append(b.contestants, Contestant{"the " + label.Code, process, function, label.Threads})
}

// Run holds a race at each size, and reports each as it ends.
func (b *Bench) Run(report func(Race)) error {
	sys := b.program.Source
	for _, race := range b.races {
		inputs, err := b.recipe.Inputs(sys, race.Params, 1, b.given)
		if err != nil {
			return err
		}
		args := &driver.Arguments{System: sys, Params: race.Params, Inputs: inputs}
		if race.Timings, err = b.hold(args, race.Points); err != nil {
			return fmt.Errorf("%s: with %s: %w", sys.File, data.FormatParams(sys, race.Params), err)
		}
		report(race)
	}
	return nil
}

func (b *Bench) hold(args *driver.Arguments, points float64) ([]Timing, error) {
	replayed, err := Agree(args, points, verify.RegroupedBy(b.program), b.contestants)
	if err != nil {
		return nil, err
	}
	nanoseconds, err := Time(args, b.contestants, Thorough)
	if err != nil {
		return nil, err
	}
	timings := slices.Clone(b.labels)
	for k := range timings {
		timings[k].Nanoseconds, timings[k].Replayed = nanoseconds[k], replayed[k]
	}
	return timings, nil
}
