package eval_test

import (
	"errors"
	"fmt"
	"math"
	"runtime/debug"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/scandetect/scandetect/lang"
	"github.com/scandetect/scandetect/lang/eval"
	"github.com/scandetect/scandetect/lang/ir"
)

// parse reads equations that follow, on line 2, the declarations of n and of an input a of n ints.
func parse(t testing.TB, equations string) *ir.System {
	t.Helper()
	const prelude = "system test; param n : n >= 1; input a : { i | 0 <= i < n } of int;\n"
	sys, err := lang.Parse("test.sys", []byte(prelude+equations))
	if err != nil {
		t.Fatal(err)
	}
	return sys
}

func ints(values ...int64) eval.Array {
	array := eval.NewArray(ir.Int, []int{len(values)})
	for k, value := range values {
		array.Set(k, ir.Value(value))
	}
	return array
}

func run(sys *ir.System, a eval.Array) (map[string]eval.Array, error) {
	return eval.Run(sys, map[string]int64{"n": int64(a.Len())}, map[string]eval.Array{"a": a})
}

// describe returns the shape and elements of each output, all of which are integers.
func describe(sys *ir.System, outputs map[string]eval.Array) string {
	var texts []string
	for _, v := range sys.WithRole(ir.Output) {
		array := outputs[v.Name]
		values := make([]int64, array.Len())
		for k := range values {
			values[k] = array.At(k).Int()
		}
		texts = append(texts, fmt.Sprint(array.Shape, values))
	}
	return strings.Join(texts, "; ")
}

const vector = "output y : { i | 0 <= i < n } of int; "

func TestRun(t *testing.T) {
	for _, row := range []struct{ name, equations, want string }{
		{"forwards", vector + "y[i] = case { i | i = 0 } : a[0]; { i | i > 0 } : y[i-1] + a[i]; esac;",
			"[4] [3 3 5 6]"},
		{"backwards", vector + "y[i] = case { i | i = n-1 } : a[i]; { i | i < n-1 } : y[i+1] + a[i]; esac;",
			"[4] [6 3 3 1]"},
		{"quotients round down", vector + "y[i] = a[(i-1) / 2 + (i-1) % 2];", "[4] [3 3 0 0]"},
		{"index arithmetic wraps", vector + "y[i] = i * 4611686018427387904;",
			"[4] [0 4611686018427387904 -9223372036854775808 -4611686018427387904]"},
		{"only the chosen side", vector + "y[i] = if a[i] = 0 then -1 else 6 / a[i];", "[4] [2 -1 3 6]"},
		{"short circuits", vector + "y[i] = int(a[i] != 0 and 6 / a[i] > 2) + 2 * int(a[i] = 0 or 6 / a[i] > 3);",
			"[4] [0 2 1 3]"},
		{"computed subscript", vector + "y[i] = a[a[i]];", "[4] [1 3 2 0]"},
		{"zero outside the domain", "output y : { i, j | 1 <= j <= i < n } of int8; y[i, j] = 100 * i + j;",
			"[3 3] [101 0 0 -55 -54 0 45 46 47]"},
		{"strided", "output y : { i | 0 <= i < n, i % 2 = 0 } of int; y[i] = a[i];", "[4] [3 0 2 0]"},
		{"union", "output y : { i | -1 <= i <= 0 or i = n } of int; y[i] = i + 2;", "[6] [1 2 0 0 0 6]"},
		{"empty", "output y : { i, j | 4 <= i < n, 0 <= j < n } of int; y[i, j] = 1;", "[0 4] []"},
		{"band", vector + "b : { i, j | 0 <= i < n, i - 1 <= j <= i } of int; b[i, j] = 10 * i + j; " +
			"y[i] = b[i, i] + b[i, i-1];", "[4] [-1 21 43 65]"},
		{"empty range", vector + "y[i] = reduce(*, { j | i < j < n }, a[j] + 1);", "[4] [6 6 2 1]"},
		{"range that the outer index empties", vector + "y[i] = reduce(*, { j | 0 <= j < n, 2 * i < n }, a[j] + 1);",
			"[4] [24 24 1 1]"},
		{"reduce in order", "op last(p, q) = q; output s : int; " +
			"s = reduce(last, { i, j | 0 <= j <= i < n, (i + j) % 4 = 0 }, 10 * i + j);", "[] [31]"},
		{"reduce that waits", vector + "y[i] = a[i] + reduce(+, { j | i < j < n }, y[j]);", "[4] [11 4 3 1]"},
		{"tuple reduce", "output s : bool x int; s = reduce(search, { i | 0 <= i < n }, (a[i] > 1, i));",
			"[] [1]; [] [2]"},
	} {
		t.Run(row.name, func(t *testing.T) {
			sys := parse(t, row.equations)
			outputs, err := run(sys, ints(3, 0, 2, 1))
			if err != nil {
				t.Fatal(err)
			}
			if diff := cmp.Diff(row.want, describe(sys, outputs)); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
		})
	}
}

func TestFaults(t *testing.T) {
	for _, row := range []struct {
		equations string
		cause     error
		want      string
	}{
		{vector + "y[i] = 6 / a[i];", ir.ErrDivisionByZero, "in the equation of y, at i = 1: integer division by zero"},
		{vector + "y[i] = 1 << (2 - a[i]);", ir.ErrNegativeShift,
			"in the equation of y, at i = 0: negative shift count"},
		{vector + "unused : int; unused = 1 % a[n/4]; y[i] = 0;", ir.ErrDivisionByZero,
			"in the equation of unused: integer division by zero"},
		{vector + "y[i] = reduce(+, { j | 0 <= j < i }, 1 / a[j]);", ir.ErrDivisionByZero,
			"in the equation of y, at i = 2, j = 1: integer division by zero"},
		{vector + "y[i] = a[a[i] + 1];", eval.ErrOutsideDomain,
			"in the equation of y, at i = 0: a[4] is outside its domain"},
		{vector + "b : { i | 0 <= i < n, i != 2 } of int; b[i] = i; y[i] = b[a[i]];", eval.ErrOutsideDomain,
			"in the equation of y, at i = 2: b[2] is outside its domain"},
		{vector + "b : { i | -1 <= i < n } of int; b[i] = i; y[i] = b[uint(a[i] - 1)];", eval.ErrOutsideDomain,
			"in the equation of y, at i = 1: b[18446744073709551615] is outside its domain"},
	} {
		_, err := run(parse(t, row.equations), ints(3, 0, 2, 1))
		if !errors.Is(err, row.cause) || !strings.HasPrefix(err.Error(), "test.sys:2:") ||
			!strings.HasSuffix(err.Error(), row.want) {
			t.Errorf("%s\ngot %v\nwant %s", row.equations, err, row.want)
		}
	}
}

func TestBadArguments(t *testing.T) {
	sys := parse(t, "param m : m <= n or m >= 9; output y : { i, j | 0 <= i < m, 0 <= j < m } of int; y[i, j] = a[0];")
	type (
		params = map[string]int64
		inputs = map[string]eval.Array
	)
	two := inputs{"a": ints(1, 2)}
	for _, row := range []struct {
		params params
		inputs inputs
		want   string
	}{
		{params{"n": 2}, two, "parameter m has no value"},
		{params{"n": 2, "m": -1}, two, "parameter m is -1, and must be at least 0"},
		{params{"n": 2, "m": 3}, two, "m >= 9, but n = 2, m = 3"},
		{params{"n": 2, "m": 1}, nil, "input a is missing"},
		{params{"n": 3, "m": 1}, two, "input a has shape (2), and must have shape (3)"},
		{params{"n": 2, "m": 1}, inputs{"a": eval.NewArray(ir.Real, []int{2})}, "input a has type real"},
		{params{"n": 2, "m": 1}, inputs{"a": {Type: ir.Int, Shape: []int{2}}}, "input a has 0 bytes"},
		{params{"n": 2, "m": 1 << 40}, two, "y is too large"},
		{params{"n": 2, "m": 1 << 26}, two, "GB of memory"},
	} {
		if _, err := eval.Run(sys, row.params, row.inputs); err == nil || !strings.Contains(err.Error(), row.want) {
			t.Errorf("%v: got %v, want %s", row.params, err, row.want)
		}
	}
	err := eval.CheckParams(parse(t, vector+"y[i] = 0;"), params{"n": 0})
	if want := "the parameters must satisfy n >= 1, but n = 0"; err == nil || err.Error() != want {
		t.Errorf("got %v, want %s", err, want)
	}
}

// Each of these would exhaust the stack, the memory or the time of a naive evaluator.
func TestLargeSizes(t *testing.T) {
	const n = 300_000
	defer debug.SetMaxStack(debug.SetMaxStack(1 << 20))
	ones := eval.NewArray(ir.Int, []int{n})
	for k := range n {
		ones.Set(k, 1)
	}
	const suffix = "y : { i | 0 <= i < n } of int; " +
		"y[i] = case { i | i = n-1 } : a[i]; { i | i < n-1 } : y[i+1] + a[i]; esac;"
	for name, equations := range map[string]string{
		"a chain against the sweep": suffix + "s = y[0];",
		"a thin band":               "b : { i, j | 0 <= i < n, i <= j <= i+1 } of int; b[i, j] = j; s = b[n-1, n];",
		"a reduce that waits at each point": "y : { i | 0 <= i <= n } of int; s = y[0]; " +
			"y[i] = case { i | i = 0 } : reduce(+, { j | 0 < j <= n }, y[j]); { i | i > 0 } : a[i-1]; esac;",
	} {
		outputs, err := run(parse(t, "output s : int; "+equations), ones)
		if err != nil || outputs["s"].At(0) != n {
			t.Errorf("%s: got %v, %v", name, outputs, err)
		}
	}
}

func TestSharedNodesAreComputedOnce(t *testing.T) {
	sys := parse(t, vector+"y[i] = a[i];")
	branch := sys.ByName()["y"].Branches[0]
	for range 60 {
		branch.Value = ir.Binary(ir.OpAdd, branch.Value, branch.Value)
	}
	outputs, err := run(sys, ints(1, 3))
	if diff := cmp.Diff(ints(1<<60, 3<<60), outputs["y"]); err != nil || diff != "" {
		t.Errorf("%v (-want +got):\n%s", err, diff)
	}
}

func TestArrayHoldsEveryType(t *testing.T) {
	for typ := ir.Bool; typ <= ir.Real; typ++ {
		want := []ir.Value{typ.Lowest(), 0, typ.Highest()}
		if typ.IsReal() {
			want[1] = typ.Round(math.Pi)
		}
		array := eval.NewArray(typ, []int{3})
		for k, value := range want {
			array.Set(k, value)
		}
		if diff := cmp.Diff(want, []ir.Value{array.At(0), array.At(1), array.At(2)}); diff != "" {
			t.Errorf("%v (-want +got):\n%s", typ, diff)
		}
	}
}

// BenchmarkRun evaluates ten equations that depend on each other, at a million points.
func BenchmarkRun(b *testing.B) {
	for _, way := range []struct{ name, start, previous string }{
		{"forwards", "0", "i-1"},
		{"backwards", "n-1", "i+1"},
	} {
		var text strings.Builder
		for k := range 10 {
			fmt.Fprintf(&text, "output y%[1]d : { i | 0 <= i < n } of real; y%[1]d[i] = case { i | i = %[3]s } : 1; "+
				"{ i | i != %[3]s } : 0.5 * y%[2]d[%[4]s] + real(a[i]); esac;", k, (k+1)%10, way.start, way.previous)
		}
		sys, a := parse(b, text.String()), eval.NewArray(ir.Int, []int{1_000_000})
		b.Run(way.name, func(b *testing.B) {
			for b.Loop() {
				if _, err := run(sys, a); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
