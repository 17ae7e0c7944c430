package detect

// This file sizes the unit in which an audit counts errors. The roundings of a recurrence pile up like a random walk,
// over as many steps as it remembers, so a long sum can bear less magnifying than a quick average.

import (
	"slices"

	"github.com/scandetect/scandetect/lang/ir"
	"github.com/scandetect/scandetect/lang/poly"
)

// leastMagnification is always allowed. Where that is more than the limit, the loop itself errs about as much.
const leastMagnification = 16

// noteDrift takes in the roundings that a regrouped cycle piles up.
func (f *feedback) noteDrift() {
	if piled := times(realConst(ir.Real, 0.5), fold(ir.Unary(ir.OpSqrt, f.remembered()))); !f.piles[piled] {
		f.meter.drift, f.piles[piled] = f.meter.named(f.cycle.Nodes[0].Variable, greater(f.meter.drift, piled)), true
	}
}

// remembered returns about how many of the cycle's own roundings still count at a point.
func (f *feedback) remembered() *ir.Expr {
	if p, ok := f.pair(); ok {
		return times(f.memory(f.least(p.damping()), 1), f.memory(f.least(p.margin()), 2))
	}
	if _, gain := f.fixedGains(); gain != nil {
		return f.memory(binary(ir.OpSub, ir.Number(ir.Real, 1), gain), 1)
	}
	return f.longestChain()
}

// discounted returns a sum of errors, or nil, with part of the drift taken back. That sum already has each error at its
// worst sign, and a random walk does not stay at its furthest for all those terms.
func (m *meter) discounted(sum *ir.Expr) *ir.Expr {
	const most = 8
	if sum == nil {
		return nil
	}
	return binary(ir.OpDiv, sum, binary(ir.OpMin, m.drift, realConst(ir.Real, most)))
}

// allowed returns how many units of error a value of some type may have.
func (m *meter) allowed(t ir.Type) *ir.Expr {
	units := greater(binary(ir.OpDiv, realConst(ir.Real, m.limitFor(t)), m.drift), realConst(ir.Real, m.leastLimitFor(t)))
	if m.stall == nil {
		return units
	}
	return binary(ir.OpMin, units, m.allowedStalls(t))
}

// allowedStalls returns how many times the stall fits in the tolerance of a value of some type.
func (m *meter) allowedStalls(t ir.Type) *ir.Expr {
	roundings := toleratedRoundings(ir.Real)
	if t == ir.Real32 || m.narrowRounding() == 1 {
		roundings = toleratedRoundings(ir.Real32) * m.narrowRounding()
	}
	return binary(ir.OpDiv, realConst(ir.Real, roundings), m.stall)
}

// limitFor returns the most that allowed can be, and leastLimitFor the least that the drift can make it.
func (m *meter) limitFor(t ir.Type) float64 {
	if t == ir.Real32 {
		return limitsOf(t).Magnification * m.narrowRounding()
	}
	return m.limit
}

func (m *meter) leastLimitFor(t ir.Type) float64 {
	if t == ir.Real32 {
		return leastMagnification * m.narrowRounding()
	}
	return leastMagnification
}

// memory returns how many errors add up, if that share of each is lost at a step. A step that loses none remembers all
// the points, or some power of their number.
func (f *feedback) memory(loss *ir.Expr, degree int) *ir.Expr {
	one := ir.Number(ir.Real, 1)
	most := one
	for range degree {
		most = times(most, f.longestChain())
	}
	return binary(ir.OpDiv, one, greater(loss, binary(ir.OpDiv, one, most)))
}

// longestChain returns at least the steps from the start of the cycle to any point, as a real.
func (f *feedback) longestChain() *ir.Expr {
	points := ir.Number(ir.Real, 1)
	for axis, interval := range f.cycle.Nodes[0].Variable.Domain.Box() {
		moves := func(direction ir.Direction) bool {
			return axis >= len(direction) || !direction[axis].Equal(poly.Expr{})
		}
		if f.line == nil || f.line.raster != nil || slices.ContainsFunc(f.line.recurrence.Directions, moves) {
			points = times(points, length(interval))
		}
	}
	return points
}

// length returns at least the number of points in an interval, as a real.
func length(interval poly.Interval) *ir.Expr {
	most := ir.Number(ir.Real, 1)
	for _, lower := range interval.Lower {
		for _, upper := range interval.Upper {
			most = greater(most, ir.Convert(ir.Real, ir.Index(upper[0].Sub(lower[0]).Plus(1))))
		}
	}
	return most
}
