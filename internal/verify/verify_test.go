package verify

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/scandetect/scandetect/internal/cache"
	"github.com/scandetect/scandetect/internal/compiler"
	"github.com/scandetect/scandetect/internal/driver"
	"github.com/scandetect/scandetect/lang"
	"github.com/scandetect/scandetect/lang/eval"
	"github.com/scandetect/scandetect/lang/ir"
)

func reals(shape []int, values ...float64) eval.Array {
	array := eval.NewArray(ir.Real, shape)
	for k, x := range values {
		array.Set(k, ir.Real.Round(x))
	}
	return array
}

func TestCompare(t *testing.T) {
	for _, test := range []struct {
		got, want, allowance float64
		agree                bool
	}{
		{math.NaN(), -math.NaN(), 0, true},
		{0, math.Copysign(0, -1), 0, false},
		{1, math.Nextafter(1, 2), 0, false},
		{1, 1.5, 0.5, true},
		{1, 1.6, 0.5, false},
		{math.NaN(), 1, 1, false},
		{math.MaxFloat64, math.Inf(1), math.Inf(1), false},
		{math.Inf(-1), math.Inf(1), 1, false},
	} {
		err := Compare("y", reals(nil, test.got), reals(nil, test.want), test.allowance)
		if (err == nil) != test.agree {
			t.Errorf("%+v: got error %v", test, err)
		}
	}
}

// The rig is given the code of one system as if it were another's, and must notice.
func TestRigCatchesWrongCode(t *testing.T) {
	const square, triangle = "0 <= i < n, 0 <= j < n", "0 <= j <= i < n"
	parse := func(domain, value string) *ir.System {
		sys, err := lang.Parse("test.sys", fmt.Appendf(nil, "system test; param n; input x : { i, j | %s } of real;"+
			"output y : { i, j | %s } of real; y[i, j] = %s;", square, domain, value))
		if err != nil {
			t.Fatal(err)
		}
		return sys
	}
	const faulting = "real(1 / int(x[i, j]))"
	tests := []struct {
		meant, built *ir.System
		regrouped    bool
		want         string
	}{
		{parse(triangle, "x[i, j]"), parse(triangle, "x[i, j]"), false, "<nil>"},
		{parse(square, "x[i, j]"), parse(square, "x[i, j] * (1 + 1e-12)"), true, "<nil>"},
		{parse(square, faulting), parse(square, faulting), false, "<nil>"},
		{parse(square, "x[i, j]"), parse(square, "x[i, j] * (1 + 1e-12)"), false, "y[0][0] is 1.000000000001, not 1"},
		{parse(square, "x[i, j]"), parse(square, "x[i, j] * (1 + 1e-6)"), true, "to within"},
		{parse(triangle, "x[i, j]"), parse(square, "x[i, j]"), false, "outside its domain"},
		{parse(square, "x[i, j]"), parse(triangle, "x[i, j]"), false, "y[0][1] is"},
		{parse(square, "x[i, j]"), parse(square, faulting), false, "where plain evaluation does not"},
		{parse(square, faulting), parse(square, "x[i, j]"), false, "did not fail"},
		{parse(square, faulting), parse(square, "real(1 << (int(x[i, j]) - 1))"), false, "but plain evaluation with"},
	}
	var module driver.Module
	var variants []Variant
	for _, test := range tests {
		variant, err := AddVariant(&module, "default", test.built, compiler.Options{})
		if err != nil {
			t.Fatal(err)
		}
		variant.Regrouped = map[string]bool{"y": test.regrouped}
		variants = append(variants, variant)
	}
	t.Setenv(cache.Variable, t.TempDir())
	binary, err := module.Build(driver.SIMD)
	if err != nil {
		t.Fatal(err)
	}
	rig, err := Start(binary)
	if err != nil {
		t.Fatal(err)
	}
	defer rig.Close()
	inputs := map[string]eval.Array{"x": reals([]int{2, 2}, 1, 0, 3, 4)}
	for k, test := range tests {
		args := &driver.Arguments{System: test.meant, Params: map[string]int64{"n": 2}, Inputs: inputs}
		if got := fmt.Sprint(rig.Try(Evaluate(args, 0), variants[k:k+1])); !strings.Contains(got, test.want) {
			t.Errorf("case %d: got %q, want %q", k, got, test.want)
		}
	}
}
