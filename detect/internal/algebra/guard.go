package algebra

// This file holds what the guards of real summaries share.

import (
	"slices"

	"github.com/scandetect/scandetect/detect/internal/expr"
	"github.com/scandetect/scandetect/lang/ir"
)

// flushed returns the coefficients, or zeros if all are tiny.
func flushed(coefficients ...*ir.Expr) []*ir.Expr {
	t := coefficients[0].Type
	tiny := expr.Below(expr.Norm(coefficients...), expr.LimitsOf(t).Tiny)
	return ir.Map(coefficients, func(c *ir.Expr) *ir.Expr { return expr.Choose(tiny, expr.Zero(t), c) })
}

// inRange trusts a block with seams whose state neither nears overflow nor vanishes.
func inRange(step *Step, summary *ir.Summary, conditional bool) *ir.Expr {
	in, out := expr.Norm(step.State...), expr.Norm(summary.Apply...)
	limits := expr.LimitsOf(in.Type)
	// Near overflow, a fused product could stay finite where the loop's does not.
	safe := expr.And(expr.And(expr.Below(in, limits.Huge), expr.Below(out, limits.Huge)),
		expr.Below(ir.Hole(ir.Peak, 0, in.Type), limits.Huge))
	if conditional {
		return safe
	}
	// A state that all but vanishes may owe that to a flushed coefficient. Under conditions it more likely restarted.
	return expr.And(safe, expr.Or(expr.Within(in, limits.Decay, out), expr.Below(in, limits.Subnormal)))
}

func isConditional(coefficient *ir.Expr) bool {
	return slices.ContainsFunc(ir.Nodes(coefficient), func(e *ir.Expr) bool {
		return e.Op == ir.OpSelect || e.Type == ir.Bool
	})
}
