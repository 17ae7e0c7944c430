package probe

// Comparing what two functions leave.

import (
	"fmt"
	"math"
	"reflect"
)

// compare calls both functions, each on its own copy of the same arguments. It looks at the inputs and then the results.
// Regrouped reals may differ by the tolerance and the doubt, as shares of their largest.
func (p Pair) compare(size Size, kind string, mischief func(roots, inputs []reflect.Value), doubt float64) error {
	outcome := func(function any) ([]reflect.Value, string) {
		roots, inputs := p.arguments(size, kind)
		mischief(roots, inputs)
		results, panicked := call(function, roots)
		return append(inputs, results...), panicked
	}
	wanted, wantedPanic := outcome(p.Original)
	got, panicked := outcome(p.Fast)
	if panicked != wantedPanic {
		return fmt.Errorf("the fast function ends with %q, and the original with %q", panicked, wantedPanic)
	}
	for k, want := range wanted {
		name, allowed := fmt.Sprint("result ", k-len(p.Inputs)+1), exact
		if k < len(p.Inputs) {
			name = p.Inputs[k].Path
		}
		if p.Regrouped != 0 {
			allowed = allowance(want, p.Regrouped, doubt)
		}
		if err := differ(got[k], want, allowed); err != nil {
			return fmt.Errorf("%s%w", name, err)
		}
	}
	return nil
}

// longest returns the most elements that one of some values has.
func longest(values []reflect.Value) (most int) {
	for _, v := range values {
		count := 0
		each(v, func(reflect.Value) { count++; most = max(most, count) })
	}
	return most
}

// exact allows no difference, not even in the sign of a zero.
const exact = -1.0

// Tolerance returns the share of their largest by which regrouped reals of some width may differ.
func Tolerance(bits int) float64 {
	if bits == 32 {
		return 1e-4
	}
	return 1e-9
}

func allowance(want reflect.Value, bits int, doubt float64) float64 {
	largest := 0.0
	each(want, func(v reflect.Value) {
		for _, x := range parts(v) {
			if size := math.Abs(x); size > largest && !math.IsInf(size, 0) {
				largest = size
			}
		}
		if v.Kind() == reflect.Float32 || v.Kind() == reflect.Complex64 {
			bits = 32
		}
	})
	return largest * (Tolerance(bits) + doubt)
}

// parts returns zeros for a value that has no reals.
func parts(v reflect.Value) (parts [2]float64) {
	if v.CanFloat() {
		parts[0] = v.Float()
	} else if v.CanComplex() {
		parts[0], parts[1] = real(v.Complex()), imag(v.Complex())
	}
	return parts
}

// differ returns an error, to follow a value's name, at the first difference. It takes any NaN for any other.
func differ(got, want reflect.Value, allowed float64) error {
	near := func(x, y float64) bool {
		return math.Float64bits(x) == math.Float64bits(y) || math.IsNaN(x) && math.IsNaN(y) || math.Abs(x-y) <= allowed
	}
	switch x, y := parts(got), parts(want); {
	case want.Kind() == reflect.Slice && outline(got) != outline(want):
		return fmt.Errorf(" has %s, not %s", outline(got), outline(want))
	case isSequence(want):
		for k := range want.Len() {
			if err := differ(got.Index(k), want.Index(k), allowed); err != nil {
				return fmt.Errorf("[%d]%w", k, err)
			}
		}
	case !near(x[0], y[0]) || !near(x[1], y[1]), !want.CanFloat() && !want.CanComplex() && !alike(got, want):
		return fmt.Errorf(" is %.200s, not %.200s", fmt.Sprint(got), fmt.Sprint(want))
	}
	return nil
}

// alike spares integers and bools the printing.
func alike(got, want reflect.Value) bool {
	return want.Kind() <= reflect.Uintptr && got.Equal(want) || fmt.Sprint(got) == fmt.Sprint(want)
}

func outline(slice reflect.Value) string {
	return fmt.Sprintf("length %d and capacity %d (nil: %t)", slice.Len(), slice.Cap(), slice.IsNil())
}
