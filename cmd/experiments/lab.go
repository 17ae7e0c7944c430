package main

// Building the contestants of an experiment, and timing them.

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"time"

	"gonum.org/v1/gonum/floats"

	"github.com/scandetect/scandetect/internal/bench"
	"github.com/scandetect/scandetect/internal/codegen"
	"github.com/scandetect/scandetect/internal/compiler"
	"github.com/scandetect/scandetect/internal/driver"
	"github.com/scandetect/scandetect/internal/load"
	"github.com/scandetect/scandetect/internal/sample"
	"github.com/scandetect/scandetect/internal/tune"
	"github.com/scandetect/scandetect/internal/verify"
	"github.com/scandetect/scandetect/lang/eval"
	"github.com/scandetect/scandetect/lang/ir"
)

// lab is the state of one experiment's run.
type lab struct {
	quick bool
	notes []string
	given map[string]eval.Array // inputs that are not made up
}

// entry is a way to compile and run a system.
type entry struct {
	label    string
	plain    bool // the loop that one would write by hand
	disable  []string
	tuning   codegen.Tuning
	forced   bool // vectors, even where the cost model would keep the plain loop
	threaded bool // all the threads, and not one

	// These are for ranks.
	redistribute bool
	strip        int
}

var plainLoop = entry{label: "the plain loop", plain: true}

func (l *lab) note(text string) {
	if !slices.Contains(l.notes, text) {
		l.notes = append(l.notes, text)
	}
}

func machine() string {
	return fmt.Sprintf("%s, %d threads, %s", tune.Processor(), runtime.GOMAXPROCS(0), runtime.Version())
}

// open reads a file by its path in the checkout, from any folder of that.
func open(path string) (*ir.System, error) {
	folder, err := os.Getwd()
	for ; err == nil && folder != filepath.Dir(folder); folder = filepath.Dir(folder) {
		if _, err := os.Stat(filepath.Join(folder, path)); err == nil {
			return load.System(filepath.Join(folder, path))
		}
	}
	return nil, fmt.Errorf("%s is not here: run this in a checkout of scandetect", path)
}

// arguments makes up ordinary data for a system, with all its parameters at one size.
func (l *lab) arguments(sys *ir.System, size int64) (_ *driver.Arguments, points float64, _ error) {
	const quickPoints = 4096
	sizer := sample.NewSizer(sys)
	params := sizer.Near(nil, size)
	if l.quick && sizer.Points(params) > quickPoints {
		params = sizer.Within(nil, quickPoints)
	}
	recipe, ordinary, err := sample.Ordinary(sys, nil)
	if err != nil {
		return nil, 0, err
	} else if !ordinary {
		l.note("The data for " + sys.Name + " meets extreme values, which can distort times.")
	}
	inputs, err := recipe.Inputs(sys, params, 1, l.given)
	return &driver.Arguments{System: sys, Params: params, Inputs: inputs}, sizer.Points(params), err
}

func (l *lab) pace() bench.Pace {
	if l.quick {
		return bench.Pace{Turn: time.Microsecond, Rounds: 8}
	}
	return bench.Thorough
}

// times returns the nanoseconds of a call, for each entry at each size. All must first agree with the first.
func (l *lab) times(sys *ir.System, sizes []int64, entries ...entry) ([][]float64, error) {
	contestants, regrouped, err := start(sys, entries)
	if err != nil {
		return nil, err
	}
	defer contestants[0].Process.Close()
	times := make([][]float64, len(entries))
	for _, size := range sizes {
		args, points, err := l.arguments(sys, size)
		if err != nil {
			return nil, err
		}
		replayed, err := bench.Agree(args, points, regrouped, contestants)
		if err != nil {
			return nil, err
		}
		nanoseconds, err := bench.Time(args, contestants, l.pace())
		if err != nil {
			return nil, err
		}
		for k, e := range entries {
			if times[k] = append(times[k], nanoseconds[k]); replayed[k] > 0 {
				l.note(fmt.Sprintf("Blocks of %s were replayed in: %s.", sys.Name, e.label))
			}
		}
	}
	return times, nil
}

// speedUps returns a row for each entry: how many times as fast as the plain loop it is at each size.
func (l *lab) speedUps(path string, sizes []int64, entries ...entry) (rows []row, _ error) {
	sys, err := open(path)
	if err != nil {
		return nil, err
	}
	times, err := l.times(sys, sizes, append([]entry{plainLoop}, entries...)...)
	if err != nil {
		return nil, err
	}
	for k, e := range entries {
		gains := floats.DivTo(make([]float64, len(sizes)), times[0], times[k+1])
		rows = append(rows, row{label: e.label, values: gains})
	}
	return rows, nil
}

// reference is what the plain loop did.
type reference struct {
	outputs     map[string]eval.Array
	regrouped   map[string]bool
	nanoseconds float64
}

func (l *lab) plainly(args *driver.Arguments) (reference, error) {
	plain, regrouped, err := start(args.System, []entry{plainLoop})
	if err != nil {
		return reference{}, err
	}
	defer plain[0].Process.Close()
	result, err := plain[0].Process.Call(args, driver.Call{})
	if err := cmp.Or(err, result.Fault); err != nil {
		return reference{}, err
	}
	times, err := bench.Time(args, plain, l.pace())
	if err != nil {
		return reference{}, err
	}
	return reference{result.Outputs, regrouped, times[0]}, nil
}

// start builds some entries into one process. It also returns the outputs that any of them may round differently.
func start(sys *ir.System, entries []entry) (contestants []bench.Contestant, regrouped map[string]bool, _ error) {
	var module driver.Module
	regrouped = map[string]bool{}
	for _, e := range entries {
		program, err := compiler.Compile(sys, compiler.Options{Disable: e.disable})
		if err != nil {
			return nil, nil, err
		}
		for name, is := range verify.RegroupedBy(program) {
			regrouped[name] = regrouped[name] || is
		}
		c := bench.Contestant{Name: e.label, Threads: 1}
		if module.Tuning, module.AlwaysVectorise = e.tuning, e.forced; e.threaded {
			c.Threads = 0
		}
		var generated *codegen.Package
		if e.plain {
			c.Function, err = module.AddPlain(program)
		} else {
			c.Function, generated, err = module.Add(program)
		}
		if err != nil {
			return nil, nil, err
		} else if e.forced && len(generated.Vectorised) == 0 {
			return nil, nil, fmt.Errorf("%s: %s has no vector code", sys.Name, e.label)
		}
		contestants = append(contestants, c)
	}
	binary, err := module.Build(driver.SIMD)
	if err != nil {
		return nil, nil, err
	}
	process, err := driver.Start(binary)
	for k := range contestants {
		contestants[k].Process = process
	}
	return contestants, regrouped, err
}
