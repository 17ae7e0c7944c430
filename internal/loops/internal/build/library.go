package build

import (
	"math"

	"github.com/scandetect/scandetect/lang/ir"
)

// Int returns a constant of type int.
func Int(n int64) *ir.Expr { return ir.Number(ir.Int, n) }

// Convert returns e as a value of type t, folded.
func Convert(t ir.Type, e *ir.Expr) *ir.Expr { return ir.Constants.Fold(ir.Convert(t, e)) }

// Add returns the sum of two integers of any types as an int, for a subscript or an extent.
func Add(x, y *ir.Expr) *ir.Expr {
	if Convert(ir.Int, x) == Int(0) {
		return Convert(ir.Int, y)
	}
	return withUnit(ir.OpAdd, x, y, 0)
}

// Sub is like Add, for the difference.
func Sub(x, y *ir.Expr) *ir.Expr { return withUnit(ir.OpSub, x, y, 0) }

// Mul is like Add, for the product.
func Mul(x, y *ir.Expr) *ir.Expr { return withUnit(ir.OpMul, x, y, 1) }

// Div is like Add, for the truncated quotient.
func Div(x, y *ir.Expr) *ir.Expr { return withUnit(ir.OpDiv, x, y, 1) }

func withUnit(op ir.Op, x, y *ir.Expr, unit int64) *ir.Expr {
	if x, y = Convert(ir.Int, x), Convert(ir.Int, y); y == Int(unit) {
		return x
	}
	return ir.Constants.Fold(ir.Binary(op, x, y))
}

// Against applies an operation to x and a small constant of its type.
func Against(op ir.Op, x *ir.Expr, n int64) *ir.Expr { return ir.Binary(op, x, ir.Number(x.Type, n)) }

// Function is a function of one or two reals of one type.
type Function struct {
	Arity int
	Apply func(x, y *ir.Expr) *ir.Expr // y is x, for a function of one; it returns nil if it has no formula
}

// Library holds the functions of reals that can be modelled, under their names in C.
var Library = map[string]Function{
	"fabs": primitive(ir.OpAbs), "sqrt": primitive(ir.OpSqrt), "exp": primitive(ir.OpExp), "log": primitive(ir.OpLog),
	"sin": primitive(ir.OpSin), "cos": primitive(ir.OpCos), "tanh": primitive(ir.OpTanh),
	"floor": primitive(ir.OpFloor), "isnan": primitive(ir.OpIsNaN),

	"ceil": ofOne(Ceil), "trunc": ofOne(Trunc), "round": ofOne(C.Round), "tan": ofOne(tan),
	"isinf":    ofOne(func(x *ir.Expr) *ir.Expr { return magnitudeAgainstInfinity(ir.OpEq, x) }),
	"isfinite": ofOne(func(x *ir.Expr) *ir.Expr { return magnitudeAgainstInfinity(ir.OpLt, x) }),

	"pow":      {2, func(x, y *ir.Expr) *ir.Expr { return ir.Binary(ir.OpPow, x, y) }},
	"fmax":     {2, func(x, y *ir.Expr) *ir.Expr { return extremeNumber(ir.OpGt, x, y) }},
	"fmin":     {2, func(x, y *ir.Expr) *ir.Expr { return extremeNumber(ir.OpLt, x, y) }},
	"copysign": {2, copySign},
	"hypot":    {2, C.Hypot},

	"atan": ofConstant(math.Atan), "asin": ofConstant(math.Asin), "acos": ofConstant(math.Acos),
}

func ofOne(f func(*ir.Expr) *ir.Expr) Function {
	return Function{1, func(x, _ *ir.Expr) *ir.Expr { return f(x) }}
}

func primitive(op ir.Op) Function { return ofOne(func(x *ir.Expr) *ir.Expr { return ir.Unary(op, x) }) }

// ofConstant serves the usual ways to write pi, such as 4*atan(1.0).
func ofConstant(f func(float64) float64) Function {
	return ofOne(func(x *ir.Expr) *ir.Expr {
		if value, constant := x.Constant(); constant {
			return ir.Const(x.Type, x.Type.Round(f(value.Real())))
		}
		return nil
	})
}

func negate(x *ir.Expr) *ir.Expr { return ir.Unary(ir.OpNeg, x) }
func abs(x *ir.Expr) *ir.Expr    { return ir.Unary(ir.OpAbs, x) }

func tan(x *ir.Expr) *ir.Expr {
	return ir.Binary(ir.OpDiv, ir.Unary(ir.OpSin, x), ir.Unary(ir.OpCos, x))
}

func magnitudeAgainstInfinity(op ir.Op, x *ir.Expr) *ir.Expr {
	return ir.Binary(op, abs(x), ir.Const(x.Type, x.Type.Highest()))
}

// extremeNumber returns the operand that beats the other, or that is not NaN. The test for NaN goes on the simpler
// operand, which lets detection see a maximum of sums.
func extremeNumber(beats ir.Op, x, y *ir.Expr) *ir.Expr {
	_, fixedX := x.Constant()
	if _, fixedY := y.Constant(); fixedX || !fixedY && len(ir.Reads(x)) < len(ir.Reads(y)) {
		x, y = y, x
	}
	wins, missing := ir.Binary(beats, x, y), ir.Constants.Fold(ir.Unary(ir.OpIsNaN, y))
	if missing != ir.Truth(false) {
		wins = ir.Binary(ir.OpOr, wins, missing)
	}
	return ir.Select(wins, x, y)
}

// copySign finds the sign of a zero from its reciprocal. A NaN counts as positive.
func copySign(x, y *ir.Expr) *ir.Expr {
	reciprocal := ir.Binary(ir.OpDiv, ir.Number(y.Type, 1), y)
	negative := ir.Binary(ir.OpOr, Against(ir.OpLt, y, 0), Against(ir.OpLt, reciprocal, 0))
	return ir.Select(negative, negate(abs(x)), abs(x))
}
