package sample

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/scandetect/scandetect/internal/loops"
	"github.com/scandetect/scandetect/lang/eval"
	"github.com/scandetect/scandetect/lang/ir"
)

// ErrNotAssumed is the error for arguments that break what a Model assumes.
var ErrNotAssumed = errors.New("the model does not cover these arguments")

// Evaluate runs a Model by plain evaluation, and returns the arguments as it leaves them, with its results.
func Evaluate(model *loops.Model, arguments Data) (Data, error) {
	params := map[string]int64{}
	var value func(*ir.Expr) ir.Value
	value = func(e *ir.Expr) ir.Value {
		switch e.Op {
		case ir.OpRead:
			return arguments[e.Name].At(0)
		case ir.OpIndex:
			return ir.Value(e.Affine.Eval(nil, params))
		}
		result, err := compute(e, value)
		if err != nil {
			panic(fmt.Sprintf("an assumption of %s faults: %v", model.Function.Name, err))
		}
		return result
	}
	for _, p := range model.Parameters {
		switch {
		case p.Argument == nil && !value(p.Defined).Bool():
			return nil, ErrNotAssumed
		case p.Argument == nil:
			params[p.Name] = value(p.Formula).Int()
		case len(p.Argument.Bounds) > 0:
			params[p.Name] = int64(arguments[p.Argument.Name].Shape[p.Dimension])
		default:
			params[p.Name] = arguments[p.Argument.Name].At(0).Int()
		}
	}
	isBroken := func(p loops.Precondition) bool { return !value(p.Condition).Bool() }
	if !model.Assumed.Contains(nil, params) || slices.ContainsFunc(model.Preconditions, isBroken) {
		return nil, ErrNotAssumed
	}
	return run(model, params, arguments)
}

func run(model *loops.Model, params map[string]int64, arguments Data) (Data, error) {
	inputs, results := Data{}, maps.Clone(arguments)
	for _, b := range model.Bindings {
		if b.Input == nil {
			continue
		}
		shape, err := eval.Shape(b.Input, params)
		if err != nil {
			return nil, err
		}
		box, whole := eval.NewArray(b.Input.Type, shape), arguments[b.Variable.Name]
		if !overlay(box, whole, func(inBox, inWhole int) { box.Set(inBox, whole.At(inWhole)) }) {
			return nil, ErrNotAssumed
		}
		inputs[b.Input.Name] = box
	}
	outputs, err := eval.Run(model.System, params, inputs)
	if err != nil {
		return nil, err
	}
	for _, b := range model.Bindings {
		if b.Output == nil {
			continue
		}
		box, whole := outputs[b.Output.Name], arguments[b.Variable.Name]
		if whole.Data = slices.Clone(whole.Data); b.Variable.Kind == loops.Result {
			whole = box
		} else if !overlay(box, whole, func(inBox, inWhole int) { whole.Set(inWhole, box.At(inBox)) }) {
			return nil, ErrNotAssumed
		}
		results[b.Variable.Name] = whole
	}
	return results, nil
}

// overlay pairs each cell of a box with that of the whole array, and reports whether the array holds the box.
func overlay(box, whole eval.Array, pair func(inBox, inWhole int)) bool {
	if len(box.Shape) != len(whole.Shape) { // the array is flat
		box.Shape = []int{box.Len()}
	}
	for cell := range box.Len() {
		rest, inWhole, stride := cell, 0, 1
		for k, extent := range slices.Backward(box.Shape) {
			if extent > whole.Shape[k] {
				return false
			}
			rest, inWhole, stride = rest/extent, inWhole+rest%extent*stride, stride*whole.Shape[k]
		}
		pair(cell, inWhole)
	}
	return true
}

// Compare returns an error unless got has each array of want, with the same bits. Any NaN equals any NaN.
func Compare(got, want Data) error {
	for _, name := range slices.Sorted(maps.Keys(want)) {
		g, w := got[name], want[name]
		if len(g.Data) != len(w.Data) {
			return fmt.Errorf("%s has the shape %v, not %v", name, g.Shape, w.Shape)
		}
		for k := range w.Len() {
			if x, y := g.At(k).Format(w.Type), w.At(k).Format(w.Type); x != y {
				return fmt.Errorf("cell %d of %s is %s, not %s", k, name, x, y)
			}
		}
	}
	return nil
}
