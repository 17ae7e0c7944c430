package run

import (
	"errors"
	"fmt"

	"github.com/scandetect/scandetect/internal/binding"
	"github.com/scandetect/scandetect/internal/data"
	"github.com/scandetect/scandetect/internal/load"
	"github.com/scandetect/scandetect/internal/loops"
	"github.com/scandetect/scandetect/lang/eval"
	"github.com/scandetect/scandetect/lang/ir"
)

// call leads from what the user gave to the system's own parameters and inputs, and back from its outputs.
type call struct {
	params  map[string]int64
	inputs  func(except ...string) (map[string]eval.Array, error)
	outputs func(map[string]eval.Array) ([]data.Named, error)

	wholeInputs map[string]string // the given name of each input that is just what was given
	// wholeOutputs returns the outputs with no data and their names in the system, if each is one of its own.
	wholeOutputs func() ([]data.Named, []string)
}

func newCall(source *load.Source, given *data.Inputs) (c call, err error) {
	if source.Model == nil {
		err = given.Fit(func() (err error) {
			c, err = callOfSystem(source.System, given)
			return err
		})
		return c, err
	}
	bound, err := bind(source.Model, given)
	if err != nil {
		return call{}, err
	}
	c = call{params: bound.Params, inputs: bound.Inputs, wholeInputs: bound.WholeInputs()}
	c.wholeOutputs = func() ([]data.Named, []string) { return bound.WholeOutputs(source.Function.Go) }
	c.outputs = func(arrays map[string]eval.Array) ([]data.Named, error) {
		outputs, err := bound.Outputs(arrays)
		if err != nil || source.Function.Go == nil {
			return outputs, err
		}
		return bound.WithHandedBack(source.Function.Go, outputs)
	}
	return c, nil
}

// bind prefers shapes with which the code reads each argument whole. Otherwise one column whose last value is missing
// would cut the others short.
func bind(model *loops.Model, given *data.Inputs) (bound *binding.Call, err error) {
	fit := func(whole bool) error {
		return given.Fit(func() (err error) {
			if bound, err = binding.New(model, given); err == nil && whole && !bound.ReadsAll() {
				return errors.New("an argument is longer than the code needs")
			}
			return err
		})
	}
	if fit(true) != nil {
		err = fit(false)
	}
	return bound, err
}

func callOfSystem(sys *ir.System, given *data.Inputs) (c call, err error) {
	if err := given.Complete(); err != nil {
		return c, err
	}
	params, err := given.Params()
	if err != nil {
		return c, err
	}
	if c, err = callWith(sys, given, params); err != nil {
		return c, err
	}
	return c, given.CheckShapes(params)
}

func callWith(sys *ir.System, given *data.Inputs, params map[string]int64) (c call, err error) {
	c.params = params
	for _, name := range sys.Params {
		if _, ok := c.params[name]; !ok {
			return c, fmt.Errorf("the shapes of the inputs do not determine the parameter %s: give %[1]s=VALUE", name)
		}
	}
	c.inputs = func(except ...string) (map[string]eval.Array, error) { return given.Arrays(c.params, except...) }
	c.outputs = func(arrays map[string]eval.Array) (outputs []data.Named, _ error) {
		for _, v := range sys.WithRole(ir.Output) {
			outputs = append(outputs, data.Named{Name: v.Name, Array: arrays[v.Name]})
		}
		return outputs, nil
	}
	c.wholeInputs = map[string]string{}
	for _, v := range sys.WithRole(ir.Input) {
		c.wholeInputs[v.Name] = v.Name
	}
	c.wholeOutputs = func() (outputs []data.Named, names []string) {
		for _, v := range sys.WithRole(ir.Output) {
			shape, err := eval.Shape(v, c.params)
			if err != nil {
				return nil, nil // the check of memory reports it
			}
			outputs = append(outputs, data.Named{Name: v.Name, Array: eval.Array{Type: v.Type, Shape: shape}})
			names = append(names, v.Name)
		}
		return outputs, names
	}
	return c, eval.CheckParams(sys, c.params)
}
