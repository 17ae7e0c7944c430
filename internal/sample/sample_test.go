package sample

import (
	"math"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/scandetect/scandetect/lang"
	"github.com/scandetect/scandetect/lang/eval"
	"github.com/scandetect/scandetect/lang/ir"
)

func parse(t *testing.T, text string) *ir.System {
	t.Helper()
	sys, err := lang.Parse("test.sys", []byte("system test; "+text))
	if err != nil {
		t.Fatal(err)
	}
	return sys
}

func TestSizesObeyTheConstraints(t *testing.T) {
	type params = map[string]int64
	sizer := NewSizer(parse(t, `param n, m, k : n >= 3, m % 4 = 0, k <= 8;
		output y : { i | 0 <= i < n } of int; y[i] = reduce(+, { j | 0 <= j < m }, k);`))
	for _, test := range []struct{ got, want params }{
		{sizer.Near(nil, 1), params{"n": 3, "m": 4, "k": 1}},
		{sizer.Near(params{"n": 50}, 10), params{"n": 50, "m": 12, "k": 8}},
		{sizer.Within(nil, 400), params{"n": 20, "m": 20, "k": 8}},
		{sizer.Within(params{"m": 4}, 400), params{"n": 100, "m": 4, "k": 8}},
	} {
		if diff := cmp.Diff(test.want, test.got); diff != "" {
			t.Errorf("(-want +got):\n%s", diff)
		}
	}
}

func recurrence(typ, step string) string {
	return "param n : n >= 1; input x : { i | 0 <= i < n } of " + typ + "; output last : " + typ +
		"; y : { i | 0 <= i < n } of " + typ + "; last = y[n-1];" +
		"y[i] = case { i | i = 0 } : 1; { i | i > 0 } : " + step + "; esac;"
}

func TestOrdinaryDataStaysInRangeWhenLonger(t *testing.T) {
	for _, test := range []struct {
		typ, step string
		found     bool
	}{
		{"real", "y[i-1] * x[i]", true},
		{"real32", "y[i-1] * (1 + x[i])", true},
		{"real", "y[i-1] + log(x[i])", true},
		{"int", "y[i-1] + 100 / x[i]", true},
		{"real", "2 * y[i-1]", false},
	} {
		sys := parse(t, recurrence(test.typ, test.step))
		recipe, found, err := Ordinary(sys, nil)
		if err != nil || found != test.found {
			t.Errorf("%s: found is %t, with error %v", test.step, found, err)
		}
		if !found {
			continue
		}
		params := map[string]int64{"n": 8 * trialPoints}
		inputs, err := recipe.Inputs(sys, params, 7, nil)
		if err != nil {
			t.Fatal(err)
		}
		if values, err := eval.Run(Exposed(sys), params, inputs); err != nil || spread(values) > ordinarySpread {
			t.Errorf("%s: the values spread over 2^%d, with error %v", test.step, spread(values), err)
		}
	}
}

func TestAwkwardDataHoldsEachSpecialValue(t *testing.T) {
	sys := parse(t, recurrence("real", "x[i]"))
	var drawn []ir.Value
	for _, recipe := range candidates(sys)[0].Awkward() {
		for seed := range uint64(20) {
			inputs, err := recipe.Inputs(sys, map[string]int64{"n": 20}, seed, nil)
			if err != nil {
				t.Fatal(err)
			}
			for k := range inputs["x"].Len() {
				drawn = append(drawn, inputs["x"].At(k))
			}
		}
	}
	for _, x := range []float64{math.NaN(), math.Inf(1), math.Inf(-1), 0, math.Copysign(0, -1), 5e-324} {
		if !slices.Contains(drawn, ir.Real.Round(x)) {
			t.Errorf("%v is never drawn", x)
		}
	}
}
