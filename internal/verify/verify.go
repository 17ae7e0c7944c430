// Package verify compares generated code with plain evaluation, on every back end and number of threads.
package verify

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/scandetect/scandetect/internal/codegen"
	"github.com/scandetect/scandetect/internal/compiler"
	"github.com/scandetect/scandetect/internal/data"
	"github.com/scandetect/scandetect/internal/driver"
	"github.com/scandetect/scandetect/internal/sample"
	"github.com/scandetect/scandetect/lang/eval"
	"github.com/scandetect/scandetect/lang/ir"
	"github.com/scandetect/scandetect/lang/poly"
)

const (
	longestBoundary = 1 << 16
	mostPoints      = 300_007
	fewPoints       = 1100 // up to here, each size meets every kind of data
)

// Summary says what was compared.
type Summary struct {
	Sizes, Trials int
	Faults        int     // the trials that end in a run-time error
	Ordinary      []Tally // over ordinary data
	Awkward       []Tally

	Accuracy []Accuracy       // on ordinary data
	Largest  map[string]int64 // the parameters at which that was measured
}

// Run verifies a system, compiled with some options and also strictly. It stops at the first difference, with an error
// that wraps a *Failure. It calls progress with the share of the work that is done.
func Run(sys *ir.System, options compiler.Options, seed uint64, progress func(float64)) (_ *Summary, err error) {
	defer poly.Catch(&err)
	sizer := sample.NewSizer(sys)
	sizes := chooseSizes(sys, sizer)
	if err := eval.CheckFits(sys, sizes[len(sizes)-1]); err != nil {
		return nil, err
	}
	rig, variants, err := build(sys, options)
	if err != nil {
		return nil, err
	}
	defer rig.Close()
	ordinary, _, err := sample.Ordinary(sys, nil)
	if err != nil {
		return nil, err
	}

	summary := &Summary{Sizes: len(sizes)}
	var reference *Reference // of the latest trial
	try := func(params map[string]int64, recipe sample.Recipe) error {
		inputs, err := recipe.Inputs(sys, params, seed<<32+uint64(summary.Trials), nil)
		if err != nil {
			return err
		}
		reference = Evaluate(&driver.Arguments{System: sys, Params: params, Inputs: inputs}, 0)
		if summary.Trials++; reference.Fault != nil {
			summary.Faults++
		}
		if err := rig.Try(reference, variants); err != nil {
			failure := shrink(reference.args, err, func(args *driver.Arguments) error {
				if smaller := rig.Try(Evaluate(args, 0), variants); !rig.crashed {
					return smaller
				}
				return nil
			})
			const message = "%s: the generated code differs from plain evaluation with %s and %s (seed %d),\nand %w"
			return fmt.Errorf(message, sys.File, data.FormatParams(sys, params), recipe.Name, seed, failure)
		}
		return nil
	}
	for k, params := range sizes {
		progress(float64(k) / float64(2*len(sizes)))
		if err := try(params, ordinary); err != nil {
			return nil, err
		}
	}
	summary.Ordinary, summary.Largest = rig.TakeTallies(), reference.args.Params
	if summary.Accuracy, err = rig.measure(reference, variants[0]); err != nil {
		return nil, err
	}
	for k, params := range sizes {
		progress(float64(len(sizes)+k) / float64(2*len(sizes)))
		recipes := ordinary.Awkward()
		if sizer.Points(params) > fewPoints && k < len(sizes)-1 {
			recipes = recipes[k%len(recipes):][:1]
		}
		for _, recipe := range recipes {
			if err := try(params, recipe); err != nil {
				return nil, err
			}
		}
	}
	summary.Awkward = rig.TakeTallies()
	return summary, nil
}

// TakeTallies returns the tallies, and starts them afresh.
func (rig *Rig) TakeTallies() []Tally {
	taken := slices.Clone(rig.Tallies)
	for k, tally := range taken {
		rig.Tallies[k] = Tally{BackEnd: tally.BackEnd}
	}
	return taken
}

// AddVariant compiles a system into a module.
func AddVariant(module *driver.Module, name string, sys *ir.System, options compiler.Options) (Variant, error) {
	program, err := compiler.Compile(sys, options)
	if err != nil {
		return Variant{}, err
	}
	variant := Variant{Name: name}
	if !options.Strict {
		variant.Regrouped = RegroupedBy(program)
	}
	// With these thresholds, sizes that the evaluator can follow reach threads and the loops for data in memory.
	module.Tuning.MinShared, module.Tuning.CachedBytes = codegen.LeastShared, 1<<20
	variant.Function, _, err = module.Add(program)
	return variant, err
}

func build(sys *ir.System, options compiler.Options) (*Rig, []Variant, error) {
	var module driver.Module
	var variants []Variant
	for _, strict := range slices.Compact([]bool{options.Strict, true}) {
		name := "default"
		if options.Strict = strict; strict {
			name = "strict"
		}
		variant, err := AddVariant(&module, name, sys, options)
		if err != nil {
			return nil, nil, err
		}
		variants = append(variants, variant)
	}
	binary, err := module.Build(driver.SIMD)
	if err != nil {
		return nil, nil, err
	}
	rig, err := Start(binary)
	return rig, variants, err
}

// chooseSizes returns parameter values, in order of work, that put each parameter in turn around each power of two.
// Lanes, groups of vectors and blocks all end there. The offsets lean upwards, as a line's first points often
// have branches of their own.
func chooseSizes(sys *ir.System, sizer sample.Sizer) []map[string]int64 {
	lengths := []int64{0, 1, 2}
	for power := int64(4); power <= longestBoundary; power *= 2 {
		lengths = append(lengths, power-1, power+1, power+2)
		if power <= 4096 {
			lengths = append(lengths, power, power+3)
		}
	}
	sizes := []map[string]int64{sizer.Within(nil, mostPoints)}
	add := func(params map[string]int64) {
		isSame := func(other map[string]int64) bool { return maps.Equal(other, params) }
		if sizer.Points(params) <= mostPoints && !slices.ContainsFunc(sizes, isSame) {
			sizes = append(sizes, params)
		}
	}
	for k, length := range append(lengths, mostPoints) {
		others := []int64{1, 17, 2, 67, 5, 32, 3}[k%7]
		if length > fewPoints {
			others = 1 + others%3
		} else {
			add(sizer.Near(nil, min(length, 131)))
		}
		for _, name := range sys.Params {
			add(sizer.Near(map[string]int64{name: length}, others))
		}
	}
	slices.SortStableFunc(sizes, func(a, b map[string]int64) int {
		return cmp.Compare(sizer.Points(a), sizer.Points(b))
	})
	return sizes
}
