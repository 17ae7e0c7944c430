package expr

import (
	"math"

	"github.com/scandetect/scandetect/lang/ir"
)

// This file holds the limits and the small expressions from which the guards and checks of reals are built.

// limits are the thresholds of the guards for one real type.
type limits struct {
	Huge           float64 // a block of values below it cannot overflow when summed in any order
	Cancellation   float64 // how much larger than a sum its terms may be
	AcrossRestarts float64 // the same, where the terms may belong to other sums
	Magnification  float64 // how many roundings of an output or a divisor its error may come to
	Tiny           float64 // a coefficient below it is flushed, so that the product of two is never subnormal
	Decay          float64 // how far a state may fall in a block before a flushed coefficient could matter
	Subnormal      float64 // the least normal magnitude
	Swallowing     float64 // how much larger than another a term must be to ruin it in a sum
	Factors        float64 // no product or quotient of four values between this and its inverse leaves the range
}

func LimitsOf(t ir.Type) limits {
	if t == ir.Real32 {
		return limits{Huge: 0x1p104, Cancellation: 0x1p8, AcrossRestarts: 0x1p14, Magnification: 0x1p8,
			Tiny: 0x1p-62, Decay: 0x1p38, Subnormal: 0x1p-126, Swallowing: 0x1p16, Factors: 0x1p30}
	}
	return limits{Huge: 0x1p1000, Cancellation: 0x1p16, AcrossRestarts: 0x1p28, Magnification: 0x1p20,
		Tiny: 0x1p-500, Decay: 0x1p440, Subnormal: 0x1p-1022, Swallowing: 0x1p20, Factors: 0x1p240}
}

// Norm returns the largest magnitude among reals, or NaN if one is NaN.
func Norm(values ...*ir.Expr) *ir.Expr {
	largest := ir.Unary(ir.OpAbs, values[0])
	if len(values) == 1 {
		return largest
	}
	return ir.Binary(ir.OpMax, largest, Norm(values[1:]...))
}

// Below reports whether x is less than a limit, which NaN is not.
func Below(x *ir.Expr, limit float64) *ir.Expr {
	return ir.Binary(ir.OpLt, x, Real(x.Type, limit))
}

func Finite(magnitude *ir.Expr) *ir.Expr { return Below(magnitude, math.Inf(1)) }

// Within reports whether x is at most factor times y.
func Within(x *ir.Expr, factor float64, y *ir.Expr) *ir.Expr {
	return ir.Binary(ir.OpLe, x, ir.Binary(ir.OpMul, Real(y.Type, factor), y))
}

func IsZero(x *ir.Expr) *ir.Expr { return ir.Binary(ir.OpEq, x, Zero(x.Type)) }
