package verify

import (
	"bytes"
	"fmt"
	"maps"
	"math"
	"slices"
	"sync"

	"github.com/scandetect/scandetect/detect"
	"github.com/scandetect/scandetect/internal/compiler"
	"github.com/scandetect/scandetect/internal/data"
	"github.com/scandetect/scandetect/internal/driver"
	"github.com/scandetect/scandetect/lang/eval"
	"github.com/scandetect/scandetect/lang/ir"
)

// Compare returns an error at the first element of got that is not want's. Any NaN equals any NaN. Finite reals may
// differ by the allowance; if that is 0 they must have the same bits.
func Compare(name string, got, want eval.Array, allowance float64) error {
	return compare(name, got, want, func(float64) float64 { return allowance })
}

// compare is Compare with an allowance that depends on the value that is wanted.
func compare(name string, got, want eval.Array, allow func(float64) float64) error {
	if got.Type != want.Type || !slices.Equal(got.Shape, want.Shape) {
		return fmt.Errorf("%s is %v%v, not %v%v", name, got.Type, got.Shape, want.Type, want.Shape)
	}
	if bytes.Equal(got.Data, want.Data) {
		return nil
	}
	t := want.Type
	for k := range want.Len() {
		g, w := got.At(k), want.At(k)
		if g == w || t.IsReal() && math.IsNaN(g.Real()) && math.IsNaN(w.Real()) {
			continue
		}
		within := ""
		if allowance := allow(w.Real()); t.IsReal() && allowance > 0 {
			if math.Abs(g.Real()-w.Real()) <= min(allowance, math.MaxFloat64) {
				continue
			}
			within = fmt.Sprintf(" to within %.2g", allowance)
		}
		return fmt.Errorf("%s%s is %s, not %s%s",
			name, data.Position(want.Shape, k), data.FormatScalar(t, g), data.FormatScalar(t, w), within)
	}
	return nil
}

// Rounding returns how far rounding can take two sums of some number of terms apart, as a share of their largest
// magnitude. That includes the error of the one that is taken in order, which grows with its length.
func Rounding(t ir.Type, points float64) float64 {
	if t == ir.Real32 {
		return max(1e-4, points*0x1p-24)
	}
	return max(1e-9, points*0x1p-53)
}

// Magnitude returns the largest finite magnitude in an array. It is at least the least normal real, below which
// rounding errors no longer shrink; for other types it is 0.
func Magnitude(array eval.Array) float64 {
	if !array.Type.IsReal() {
		return 0
	}
	largest := 0x1p-1022
	if array.Type == ir.Real32 {
		largest = 0x1p-126
	}
	for k := range array.Len() {
		if x := math.Abs(array.At(k).Real()); x > largest && !math.IsInf(x, 0) {
			largest = x
		}
	}
	return largest
}

// Regrouped returns the outputs that need not have the bits of plain evaluation: the reals that depend on a recurrence
// that is not exact.
func Regrouped(sys *ir.System, detected *detect.Result) map[string]bool {
	inexact, regrouped := compiler.RegroupedIn(sys, detected), map[string]bool{}
	for _, output := range sys.WithRole(ir.Output) {
		regrouped[output.Name] = output.Type.IsReal() && slices.ContainsFunc(upstream(sys, output), inexact.Touches)
	}
	return regrouped
}

// RegroupedBy is Regrouped for a program. Other equations for the same outputs may round any real differently.
func RegroupedBy(program *compiler.Program) map[string]bool {
	regrouped := Regrouped(program.Source, program.Detection)
	for _, output := range program.Source.WithRole(ir.Output) {
		regrouped[output.Name] = regrouped[output.Name] || output.Type.IsReal() && program.HasOtherEquations()
	}
	return regrouped
}

// CompareOutputs is Compare for all the outputs of a run of some points, of which those named may differ by rounding.
func CompareOutputs(
	args *driver.Arguments, got, want map[string]eval.Array, regrouped map[string]bool, points float64,
) error {
	// The magnitudes on the way to a reduction are not stored, so the inputs' stand in for them.
	scale := sync.OnceValue(func() (scale float64) {
		for _, array := range slices.AppendSeq(slices.Collect(maps.Values(want)), maps.Values(args.Inputs)) {
			scale = max(scale, Magnitude(array))
		}
		return scale
	})
	for _, v := range args.System.WithRole(ir.Output) {
		if err := compare(v.Name, got[v.Name], want[v.Name], func(float64) float64 {
			if !regrouped[v.Name] {
				return 0
			}
			return scale() * Rounding(v.Type, points)
		}); err != nil {
			return err
		}
	}
	return nil
}

// upstream returns a variable and all that it depends on.
func upstream(sys *ir.System, v *ir.Variable) []*ir.Variable {
	variables, found, seen := sys.ByName(), []*ir.Variable{v}, map[string]bool{v.Name: true}
	for k := 0; k < len(found); k++ {
		for _, read := range ir.Reads(found[k].Values()...) {
			if !seen[read.Name] {
				found, seen[read.Name] = append(found, variables[read.Name]), true
			}
		}
	}
	return found
}
