package detect

// This file bounds how far a step amplifies rounding errors. The loop may make none at all, as y = 2*y - 1 does on 1
// or on any other exact orbit, while one that regrouping makes grows without bound. A state that grows along with its
// error keeps its accuracy, so the bound is a multiple of the largest state.

import (
	"slices"

	"github.com/scandetect/scandetect/lang/ir"
)

// cancelledShare is the least error in a state, as a share of that in the largest, since terms may have cancelled.
const cancelledShare = 0x1p-8

// askew is an error in several values. Its parts are arbitrary, so that it has a share in every mode of a step.
var askew = [maxOrder]float64{1, -0.37, 0.71, 0.23, -0.89, 0.53, -0.61, -0.13}

// slope is what a run does to an error in the state before it.
type slope struct {
	of           func(errors []*ir.Expr) []*ir.Expr
	coefficients []*ir.Expr // the data of one point on which it depends
	calm         *ir.Expr   // as in ir.Drift
}

// scaling returns the slope of a scalar step, given the coefficient of a run and that of one point.
func scaling(step *Step, run, point *ir.Expr) slope {
	return slope{scaledBy(run), exprs(point), neverAmplifies(step, point)}
}

func scaledBy(factor *ir.Expr) func([]*ir.Expr) []*ir.Expr {
	return func(errors []*ir.Expr) []*ir.Expr { return exprs(times(norm(factor), errors[0])) }
}

// neverAmplifies returns the test that a coefficient is a choice among fixed values of magnitude up to 1.
func neverAmplifies(step *Step, coefficient *ir.Expr) *ir.Expr {
	test := ir.Truth(true)
	walk(exprs(coefficient), func(e *ir.Expr) []*ir.Expr {
		switch {
		case step.Invariant(e) && !e.CanFault():
			test = and(test, binary(ir.OpLe, fold(ir.Unary(ir.OpAbs, e)), ir.Number(e.Type, 1)))
		case e.Op == ir.OpSelect:
			return e.Args[1:]
		default:
			test = ir.Truth(false)
		}
		return nil
	})
	return test
}

// guardDrift makes a summary follow the error in its state, unless the step cannot amplify it.
func guardDrift(step *Step, summary *ir.Summary, s slope) {
	if s.calm == ir.Truth(true) {
		return
	}
	before := ir.Holes(ir.Error, step.State)
	t := before[0].Type
	peak := ir.Hole(ir.Peak, 0, t)
	after := s.of(renewed(before, plus(times(realConst(t, cancelledShare), peak), norm(step.State...))))
	size := after[0] // which scaledBy leaves without a sign
	if len(after) > 1 {
		size = norm(after...)
	}
	bounded := within(size, limitsOf(t).amplification, peak)
	// An error that has not grown was within bounds of an earlier block's peak.
	steady := and(finite(peak), or(bounded, ir.Binary(ir.OpLe, size, norm(before...))))
	summary.Drift = &ir.Drift{Error: after, Steady: steady, Calm: s.calm}
	if slices.ContainsFunc(s.coefficients, func(e *ir.Expr) bool { return !step.Invariant(e) }) {
		summary.Drift.Probe = bounded
	}
}

// renewed returns the worse of the errors so far and a new one of the given size. Among several values the old errors
// stay until they are much the smaller, so that a mode that grows slowly outlasts those that decay.
func renewed(errors []*ir.Expr, size *ir.Expr) []*ir.Expr {
	if len(errors) == 1 {
		return exprs(ir.Binary(ir.OpMax, errors[0], size))
	}
	faded, worse := within(norm(errors...), 1.0/16, size), make([]*ir.Expr, len(errors))
	for k, old := range errors {
		worse[k] = choose(faded, times(realConst(size.Type, askew[k]), size), old)
	}
	return worse
}
