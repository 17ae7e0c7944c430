package eval

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/scandetect/scandetect/lang/ir"
	"github.com/scandetect/scandetect/lang/poly"
)

// CheckParams returns an error if a parameter of the system is missing, or if the values break its constraints.
func CheckParams(sys *ir.System, params map[string]int64) (err error) {
	defer poly.Catch(&err)
	values := make([]int64, len(sys.Params))
	for k, name := range sys.Params {
		value, given := params[name]
		if !given {
			return fmt.Errorf("parameter %s has no value", name)
		}
		if value < 0 {
			return fmt.Errorf("parameter %s is %d, and must be at least 0", name, value)
		}
		values[k] = value
	}
	if sys.Context.Contains(nil, params) {
		return nil
	}
	broken := sys.Context
	if pieces := broken.Pieces(); len(pieces) == 1 {
		broken = poly.Where(0, slices.DeleteFunc(slices.Clone(pieces[0]), func(c poly.Constraint) bool {
			return poly.Where(0, c).Contains(nil, params)
		})...)
	}
	return fmt.Errorf("the parameters must satisfy %s, but %s",
		strings.Trim(broken.Format(nil), "{| }"), assignments(sys.Params, values))
}

// Shape returns the extents of the bounding box of a variable's domain. It is an error if the size in bytes overflows.
func Shape(v *ir.Variable, params map[string]int64) (shape []int, err error) {
	defer poly.Catch(&err)
	return boxLayout(v.Domain, params).shape(v)
}

// shape returns the extents of the layout of v, once it is sure that their products cannot overflow.
func (l layout) shape(v *ir.Variable) ([]int, error) {
	const maxCells = math.MaxInt / 16
	shape, count := make([]int, len(l)), int64(1)
	for k, axis := range l {
		if axis.extent > maxCells/count {
			return nil, fmt.Errorf("%s is too large: its size overflows", v.Source)
		}
		shape[k], count = int(axis.extent), count*max(axis.extent, 1)
	}
	return shape, nil
}

func checkInput(v *ir.Variable, params map[string]int64, inputs map[string]Array) error {
	shape, err := Shape(v, params)
	switch array, given := inputs[v.Name]; {
	case err != nil:
		return err
	case !given:
		return fmt.Errorf("input %s is missing", v.Name)
	case array.Type != v.Type:
		return fmt.Errorf("input %s has type %v, and must have type %v", v.Name, array.Type, v.Type)
	case !slices.Equal(array.Shape, shape):
		return fmt.Errorf("input %s has shape (%s), and must have shape (%s)", v.Name, list(array.Shape), list(shape))
	case len(array.Data) != array.Len()*elementSize(v.Type):
		return fmt.Errorf("input %s has %d bytes of data for %d elements", v.Name, len(array.Data), array.Len())
	}
	return nil
}

// list returns "1, 2".
func list[T int | int64](numbers []T) string {
	texts := make([]string, len(numbers))
	for k, n := range numbers {
		texts[k] = strconv.FormatInt(int64(n), 10)
	}
	return strings.Join(texts, ", ")
}

// assignments returns "i = 1, j = 2".
func assignments(names []string, values []int64) string {
	texts := make([]string, len(values))
	for k, value := range values {
		texts[k] = poly.Dim(k).Format(names) + " = " + strconv.FormatInt(value, 10)
	}
	return strings.Join(texts, ", ")
}
