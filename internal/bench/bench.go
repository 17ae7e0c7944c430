// Package bench times generated code beside the plain Go loop.
package bench

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"sync"

	"github.com/scandetect/scandetect/internal/compiler"
	"github.com/scandetect/scandetect/internal/data"
	"github.com/scandetect/scandetect/internal/driver"
	"github.com/scandetect/scandetect/internal/sample"
	"github.com/scandetect/scandetect/internal/verify"
	"github.com/scandetect/scandetect/lang/eval"
	"github.com/scandetect/scandetect/lang/ir"
	"github.com/scandetect/scandetect/lang/poly"
)

// The entries of a race that are not generated kernels.
const (
	plainLoop  = "plain loop"
	memoryRoof = "memory roof"
)

// Race is the timings at one size. The first is the plain loop's.
type Race struct {
	Name    string
	Params  map[string]int64
	Points  float64
	Bytes   int // of the inputs and outputs
	Timings []Timing
}

// PerPoint returns the nanoseconds of one point.
func (r Race) PerPoint(t Timing) float64 { return t.Nanoseconds() / max(r.Points, 1) }

// SpeedUp compares a timing with the plain loop's.
func (r Race) SpeedUp(t Timing) float64 { return r.Timings[0].Nanoseconds() / t.Nanoseconds() }

// Timing is what one contestant did.
type Timing struct {
	Code, BackEnd string // the plain loop and the roof have no back end
	Threads       int
	Samples       []float64 // the nanoseconds of one call, each time that the race was held
	Replayed      int64     // blocks, in one call
}

// Nanoseconds returns the best of the samples.
func (t Timing) Nanoseconds() float64 { return slices.Min(t.Samples) }

// Bench is a system that is built and ready to be timed.
type Bench struct {
	Ways     []string // how each kernel runs
	Ordinary bool     // whether the made-up data keeps clear of errors, overflow and subnormals

	program     *compiler.Program
	sweep       Sweep
	races       []Race
	given       map[string]eval.Array
	recipe      sample.Recipe
	processes   []*driver.Process
	contestants []Contestant
	labels      []Timing
}

// New builds a program and chooses its data. Whatever is given replaces what would be made up.
func New(program *compiler.Program, given *data.Inputs, sweep Sweep) (_ *Bench, err error) {
	defer poly.Catch(&err)
	sweep.Points, sweep.Threads = ascending(sweep.Points), ascending(sweep.Threads)
	b := &Bench{program: program, sweep: sweep}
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
	for _, points := range b.sweep.Points {
		params := sizer.Within(fixed, points)
		maps.Copy(params, fixed)
		if err := eval.CheckParams(sys, params); err != nil {
			return err
		}
		if err := driver.CheckMemory(b.program, params, 2); err != nil {
			return err
		}
		if len(b.races) == 0 || !maps.Equal(b.races[len(b.races)-1].Params, params) {
			name := cmp.Or(sizeNames[points], fmt.Sprintf("up to %d points", points))
			b.races = append(b.races, Race{Name: name, Params: params, Points: sizer.Points(params)})
		}
	}
	if len(b.races) == 1 && len(b.sweep.Points) > 1 {
		b.races[0].Name = "as given"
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
			b.enter(Timing{Code: plainLoop, Threads: 1}, process, plain)
		}
		for _, threads := range b.sweep.Threads {
			b.enter(Timing{Code: names[k], BackEnd: process.BackEnd, Threads: threads}, process, fast)
		}
	}
	return nil
}

func (b *Bench) enter(label Timing, process *driver.Process, function driver.Function) {
	b.labels = append(b.labels, label)
	b.contestants = append(b.contestants, Contestant{"the " + label.Code, process, function, label.Threads})
}

// Run holds the races, and reports each as it ends. Progress is told what is next, and the share that is done.
func (b *Bench) Run(progress func(doing string, done float64), report func(Race)) (Results, error) {
	sys := b.program.Source
	results := Results{System: sys}
	for k, race := range b.races {
		size := data.FormatParams(sys, race.Params)
		err := b.hold(&race, func(held int) {
			progress(size, float64(k*b.sweep.Count+held)/float64(len(b.races)*b.sweep.Count))
		})
		if err != nil {
			return results, fmt.Errorf("%s: with %s: %w", sys.File, size, err)
		}
		results.Races = append(results.Races, race)
		report(race)
	}
	return results, nil
}

func (b *Bench) hold(race *Race, progress func(held int)) error {
	progress(0)
	sys := b.program.Source
	inputs, err := b.recipe.Inputs(sys, race.Params, 1, b.given)
	if err != nil {
		return err
	}
	args := &driver.Arguments{System: sys, Params: race.Params, Inputs: inputs}
	replayed, err := Agree(args, race.Points, verify.RegroupedBy(b.program), b.contestants)
	if err != nil {
		return err
	}
	traffic, err := newTraffic(args)
	if err != nil {
		return err
	}
	race.Bytes, race.Timings = traffic.bytes, slices.Clone(b.labels)
	for k, blocks := range replayed {
		race.Timings[k].Replayed = blocks
	}
	for _, threads := range b.sweep.Threads {
		race.Timings = append(race.Timings, Timing{Code: memoryRoof, Threads: threads})
	}
	for held := range b.sweep.Count {
		nanoseconds, err := Time(args, b.contestants, Thorough)
		if err != nil {
			return err
		}
		roof := math.Inf(1)
		for _, threads := range b.sweep.Threads {
			roof = min(roof, traffic.roof(threads, Thorough)) // a kernel too may leave threads idle
			nanoseconds = append(nanoseconds, roof)
		}
		for k, sample := range nanoseconds {
			race.Timings[k].Samples = append(race.Timings[k].Samples, sample)
		}
		progress(held + 1)
	}
	return nil
}
