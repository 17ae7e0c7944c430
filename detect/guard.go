package detect

// This file holds the limits and the small expressions from which the guards of real summaries are built.

import (
	"math"
	"slices"

	"github.com/scandetect/scandetect/lang/ir"
)

// limits are the thresholds of the guards for one real type.
type limits struct {
	huge           float64 // a block of values below it cannot overflow when summed in any order
	cancellation   float64 // how much larger than a sum its terms may be
	acrossRestarts float64 // the same, where the terms may belong to other sums
	magnification  float64 // how many roundings of an output or a divisor its error may come to
	tiny           float64 // a coefficient below it is flushed, so that the product of two is never subnormal
	decay          float64 // how far a state may fall in a block before a flushed coefficient could matter
	subnormal      float64 // the least normal magnitude
	swallowing     float64 // how much larger than another a term must be to ruin it in a sum
	factors        float64 // no product or quotient of four values between this and its inverse leaves the range
}

func limitsOf(t ir.Type) limits {
	if t == ir.Real32 {
		return limits{huge: 0x1p104, cancellation: 0x1p8, acrossRestarts: 0x1p14, magnification: 0x1p8,
			tiny: 0x1p-62, decay: 0x1p38, subnormal: 0x1p-126, swallowing: 0x1p16, factors: 0x1p30}
	}
	return limits{huge: 0x1p1000, cancellation: 0x1p16, acrossRestarts: 0x1p28, magnification: 0x1p20,
		tiny: 0x1p-500, decay: 0x1p440, subnormal: 0x1p-1022, swallowing: 0x1p20, factors: 0x1p240}
}

// norm returns the largest magnitude among reals, or NaN if one is NaN.
func norm(values ...*ir.Expr) *ir.Expr {
	largest := ir.Unary(ir.OpAbs, values[0])
	if len(values) == 1 {
		return largest
	}
	return ir.Binary(ir.OpMax, largest, norm(values[1:]...))
}

// below reports whether x is less than a limit, which NaN is not.
func below(x *ir.Expr, limit float64) *ir.Expr {
	return ir.Binary(ir.OpLt, x, realConst(x.Type, limit))
}

func finite(magnitude *ir.Expr) *ir.Expr { return below(magnitude, math.Inf(1)) }

// within reports whether x is at most factor times y.
func within(x *ir.Expr, factor float64, y *ir.Expr) *ir.Expr {
	return ir.Binary(ir.OpLe, x, ir.Binary(ir.OpMul, realConst(y.Type, factor), y))
}

func isZero(x *ir.Expr) *ir.Expr { return ir.Binary(ir.OpEq, x, zero(x.Type)) }

// flushed returns the coefficients, or zeros if all are tiny.
func flushed(coefficients ...*ir.Expr) []*ir.Expr {
	t := coefficients[0].Type
	tiny := below(norm(coefficients...), limitsOf(t).tiny)
	return ir.Map(coefficients, func(c *ir.Expr) *ir.Expr { return choose(tiny, zero(t), c) })
}

// inRange trusts a block with seams whose state neither nears overflow nor vanishes.
func inRange(step *Step, summary *ir.Summary, conditional bool) *ir.Expr {
	in, out := norm(step.State...), norm(summary.Apply...)
	limits := limitsOf(in.Type)
	// Near overflow, a fused product could stay finite where the loop's does not.
	safe := and(and(below(in, limits.huge), below(out, limits.huge)), below(ir.Hole(ir.Peak, 0, in.Type), limits.huge))
	if conditional {
		return safe
	}
	// A state that all but vanishes may owe that to a flushed coefficient. Under conditions it more likely restarted.
	return and(safe, or(within(in, limits.decay, out), below(in, limits.subnormal)))
}

func isConditional(coefficient *ir.Expr) bool {
	return slices.ContainsFunc(ir.Nodes(coefficient), func(e *ir.Expr) bool {
		return e.Op == ir.OpSelect || e.Type == ir.Bool
	})
}
