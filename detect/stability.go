package detect

// This file holds the quick tests that the steps of a cycle do not enlarge an error.

import (
	"slices"

	"github.com/scandetect/scandetect/detect/internal/expr"
	"github.com/scandetect/scandetect/lang/ir"
)

// slack allows for coefficients that add up to 1 but for rounding. No line is long enough to make anything of it.
const slack = 1 + 0x1p-40

func atMost(x, y *ir.Expr) *ir.Expr { return binary(ir.OpLe, x, times(realConst(y.Type, slack), y)) }

// gainOutcomes returns the gains that the steps can have, or nil unless they are fixed values.
func (f *feedback) gainOutcomes() (all []*ir.Expr) {
	for _, node := range f.cycle.Nodes {
		gains := expr.OutcomesOf(f.steps[node].gain, expr.MostTests)
		if gains == nil {
			return nil
		}
		all = append(all, gains...)
	}
	return all
}

// fixedGains returns the test that no step enlarges an error, and the largest gain, if fixed values decide them.
func (f *feedback) fixedGains() (test, largest *ir.Expr) {
	gains := f.gainOutcomes()
	if gains == nil {
		return nil, nil
	}
	test = ir.Truth(true)
	for _, gain := range gains {
		if holds := f.meter.inline(atMost(gain, ir.Number(gain.Type, 1))); !slices.Contains(ir.Nodes(test), holds) {
			test = and(test, holds)
		}
		largest = greater(largest, converted(ir.Real, gain))
	}
	return test, largest
}

// contracts takes a cycle whose steps have gains of at most 1. It errs by the rounding of its largest value, and by
// what its data adds over as many steps as it remembers.
func (f *feedback) contracts() bool {
	test, gain := f.fixedGains()
	// The gain of a step that reads several points may be over 1 though their errors cancel.
	decisive := test == ir.Truth(true) || test != nil && f.chain
	if test == ir.Truth(false) || f.careful && (!decisive || f.chain && f.exposure == weighed) {
		return false
	}
	if f.hasty = f.hasty || !decisive; test != nil {
		f.meter.require(f.cycle.Nodes[0].Variable, test)
	} else {
		for _, node := range f.cycle.Nodes {
			gain = greater(gain, f.meter.peak(node.Variable, pointsOf(node), f.steps[node].gain))
		}
		f.meter.require(f.cycle.Nodes[0].Variable, atMost(gain, ir.Number(ir.Real, 1)))
	}
	fresh := f.freshError()
	if fresh != nil && f.rounds() {
		fresh = times(fresh, f.memory(binary(ir.OpSub, ir.Number(ir.Real, 1), gain), 1))
	}
	f.spreadOver(added(added(f.ownError(), f.startError()), fresh))
	return true
}

// rounds reports whether the cycle does more than select among its data.
func (f *feedback) rounds() bool { return f.regrouped || f.line == nil }

// A pair is a linear step on two values, with coefficients that are fixed along a line.
type pair struct {
	entries            []*ir.Expr
	trace, determinant *ir.Expr // the first as a magnitude
}

func (f *feedback) pair() (p pair, ok bool) {
	m, steady := f.matrix()
	if !steady || len(m) != 2 || f.line.fit.Operator != "affine" {
		return p, false
	}
	determinant := binary(ir.OpSub, times(m[0][0], m[1][1]), times(m[0][1], m[1][0]))
	return pair{slices.Concat(m...), magnitude(plus(m[0][0], m[1][1])), determinant}, true
}

func (p pair) one() *ir.Expr { return ir.Number(p.trace.Type, 1) }

// damping is near zero where complex poles are near the unit circle, and margin where any pole is near 1 or -1.
func (p pair) damping() *ir.Expr { return magnitude(binary(ir.OpSub, p.one(), p.determinant)) }

func (p pair) margin() *ir.Expr {
	return greater(binary(ir.OpSub, plus(p.one(), p.determinant), p.trace), zero(p.trace.Type))
}

// highest returns the largest magnitude of a value at the first branch of the cycle, and least the smallest.
func (f *feedback) highest(e *ir.Expr) *ir.Expr {
	return f.meter.peak(f.cycle.Nodes[0].Variable, pointsOf(f.cycle.Nodes[0]), e)
}

func (f *feedback) least(e *ir.Expr) *ir.Expr { return inverse(f.highest(inverse(e))) }

// isStablePair takes a pair. Its gain is often over 1, but with no pole outside the unit circle an error that swells is
// only in a phase of its swing.
func (f *feedback) isStablePair() bool {
	p, ok := f.pair()
	if !ok {
		return false
	}
	node := f.cycle.Nodes[0]
	stable := f.meter.inline(and(atMost(magnitude(p.determinant), p.one()),
		atMost(p.trace, plus(p.one(), p.determinant))))
	switch {
	case stable == ir.Truth(false):
		return false
	case isFixed(stable):
		f.meter.require(node.Variable, stable)
	default:
		f.meter.expect(node.Variable, pointsOf(node), stable)
	}

	incoming := added(f.startError(), f.freshError())
	if incoming != nil {
		// The response to one error adds up to about the inverse of the lesser of these, for real and complex poles.
		swing := times(p.damping(), ir.Unary(ir.OpSqrt, p.margin()))
		incoming = times(incoming, f.memory(f.least(binary(ir.OpMin, p.margin(), swing)), 2))
	}
	spread := added(f.ownError(), incoming)
	if spread != nil && len(f.cycle.Nodes) > 1 {
		spread = times(spread, f.highest(norm(append(p.entries, p.one())...))) // one variable takes on the error of the other
	}
	f.spreadOver(spread)
	return true
}
