package verify

import (
	"math"
	"math/big"
	"testing"

	"github.com/scandetect/scandetect/internal/driver"
	"github.com/scandetect/scandetect/lang"
	"github.com/scandetect/scandetect/lang/eval"
)

// arguments returns those of a system from the array x to the array y, given the equation for y.
func arguments(t *testing.T, equation string, x ...float64) *driver.Arguments {
	t.Helper()
	const declarations = "system test; param n; input x : { i | 0 <= i < n } of real;" +
		"output y : { i | 0 <= i < n } of real;"
	sys, err := lang.Parse("test.sys", []byte(declarations+equation))
	if err != nil {
		t.Fatal(err)
	}
	return &driver.Arguments{System: sys, Params: map[string]int64{"n": int64(len(x))},
		Inputs: map[string]eval.Array{"x": reals([]int{len(x)}, x...)}}
}

func TestPreciseEvaluationMatchesBigFloats(t *testing.T) {
	x := make([]float64, 50)
	for k := range x {
		x[k] = 1 / float64(k+3)
	}
	precise, err := evaluatePrecisely(arguments(t, `y[i] = case
		{ i | i = 0 } : x[i];
		{ i | i > 0 } : max(sqrt(abs(-y[i-1]) * x[i] + 1) - x[i] / y[i-1], 0);
	esac;`, x...))
	if err != nil {
		t.Fatal(err)
	}
	wide := func(x float64) *big.Float { return big.NewFloat(x).SetPrec(300) }
	want := wide(x[0])
	for k := 1; k < len(x); k++ {
		root := wide(0).Mul(want, wide(x[k]))
		want.Sub(root.Sqrt(root.Add(root, wide(1))), wide(0).Quo(wide(x[k]), want))
		got := wide(0).Add(wide(precise.values["y.high"].At(k).Real()), wide(precise.values["y.low"].At(k).Real()))
		if apart, _ := got.Sub(got, want).Float64(); math.Abs(apart) > 0x1p-100 {
			t.Fatalf("y[%d] is off by %g", k, apart)
		}
	}
}

func TestResultMayBeNearerTheTruth(t *testing.T) {
	// The loop loses the 1, in a term that no variable holds.
	reference := Evaluate(arguments(t, "y[i] = (x[i] + 1e20) - 1e20;", 1), 0)
	for got, accepted := range map[float64]bool{0: true, 1: true, 100: false} {
		err := reference.Check(map[string]eval.Array{"y": reals([]int{1}, got)}, nil, map[string]bool{"y": true})
		if (err == nil) != accepted {
			t.Errorf("for %v: got error %v", got, err)
		}
	}
}
