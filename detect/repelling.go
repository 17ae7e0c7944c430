package detect

// This file guards against a state that rests on a fixed point that repels, as y = 2*y - 1 does on 1. There the loop
// may make no rounding error at all, while any that regrouping makes grows without bound. Elsewhere amplification is
// harmless, since it acts on the loop's own errors just as much.

import (
	"math"
	"slices"

	"github.com/scandetect/scandetect/lang/ir"
)

// guardRepelling adds to the guard of a step, given the slope of a run and where the run takes the state.
// A test of the whole block is not enough: its slope is zero after one restart, and says nothing if the state was zero.
func guardRepelling(step *Step, summary *ir.Summary, slope *ir.Expr, moved ...*ir.Expr) {
	size, t := norm(step.State...), slope.Type
	limits, peak := limitsOf(t), ir.Hole(ir.Peak, 0, t)
	lifted := fill(fill(exprs(slope), ir.Earlier, summary.Lift), ir.State, exprs(zero(t)))[0]
	switch {
	case slope.Op == ir.OpSlot && neverAmplifies(lifted):
	case step.Invariant(lifted):
		fromZero := and(isZero(size), not(isZero(largestState(step, summary))))
		summary.Safe = and(summary.Safe, or(not(fromZero), below(norm(slope), limits.growth)))
	default:
		// A run moves the state by slope-1 times its distance from the fixed point. A state that has all but vanished
		// rests on zero: it may owe that to a flushed coefficient, and must not grow back.
		near := plus(times(realConst(t, limits.rest), size), times(realConst(t, 1/limits.decay), peak))
		excess := ir.Binary(ir.OpSub, norm(slope), ir.Number(t, 1))
		var movement []*ir.Expr
		for k, state := range step.State {
			movement = append(movement, ir.Binary(ir.OpSub, moved[k], state))
		}
		summary.Probe = ir.Binary(ir.OpLe, times(excess, near), norm(movement...))
	}
}

// neverAmplifies reports whether a coefficient is a choice among constants of magnitude up to 1.
func neverAmplifies(coefficient *ir.Expr) bool {
	var leaves []*ir.Expr
	walk(exprs(coefficient), func(e *ir.Expr) []*ir.Expr {
		if e.Op == ir.OpSelect {
			return e.Args[1:]
		}
		leaves = append(leaves, e)
		return nil
	})
	return !slices.ContainsFunc(leaves, func(e *ir.Expr) bool {
		value, constant := e.Constant()
		return !constant || math.Abs(value.Real()) > 1
	})
}
