package binding

// Arguments that are the system's arrays exactly, and so need no copy that is cut or pasted.

import (
	"slices"

	"github.com/scandetect/scandetect/internal/data"
	"github.com/scandetect/scandetect/internal/loops"
	"github.com/scandetect/scandetect/internal/loops/golang"
	"github.com/scandetect/scandetect/lang/eval"
	"github.com/scandetect/scandetect/lang/ir"
)

// WholeInputs returns the name of the argument for each input of the system that is all of one.
func (c *Call) WholeInputs() map[string]string {
	arguments := map[string]string{}
	for _, b := range c.model.Bindings {
		if _, given := c.shapeOf(b.Variable); given && b.Input != nil {
			if _, whole := c.shapeIfWhole(b, b.Input); whole {
				arguments[b.Input.Name] = b.Variable.Name
			}
		}
	}
	return arguments
}

// ReadsAll reports whether each argument that was given, and that the code reads, is all of an input.
func (c *Call) ReadsAll() bool {
	whole := c.WholeInputs()
	return !slices.ContainsFunc(c.model.Bindings, func(b loops.Binding) bool {
		_, given := c.shapeOf(b.Variable)
		return given && b.Input != nil && whole[b.Input.Name] == ""
	})
}

// WholeOutputs returns the call's outputs with no data, and the name of each in the system. It returns nothing unless
// each is just an output of the system. f is nil for other languages than Go.
func (c *Call) WholeOutputs(f *golang.Function) (outputs []data.Named, names []string) {
	if f != nil {
		translation, _ := f.Translate()
		if slices.ContainsFunc(translation.Results, func(result golang.Result) bool {
			return result.Low != nil || HandedBack(translation, result) != nil
		}) {
			return nil, nil
		}
	}
	for _, b := range c.model.Bindings {
		if b.Output == nil {
			if b.Variable.IsArgument() {
				continue
			}
			return nil, nil
		}
		shape, whole := c.shapeIfWhole(b, b.Output)
		if !whole {
			return nil, nil
		}
		array := eval.Array{Type: b.Output.Type, Shape: shape}
		outputs, names = append(outputs, data.Named{Name: b.Variable.Name, Array: array}), append(names, b.Output.Name)
	}
	return outputs, names
}

func (c *Call) shapeIfWhole(b loops.Binding, v *ir.Variable) (shape []int, whole bool) {
	box, err := eval.Shape(v, c.Params)
	if err != nil {
		return nil, false
	}
	shape = c.wholeShape(b, box)
	return shape, data.Count(shape) == data.Count(box)
}
