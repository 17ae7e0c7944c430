package run

import (
	"fmt"

	"github.com/scandetect/scandetect"
	"github.com/scandetect/scandetect/internal/binding"
	"github.com/scandetect/scandetect/internal/data"
	"github.com/scandetect/scandetect/lang/eval"
	"github.com/scandetect/scandetect/lang/ir"
)

// call leads from what the user gave to the system's own parameters and inputs, and back from its outputs.
type call struct {
	params  map[string]int64
	inputs  func() (map[string]eval.Array, error)
	outputs func(map[string]eval.Array) ([]data.Named, error)
}

func newCall(source *scandetect.Source, given *data.Inputs) (call, error) {
	if source.Model == nil {
		return callOfSystem(source.System, given)
	}
	bound, err := binding.New(source.Model, given)
	if err != nil {
		return call{}, err
	}
	return call{bound.Params, bound.Inputs, func(arrays map[string]eval.Array) ([]data.Named, error) {
		outputs, err := bound.Outputs(arrays)
		if err != nil || source.Function.Go == nil {
			return outputs, err
		}
		return bound.WithHandedBack(source.Function.Go, outputs)
	}}, nil
}

func callOfSystem(sys *ir.System, given *data.Inputs) (c call, err error) {
	if err := given.Complete(); err != nil {
		return c, err
	}
	if c.params, err = given.Params(); err != nil {
		return c, err
	}
	for _, name := range sys.Params {
		if _, ok := c.params[name]; !ok {
			return c, fmt.Errorf("the shapes of the inputs do not determine the parameter %s: give %[1]s=VALUE", name)
		}
	}
	c.inputs = func() (map[string]eval.Array, error) { return given.Arrays(c.params) }
	c.outputs = func(arrays map[string]eval.Array) (outputs []data.Named, _ error) {
		for _, v := range sys.WithRole(ir.Output) {
			outputs = append(outputs, data.Named{Name: v.Name, Array: arrays[v.Name]})
		}
		return outputs, nil
	}
	return c, eval.CheckParams(sys, c.params)
}
