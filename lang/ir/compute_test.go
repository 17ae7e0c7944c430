package ir_test

import (
	"errors"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/scandetect/scandetect/lang/ir"
)

func constantValue(t *testing.T, e *ir.Expr) ir.Value {
	t.Helper()
	values, err := ir.Evaluate([]*ir.Expr{e}, nil)
	if err != nil {
		t.Fatal(err)
	}
	return values[0]
}

func integersAgreeWithGo[T int8 | int16 | int32 | int64 | uint8 | uint16 | uint32 | uint64](t *testing.T, typ ir.Type) {
	operands := []T{0, 1, 2, 7, 64, 100, ^T(0), ^T(6), T(typ.Lowest()), T(typ.Highest())}
	for _, x := range operands {
		for _, y := range operands {
			results := map[ir.Op]T{
				ir.OpAdd: x + y, ir.OpSub: x - y, ir.OpMul: x * y, ir.OpMin: min(x, y), ir.OpMax: max(x, y),
				ir.OpBitAnd: x & y, ir.OpBitOr: x | y, ir.OpXor: x ^ y, ir.OpLt: T(ir.BoolValue(x < y)),
			}
			if y != 0 {
				results[ir.OpDiv], results[ir.OpRem] = x/y, x%y
			}
			if y >= 0 {
				results[ir.OpShl], results[ir.OpShr] = x<<y, x>>y
			}
			for op, want := range results {
				got := constantValue(t, ir.Binary(op, ir.Const(typ, ir.Value(x)), ir.Const(typ, ir.Value(y))))
				if got != ir.Value(want) {
					t.Errorf("%v: %d %v %d gave %d, want %d", typ, x, op, y, got, want)
				}
			}
		}
	}
}

func TestComputeIntegers(t *testing.T) {
	integersAgreeWithGo[int8](t, ir.Int8)
	integersAgreeWithGo[int16](t, ir.Int16)
	integersAgreeWithGo[int32](t, ir.Int32)
	integersAgreeWithGo[int64](t, ir.Int)
	integersAgreeWithGo[uint8](t, ir.Uint8)
	integersAgreeWithGo[uint16](t, ir.Uint16)
	integersAgreeWithGo[uint32](t, ir.Uint32)
	integersAgreeWithGo[uint64](t, ir.Uint)
}

func TestComputeReal32(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	constant := func(x float32) *ir.Expr { return ir.Const(ir.Real32, ir.Real32.Round(float64(x))) }
	for range 2000 {
		x, y := math.Float32frombits(random.Uint32()), float32(random.NormFloat64())
		for op, want := range map[ir.Op]float32{ir.OpAdd: x + y, ir.OpSub: x - y, ir.OpMul: x * y, ir.OpDiv: x / y} {
			got := constantValue(t, ir.Binary(op, constant(x), constant(y))).Real()
			if got != float64(want) && !(math.IsNaN(got) && math.IsNaN(float64(want))) {
				t.Errorf("%v %v %v gave %v, want %v", x, op, y, got, want)
			}
		}
	}
}

func TestComputeCorners(t *testing.T) {
	number := func(x float64) *ir.Expr { return ir.Const(ir.Real, ir.Real.Round(x)) }
	zero, minusZero, nan := number(0), number(math.Copysign(0, -1)), number(math.NaN())
	for name, row := range map[string]struct{ e, want *ir.Expr }{
		"min of zeros":    {ir.Binary(ir.OpMin, zero, minusZero), minusZero},
		"max of zeros":    {ir.Binary(ir.OpMax, minusZero, zero), zero},
		"max passes NaN":  {ir.Unary(ir.OpIsNaN, ir.Binary(ir.OpMax, number(math.Inf(1)), nan)), ir.Truth(true)},
		"NaN is unequal":  {ir.Binary(ir.OpNe, nan, nan), ir.Truth(true)},
		"zeros are equal": {ir.Binary(ir.OpEq, zero, minusZero), ir.Truth(true)},
		"zeros differ":    {ir.Binary(ir.OpSame, zero, minusZero), ir.Truth(false)},
		"negated zero":    {ir.Unary(ir.OpNeg, zero), minusZero},
		"abs wraps":       {ir.Unary(ir.OpAbs, ir.Number(ir.Int8, -128)), ir.Number(ir.Int8, -128)},
		"not":             {ir.Unary(ir.OpNot, ir.Truth(true)), ir.Truth(false)},
		"bool to real":    {ir.Convert(ir.Real, ir.Truth(true)), number(1)},
		"uint to real":    {ir.Convert(ir.Real, ir.Number(ir.Uint, -1)), number(1 << 64)},
		"one rounding":    {ir.Convert(ir.Real32, ir.Number(ir.Int, 1<<60+1<<36+1)), ir.Number(ir.Real32, 1<<60+1<<37)},
		"truncation":      {ir.Convert(ir.Int, number(-2.9)), ir.Number(ir.Int, -2)},
		"NaN to int":      {ir.Convert(ir.Int32, nan), ir.Number(ir.Int32, 0)},
		"saturation":      {ir.Convert(ir.Int, number(-1e300)), ir.Number(ir.Int, math.MinInt64)},
		"then wrap":       {ir.Convert(ir.Int8, number(1e300)), ir.Number(ir.Int8, -1)},
		"large uint":      {ir.Convert(ir.Uint, number(3<<62)), ir.Const(ir.Uint, 3<<62)},
		"beyond uint":     {ir.Convert(ir.Uint, number(1<<64)), ir.Const(ir.Uint, math.MaxInt64)},
		"negative uint":   {ir.Convert(ir.Uint, number(-1)), ir.Const(ir.Uint, math.MaxUint64)},
	} {
		if got := constantValue(t, row.e); got != row.want.Value {
			t.Errorf("%s: got %#x, want %#x", name, got, row.want.Value)
		}
	}
}

func TestEvaluateIsLazyAndShares(t *testing.T) {
	x, zero := ir.Read("x", ir.Int), ir.Number(ir.Int, 0)
	inverse, isZero := ir.Binary(ir.OpDiv, ir.Number(ir.Int, 1), x), ir.Binary(ir.OpEq, x, zero)
	reads := 0
	leaf := func(*ir.Expr) ir.Value {
		reads++
		return 0
	}
	got, err := ir.Evaluate([]*ir.Expr{
		ir.Select(isZero, x, inverse),
		ir.Binary(ir.OpOr, isZero, ir.Binary(ir.OpEq, inverse, zero)),
	}, leaf)
	if diff := cmp.Diff([]ir.Value{0, 1}, got); err != nil || reads != 1 || diff != "" {
		t.Errorf("%v after %d reads (-want +got):\n%s", err, reads, diff)
	}
	for want, e := range map[error]*ir.Expr{
		ir.ErrDivisionByZero: inverse,
		ir.ErrNegativeShift:  ir.Binary(ir.OpShr, x, ir.Number(ir.Int8, -1)),
	} {
		if _, err := ir.Evaluate([]*ir.Expr{e}, leaf); !errors.Is(err, want) {
			t.Errorf("got %v, want %v", err, want)
		}
	}
}
