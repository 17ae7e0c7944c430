package corpus_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/scandetect/scandetect/internal/data"
	"github.com/scandetect/scandetect/internal/driver"
	"github.com/scandetect/scandetect/internal/sample"
	"github.com/scandetect/scandetect/lang"
	"github.com/scandetect/scandetect/lang/eval"
	"github.com/scandetect/scandetect/lang/ir"
)

const (
	threadedPoints = 300_007 // enough for several threads
	awkwardPoints  = 6000    // up to here, awkward data is tried too
)

// trial is one set of arguments for a file's system.
type trial struct {
	name     string
	args     *driver.Arguments
	ordinary bool
}

// trials calls try with each set of arguments in turn, so that only one is in memory.
func (f *file) trials(t *testing.T, mostPoints float64, try func(trial)) {
	ordinary, _, err := sample.Ordinary(f.system, nil)
	check(t, err)
	sizer := sample.NewSizer(f.system)
	for seed, params := range f.chooseSizes(sizer) {
		points := sizer.Points(params)
		if points > mostPoints {
			continue
		}
		recipes := []sample.Recipe{ordinary}
		if points <= awkwardPoints {
			recipes = append(recipes, ordinary.Awkward()...)
		}
		for k, recipe := range recipes {
			var stated map[string]eval.Array
			if k == 0 {
				stated = f.statedInputs(t, params)
			}
			inputs, err := recipe.Inputs(f.system, params, uint64(seed), stated)
			check(t, err)
			name := data.FormatParams(f.system, params) + " and " + recipe.Name
			try(trial{name, &driver.Arguments{System: f.system, Params: params, Inputs: inputs}, k == 0})
		}
	}
}

func (f *file) chooseSizes(sizer sample.Sizer) []map[string]int64 {
	if f.sizes != nil {
		return f.sizes
	}
	var sizes []map[string]int64
	for _, size := range []int64{0, 1, 2, 9, 67} {
		sizes = append(sizes, sizer.Near(nil, size))
	}
	for _, name := range f.system.Params {
		if params := sizer.Near(map[string]int64{name: 1501}, 3); sizer.Points(params) <= threadedPoints {
			sizes = append(sizes, params)
		}
	}
	sizes = append(sizes, sizer.Within(nil, 5003), sizer.Within(nil, threadedPoints))
	return slices.CompactFunc(sizes, maps.Equal)
}

// statedInputs evaluates each data directive, as a system of one equation.
func (f *file) statedInputs(t *testing.T, params map[string]int64) map[string]eval.Array {
	inputs := map[string]eval.Array{}
	for _, name := range slices.Sorted(maps.Keys(f.data)) {
		v := f.system.ByName()[name]
		if v == nil || v.Role != ir.Input {
			t.Fatalf("data: %s is not an input", name)
		}
		var declarations, domain string
		if len(f.system.Params) > 0 {
			declarations = "param " + strings.Join(f.system.Params, ", ") + ";"
		}
		if len(v.Indices) > 0 {
			domain = v.Domain.Format(v.Indices) + " of"
		}
		const template = "system data; %s input random : %s real; output %s : %[2]s %[4]v;\n%s;"
		sys, err := lang.Parse("data", fmt.Appendf(nil, template, declarations, domain, name, v.Type, f.data[name]))
		check(t, err)
		shape, err := eval.Shape(v, params)
		check(t, err)
		random, source := eval.NewArray(ir.Real, shape), rand.New(rand.NewPCG(1, uint64(len(inputs))))
		for k := range random.Len() {
			random.Set(k, ir.Real.Round(source.Float64()))
		}
		outputs, err := eval.Run(sys, params, map[string]eval.Array{"random": random})
		check(t, err)
		inputs[name] = outputs[name]
	}
	return inputs
}
