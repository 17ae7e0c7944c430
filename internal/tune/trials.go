package tune

// Building choices, and timing them.

import (
	"fmt"
	"slices"
	"time"

	"github.com/scandetect/scandetect/internal/bench"
	"github.com/scandetect/scandetect/internal/codegen"
	"github.com/scandetect/scandetect/internal/compiler"
	"github.com/scandetect/scandetect/internal/data"
	"github.com/scandetect/scandetect/internal/driver"
	"github.com/scandetect/scandetect/internal/sample"
	"github.com/scandetect/scandetect/internal/verify"
	"github.com/scandetect/scandetect/lang/eval"
)

// Progress is told what is going on, and the share of the work that is done.
type Progress func(doing string, done float64)

// part returns the progress of the work between two shares.
func (p Progress) part(from, to float64) Progress {
	return func(doing string, done float64) { p(doing, from+(to-from)*done) }
}

// The paces: to find the contenders among many, and to tell those apart.
var (
	heat  = bench.Pace{Turn: 300 * time.Microsecond, Rounds: 6, Behind: 1.25}
	final = bench.Pace{Turn: 700 * time.Microsecond, Rounds: 10, Behind: 1.25}
)

// timer measures some choices.
type timer func(choices []Choice, sizes []Size, pace bench.Pace, progress Progress) (table, error)

// trials is the timer that runs generated code.
type trials struct {
	*subject
	program *compiler.Program
	inputs  map[string]eval.Array // those that the user gave
	recipe  sample.Recipe
}

func newTrials(s *subject, inputs map[string]eval.Array) (_ *trials, err error) {
	t := &trials{subject: s, inputs: inputs}
	if t.program, err = compiler.Compile(s.source.System, s.options); err != nil {
		return nil, err
	}
	var ordinary bool
	if t.recipe, ordinary, err = sample.Ordinary(s.source.System, inputs); !ordinary {
		s.note("the made-up data meets extreme values, which can distort times: give NAME=VALUE or --input")
	}
	return t, err
}

// add generates the function for some rules.
func (t *trials) add(module *driver.Module, rules []Rule) (driver.Function, error) {
	options := t.options
	var err error
	if options.Variants, err = t.variants(rules); err != nil {
		return 0, err
	}
	// The program gathers the other equations that it meets, so each is scheduled once.
	if t.program, err = t.program.WithVariants(options); err != nil {
		return 0, err
	}
	function, _, err := module.Add(t.program)
	return function, err
}

// field is some choices that have been built, and are ready to run.
type field struct {
	*trials
	process     *driver.Process
	contestants []bench.Contestant // those whose code differs
	places      []int              // of each choice among them
}

// build adds some choices to a module, and starts it. The first is the one that the others must agree with.
func (t *trials) build(module *driver.Module, choices []Choice, progress Progress) (*field, error) {
	f := &field{trials: t}
	for k, choice := range choices {
		progress("generating", 0.3*float64(k)/float64(len(choices)))
		// Building is most of the cost, so a trial has only the back end that will run.
		module.Omitted = "avx512"
		if min(widestVector(), choice.Over(t.machine).Over(codegen.DefaultTuning).VectorBits) == 512 {
			module.Omitted = "avx2"
		}
		function, err := t.add(module, []Rule{{Choice: choice}})
		if err != nil {
			return nil, err
		}
		place := slices.IndexFunc(f.contestants, func(c bench.Contestant) bool { return c.Function == function })
		if place < 0 {
			place = len(f.contestants)
			name := "the variant " + choice.String()
			f.contestants = append(f.contestants, bench.Contestant{Name: name, Function: function})
		}
		f.places = append(f.places, place)
	}
	progress("building", 0.3)
	binary, err := module.Build(driver.SIMD)
	if err != nil {
		return nil, err
	}
	if f.process, err = driver.Start(binary); err != nil {
		return nil, err
	}
	for k := range f.contestants {
		f.contestants[k].Process = f.process
	}
	return f, nil
}

// race makes up the data for a size and times all the contestants on it. If it is to check, they must first agree.
func (f *field) race(size Size, pace bench.Pace, check bool) (args *driver.Arguments, times []float64, err error) {
	sys := f.source.System
	if err := driver.CheckMemory(f.program, size.Params, 1); err != nil {
		return nil, nil, err
	}
	args = &driver.Arguments{System: sys, Params: size.Params}
	if args.Inputs, err = f.recipe.Inputs(sys, size.Params, 1, f.inputs); err == nil && check {
		_, err = bench.Agree(args, size.Points, verify.RegroupedBy(f.program), f.contestants)
	}
	if err == nil {
		times, err = bench.Time(args, f.contestants, pace)
	}
	if err != nil {
		return nil, nil, fmt.Errorf("%s: with %s: %w", sys.File, data.FormatParams(sys, size.Params), err)
	}
	return args, times, nil
}

// checkedPoints is enough for several blocks and threads. Past it, fetching the outputs would take longer than timing.
const checkedPoints = 1 << 19

func (t *trials) time(choices []Choice, sizes []Size, pace bench.Pace, progress Progress) (table, error) {
	f, err := t.build(new(driver.Module), choices, progress.part(0, 0.6))
	if err != nil {
		return table{}, err
	}
	defer f.process.Close()
	measured := table{sizes: sizes, choices: choices}
	for k, size := range sizes {
		progress("timing", 0.6+0.4*float64(k)/float64(len(sizes)))
		_, times, err := f.race(size, pace, k == 0 || size.Points <= checkedPoints)
		if err != nil {
			return table{}, err
		}
		var costs []float64
		for _, place := range f.places {
			costs = append(costs, times[place])
		}
		measured.costs = append(measured.costs, costs)
	}
	return measured, nil
}
