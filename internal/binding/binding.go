// Package binding calls the model of loop code as one would call the code: it takes arguments by their own names and in
// their own shapes, and gives back the written arguments and the results.
package binding

import (
	"errors"
	"fmt"
	"slices"

	"github.com/scandetect/scandetect/internal/data"
	"github.com/scandetect/scandetect/internal/loops"
	"github.com/scandetect/scandetect/lang/eval"
	"github.com/scandetect/scandetect/lang/ir"
	"github.com/scandetect/scandetect/lang/poly"
)

// Given holds values by name. Shapes come apart from values, so that sizes are known before anything large is read.
type Given interface {
	Shape(name string) (shape []int, given bool)
	Array(name string, t ir.Type) (eval.Array, error)
}

// Signature returns a system with an input for each name that may be given, as package data needs to find them.
func Signature(model *loops.Model) *ir.System {
	sys := &ir.System{Name: model.Function.Name}
	add := func(name string, t ir.Type, rank int) {
		if !slices.ContainsFunc(sys.Variables, func(v *ir.Variable) bool { return v.Name == name }) {
			input := &ir.Variable{Name: name, Role: ir.Input, Type: t, Domain: poly.Where(rank)}
			sys.Variables = append(sys.Variables, input)
		}
	}
	for _, b := range model.Bindings {
		if b.Variable.IsArgument() {
			add(b.Variable.Name, b.Variable.Type, len(b.Variable.Bounds))
		}
	}
	for _, p := range model.Parameters {
		if isLength(p) {
			add(p.Name, ir.Int, 0)
		}
	}
	return sys
}

// Call is a model with arguments that it covers.
type Call struct {
	Params map[string]int64

	model   *loops.Model
	given   Given
	scalars map[string]ir.Value
}

// New finds the parameters, and checks that the model covers the call.
func New(model *loops.Model, given Given) (_ *Call, err error) {
	defer poly.Catch(&err)
	c := &Call{Params: map[string]int64{}, model: model, given: given, scalars: map[string]ir.Value{}}
	for _, step := range []func() error{c.checkComplete, c.readScalars, c.findParams, c.checkAssumptions, c.checkShapes} {
		if err := step(); err != nil {
			return nil, err
		}
	}
	return c, nil
}

func (c *Call) checkComplete() error {
	var faults []error
	for _, b := range c.model.Bindings {
		if _, given := c.given.Shape(b.Variable.Name); !given && b.Input != nil && !b.OnlyKept {
			faults = append(faults, data.Missing(b.Variable.Name))
		}
	}
	return errors.Join(faults...)
}

func (c *Call) readScalars() error {
	for _, b := range c.model.Bindings {
		if v := b.Variable; v.IsArgument() && len(v.Bounds) == 0 {
			value, given, err := c.readScalar(v.Name, v.Type)
			if err != nil {
				return err
			} else if given {
				c.scalars[v.Name] = value
			}
		}
	}
	return nil
}

func (c *Call) readScalar(name string, t ir.Type) (value ir.Value, given bool, err error) {
	shape, given := c.given.Shape(name)
	if !given {
		return 0, false, nil
	} else if data.Count(shape) != 1 {
		return 0, true, fmt.Errorf("%s has %s, but it must be a single value", name, data.DescribeShape(shape))
	}
	array, err := c.given.Array(name, t)
	if err != nil {
		return 0, true, err
	}
	return array.At(0), true, nil
}

// Box returns the variable of the system that has a binding's box, or nil if the code never touches it.
func Box(b loops.Binding) *ir.Variable {
	if b.Input != nil {
		return b.Input
	}
	return b.Output
}

// shapeOf returns the shape of what was given for an argument. A result never has one.
func (c *Call) shapeOf(v *loops.Variable) ([]int, bool) {
	if !v.IsArgument() {
		return nil, false
	}
	return c.given.Shape(v.Name)
}

func (c *Call) checkShapes() error {
	for _, b := range c.model.Bindings {
		shape, given := c.shapeOf(b.Variable)
		if !given || Box(b) == nil {
			continue
		}
		box, err := eval.Shape(Box(b), c.Params)
		if err != nil {
			return err
		}
		if _, fits := placeBox(b.Variable, shape, box); !fits {
			return fmt.Errorf("%s has %s, but with %s it must have %s", b.Variable.Name, data.DescribeShape(shape),
				c.formatParams(), data.DescribeShape(box))
		}
	}
	return nil
}

// Inputs returns the inputs of the system, but for some. One that only fills what the code leaves unwritten is zero if
// not given.
func (c *Call) Inputs(except ...string) (map[string]eval.Array, error) {
	inputs := map[string]eval.Array{}
	for _, b := range c.model.Bindings {
		if b.Input == nil || slices.Contains(except, b.Input.Name) {
			continue
		}
		box, err := eval.Shape(b.Input, c.Params)
		if err != nil {
			return nil, err
		}
		whole, err := c.whole(b, box)
		if err != nil {
			return nil, err
		}
		at, _ := placeBox(b.Variable, whole.Shape, box)
		inputs[b.Input.Name] = at.cut(whole)
	}
	return inputs, nil
}

// Outputs returns the written arguments, each whole and in the shape that it came in, and the results.
func (c *Call) Outputs(arrays map[string]eval.Array) ([]data.Named, error) {
	var outputs []data.Named
	for _, b := range c.model.Bindings {
		if b.Output == nil && b.Variable.IsArgument() {
			continue
		}
		array := eval.NewArray(b.Variable.Type, make([]int, len(b.Variable.Bounds))) // a result that is never set
		if b.Output != nil {
			array = arrays[b.Output.Name]
		}
		if shape := c.wholeShape(b, array.Shape); data.Count(shape) == array.Len() {
			array.Shape = shape
		} else {
			whole, err := c.whole(b, array.Shape)
			if err != nil {
				return nil, err
			}
			at, _ := placeBox(b.Variable, shape, array.Shape)
			array = at.paste(whole, array)
		}
		outputs = append(outputs, data.Named{Name: b.Variable.Name, Array: array})
	}
	return outputs, nil
}

// whole returns an argument as it was given, or else zeros.
func (c *Call) whole(b loops.Binding, box []int) (eval.Array, error) {
	if _, given := c.shapeOf(b.Variable); given {
		return c.given.Array(b.Variable.Name, b.Variable.Type)
	}
	return eval.NewArray(b.Variable.Type, c.wholeShape(b, box)), nil
}

// wholeShape returns the shape that was given, or else the least that holds the box and the lengths that are
// parameters.
func (c *Call) wholeShape(b loops.Binding, box []int) []int {
	if shape, given := c.shapeOf(b.Variable); given && len(b.Variable.Bounds) > 0 {
		return shape
	}
	shape := slices.Clone(box)
	for _, p := range c.model.Parameters {
		length := int(c.Params[p.Name])
		switch {
		case !isLength(p) || p.Argument != b.Variable:
		case !b.Flat:
			shape[p.Dimension] = max(shape[p.Dimension], length)
		case length > data.Count(box):
			shape = []int{length}
		}
	}
	return shape
}
