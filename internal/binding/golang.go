package binding

// The results of a Go function that are its arguments, or parts of them. A model has no output for those.

import (
	"cmp"
	"go/types"
	"slices"
	"strconv"
	"strings"

	"github.com/scandetect/scandetect/internal/data"
	"github.com/scandetect/scandetect/internal/loops"
	"github.com/scandetect/scandetect/internal/loops/golang"
	"github.com/scandetect/scandetect/lang/eval"
)

// HandedBack returns the parts of the argument that a result is a window on, if it is one.
func HandedBack(translation *golang.Translation, result golang.Result) []*loops.Variable {
	for _, place := range translation.Places {
		if result.Variables == nil && place.Expr == result.Expr {
			return place.Variables
		}
	}
	return nil
}

// Window returns what a result shows of an argument, given the outputs of the call.
func (v Values) Window(array eval.Array, result golang.Result) eval.Array {
	if result.Low == nil {
		return array
	}
	if len(array.Shape) != 2 || array.Len() == 0 || !isMatrix(result.Type) {
		array.Shape = []int{array.Len()}
	}
	length := int64(array.Shape[0])
	high := min(max(v[result.High.Name].At(0).Int(), 0), length)
	low := min(max(v[result.Low.Name].At(0).Int(), 0), high)
	row := int64(len(array.Data)) / max(length, 1)
	shape := slices.Concat([]int{int(high - low)}, array.Shape[1:])
	return eval.Array{Type: array.Type, Shape: shape, Data: array.Data[low*row : high*row]}
}

func isMatrix(t types.Type) bool {
	slice, isSlice := t.Underlying().(*types.Slice)
	if !isSlice {
		return false
	}
	_, isBasic := slice.Elem().Underlying().(*types.Basic)
	return !isBasic
}

// WithHandedBack adds such results to the outputs of a call, in place of their ends.
func (c *Call) WithHandedBack(f *golang.Function, outputs []data.Named) (_ []data.Named, err error) {
	translation, _ := f.Translate()
	after := Values{}
	for _, output := range outputs {
		after[output.Name] = output.Array
	}
	for k, result := range translation.Results {
		name := cmp.Or(f.Signature.Results().At(k).Name(), "result")
		if _, taken := after[name]; taken || name == "_" {
			name = "result" + strconv.Itoa(k+1)
		}
		for _, v := range HandedBack(translation, result) {
			array, written := after[v.Name]
			if _, given := c.given.Shape(v.Name); !written && !given {
				return nil, data.Missing(v.Name)
			} else if !written {
				if array, err = c.given.Array(v.Name, v.Type); err != nil {
					return nil, err
				}
			}
			part := name + strings.TrimPrefix(v.Name, stem(v))
			after[part] = after.Window(array, result)
			outputs = append(outputs, data.Named{Name: part, Array: after[part]})
		}
		outputs = slices.DeleteFunc(outputs, func(output data.Named) bool {
			return result.Low != nil && (output.Name == result.Low.Name || output.Name == result.High.Name)
		})
	}
	return outputs, nil
}
