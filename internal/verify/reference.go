package verify

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/scandetect/scandetect/internal/driver"
	"github.com/scandetect/scandetect/internal/expand"
	"github.com/scandetect/scandetect/internal/sample"
	"github.com/scandetect/scandetect/lang/eval"
	"github.com/scandetect/scandetect/lang/ir"
	"github.com/scandetect/scandetect/lang/poly"
)

// Reference is what plain evaluation gives for some arguments.
type Reference struct {
	Fault error // the run-time error, if there is one

	// Pointwise measures a regrouped real against its own magnitude, for data on which plain evaluation is that good.
	Pointwise bool

	precise    func() (truth, error)
	args       *driver.Arguments
	values     map[string]eval.Array
	allowances map[string]float64 // for each output, if it is regrouped
	outside    map[string][]int   // for each output, the cells of its box that are not in its domain
}

// Evaluate runs the evaluator. A regrouped real may later differ from it by the tolerance, or if that is 0 by rounding,
// as a share of the largest magnitude in that same output, and further by what the evaluator itself errs.
func Evaluate(args *driver.Arguments, tolerance float64) *Reference {
	r := &Reference{args: args, allowances: map[string]float64{}, outside: map[string][]int{}}
	r.precise = sync.OnceValues(func() (truth, error) { return evaluatePrecisely(args) })
	if r.values, r.Fault = eval.Run(args.System, args.Params, args.Inputs); r.Fault != nil {
		return r
	}
	points := sample.NewSizer(expand.Reduces(args.System)).Points(args.Params)
	for _, output := range args.System.WithRole(ir.Output) {
		rounding := Rounding(ir.Real, points)
		if slices.ContainsFunc(upstream(args.System, output), func(v *ir.Variable) bool { return v.Type == ir.Real32 }) {
			rounding = Rounding(ir.Real32, 1)
		}
		r.allowances[output.Name] = Magnitude(r.values[output.Name]) * cmp.Or(tolerance, rounding)
		r.outside[output.Name] = outside(output, r.values[output.Name], args.Params)
	}
	return r
}

// outside returns the cells of a variable's array that are not in its domain.
func outside(v *ir.Variable, array eval.Array, params map[string]int64) []int {
	if isBox(v.Domain) || array.Len() == 0 {
		return nil
	}
	first := make([]int64, len(array.Shape))
	for k, interval := range v.Domain.Box() {
		first[k], _ = interval.Eval(nil, params)
	}
	var cells []int
	point := slices.Clone(first)
	for cell := range array.Len() {
		if !v.Domain.Contains(point, params) {
			cells = append(cells, cell)
		}
		for k := len(point) - 1; k >= 0; k-- {
			if point[k]++; point[k] < first[k]+int64(array.Shape[k]) {
				break
			}
			point[k] = first[k]
		}
	}
	return cells
}

// isBox reports whether each constraint of a set bounds one index alone.
func isBox(set poly.Set) bool {
	return len(set.Pieces()) == 1 && !slices.ContainsFunc(set.Pieces()[0], func(c poly.Constraint) bool {
		last := c.Expr.Depth() - 1
		for k := range last {
			if c.Expr.Uses(k) {
				return true
			}
		}
		return last < 0 || !c.Expr.Linear(last)
	})
}

// Check returns an error unless another way of running the system gave the same outputs, or the same kind of run-time
// error. Only the regrouped outputs may differ at all.
func (r *Reference) Check(outputs map[string]eval.Array, fault error, regrouped map[string]bool) error {
	if fault != nil || r.Fault != nil {
		return r.checkFault(fault)
	}
	for _, v := range r.args.System.WithRole(ir.Output) {
		if err := r.checkOutput(v.Name, outputs[v.Name], regrouped[v.Name]); err != nil {
			return err
		}
	}
	return nil
}

func (r *Reference) checkOutput(name string, got eval.Array, regrouped bool) error {
	want := r.values[name]
	switch {
	case !regrouped:
		return Compare(name, got, want, 0)
	case r.Pointwise:
		share := Rounding(want.Type, float64(want.Len()))
		return compare(name, got, want, func(x float64) float64 { return share * math.Abs(x) })
	}
	difference := Compare(name, got, want, r.allowances[name])
	if difference == nil {
		return nil
	}
	precise, err := r.precise()
	if err != nil {
		return difference
	}
	return Compare(name, got, want, r.allowances[name]+precise.doubt(name))
}

// faultKinds tells run-time errors apart by their text, which is all that a driver passes on.
var faultKinds = []struct {
	text *regexp.Regexp
	ops  []ir.Op
}{
	{regexp.MustCompile(`by zero`), []ir.Op{ir.OpDiv, ir.OpRem}},
	{regexp.MustCompile(`negative shift|shift count`), []ir.Op{ir.OpShl, ir.OpShr}},
	{regexp.MustCompile(`outside`), []ir.Op{ir.OpRead}},
}

// checkFault accepts any kind of error that the system can meet: where there are several, the order of the points
// decides which comes first, and that order is not part of the promise.
func (r *Reference) checkFault(fault error) error {
	switch {
	case r.Fault == nil:
		return fmt.Errorf("it failed where plain evaluation does not: %w", fault)
	case fault == nil:
		return fmt.Errorf("it did not fail, but plain evaluation does: %w", r.Fault)
	}
	for _, v := range expand.Reduces(r.args.System).Variables {
		for _, e := range ir.Nodes(v.Values()...) {
			if e.Op == ir.OpCheck && strings.HasSuffix(fault.Error(), e.Reason) {
				return nil
			}
			for _, kind := range faultKinds {
				if e.Faults() && slices.Contains(kind.ops, e.Op) && kind.text.MatchString(fault.Error()) {
					return nil
				}
			}
		}
	}
	return fmt.Errorf("it failed with %q, but plain evaluation with %q", fault, r.Fault)
}

// checkUntouched returns an error if a call wrote outside an output's domain. It then clears those cells, as they are
// in the evaluator's arrays.
func (r *Reference) checkUntouched(call driver.Call, outputs map[string]eval.Array) error {
	sys := r.args.System
	for position, v := range sys.WithRole(ir.Output) {
		array, ok := outputs[v.Name]
		if !ok {
			continue
		}
		before := eval.Array{Type: v.Type, Data: slices.Repeat([]byte{call.Fill}, v.Type.Bits()/8)}
		inPlace := call.InPlace != nil && call.InPlace.Output == position
		if inPlace {
			before = r.args.Inputs[sys.WithRole(ir.Input)[call.InPlace.Input].Name]
		}
		for _, cell := range r.outside[v.Name] {
			if array.At(cell) != before.At(cell%before.Len()) {
				return fmt.Errorf("it wrote cell %d of %s, which is outside its domain", cell, v.Name)
			}
			array.Set(cell, 0)
		}
	}
	return nil
}

// overlaps returns each way in which an output can take the place of an input.
func (r *Reference) overlaps() []driver.InPlace {
	var pairs []driver.InPlace
	for i, input := range r.args.System.WithRole(ir.Input) {
		for o, output := range r.args.System.WithRole(ir.Output) {
			from, to := r.args.Inputs[input.Name], r.values[output.Name]
			if len(from.Shape) > 0 && len(to.Shape) > 0 && from.Type == to.Type && from.Len() == to.Len() {
				pairs = append(pairs, driver.InPlace{Input: i, Output: o})
			}
		}
	}
	return pairs
}
