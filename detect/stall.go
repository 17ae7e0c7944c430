package detect

// This file finds how far a filter's roundings can take it when they all have one sign, as they do on level data. An
// average of rate k stalls up to 1/k roundings from its target, and regrouped it stalls somewhere else. Neither need
// be the nearer to the truth, so a filter is regrouped only where that distance is small.

import (
	"math"
	"math/bits"
	"slices"

	"github.com/scandetect/scandetect/detect/internal/algebra"
	"github.com/scandetect/scandetect/internal/depend"
	"github.com/scandetect/scandetect/lang/ir"
	"github.com/scandetect/scandetect/lang/poly"
)

// roundingsOfStep is how many roundings of its state a step makes, for each value that it carries.
const roundingsOfStep = 2

// noteStall takes in the stall of a regrouped cycle, and demands that it is within the tolerance.
func (f *feedback) noteStall() {
	v, order := f.cycle.Nodes[0].Variable, 1
	if f.line != nil {
		order = len(f.line.recurrence.State)
	}
	steps := f.stallingSteps()
	if steps == nil {
		return
	}
	stall := f.meter.inline(times(realConst(ir.Real, float64(roundingsOfStep*order)), steps))
	within := f.meter.inline(binary(ir.OpLe, stall, realConst(ir.Real, toleratedRoundings(v.Type))))
	if within == ir.Truth(false) {
		f.refuse("%s forgets its roundings so slowly that they would pile up")
		return
	}
	f.meter.require(v, within)
	if v.Type == ir.Real {
		stall = binary(ir.OpDiv, stall, realConst(ir.Real, 0x1p29/f.meter.narrowRounding()))
	}
	f.meter.stall = greater(f.meter.stall, stall)
}

// toleratedRoundings returns the tolerance of a type, in its own roundings.
func toleratedRoundings(t ir.Type) float64 {
	if t == ir.Real32 {
		return 1e-4 * 0x1p24
	}
	return 1e-9 * 0x1p53
}

// stallingSteps returns how many steps' roundings can add up, or nil if that need not be known. A regrouped sum, for
// one, errs less than its loop.
func (f *feedback) stallingSteps() *ir.Expr {
	is := func(operators ...string) bool {
		return slices.ContainsFunc(f.cycle.Nodes, func(node *depend.Node) bool {
			r := branchOf(node).Recurrence
			return isRegrouped(r) && slices.Contains(operators, r.Operator)
		})
	}
	m, steady := f.matrix()
	narrow := f.cycle.Nodes[0].Variable.Type == ir.Real32
	switch {
	case narrow && is("*") && !steady && f.gainOutcomes() == nil:
		// Factors near 1 round the same way when they meet each other, though they do not when they meet the state.
		if f.meter.options.Calls == Resumed {
			return realConst(ir.Real, math.Inf(1))
		}
		return f.longestChain()
	case narrow && is("max-times") && f.gainOutcomes() == nil: // the same, until it is forgotten
	case !is("affine", "mobius"):
		return nil
	case steady, len(m) > 1 && narrow:
		return f.highest(greater(m.response(1), m.response(-1)))
	}
	if gains := f.gainOutcomes(); gains != nil {
		var most *ir.Expr
		for _, gain := range gains {
			if gain != ir.Number(gain.Type, 1) { // such a step holds its value, or adds to it as a sum does
				most = greater(most, inverse(magnitude(binary(ir.OpSub, ir.Number(ir.Real, 1), converted(ir.Real, gain)))))
			}
		}
		return most
	}
	if narrow && f.chain && len(variablesOf(f.cycle.Nodes)) == 1 {
		return f.countedSteps()
	}
	return nil // a real is within the tolerance for millions of steps
}

func inverse(e *ir.Expr) *ir.Expr { return binary(ir.OpDiv, ir.Number(e.Type, 1), e) }

// countedSteps measures the memory of a chain whose gains are data, by a recurrence beside it. A gain over 1 counts as 1,
// since growth is followed apart.
func (f *feedback) countedSteps() *ir.Expr {
	v := f.cycle.Nodes[0].Variable
	count, one, rest := f.meter.newCheck(v, v.Type, v.Domain), ir.Number(v.Type, 1), v.Domain
	var pieces []piece
	for _, node := range f.cycle.Nodes {
		read := f.ownReads(node, node.Value())[0]
		earlier := ir.Lookup(count.Name, v.Type, read.Args...).At(read.Site)
		kept := times(binary(ir.OpMin, f.steps[node].gain, one), earlier)
		pieces, rest = append(pieces, piece{pointsOf(node), exprs(plus(kept, one))}), rest.Subtract(pointsOf(node))
	}
	redefine([]*ir.Variable{count}, f.meter.include(pieces, rest, exprs(one)))
	return f.meter.peak(v, v.Domain, current(count))
}

// A matrix holds the coefficients of a linear step on its state.
type matrix [][]*ir.Expr

// matrix returns that of a line whose step is linear, or nil, and whether it is the same all along the line.
func (f *feedback) matrix() (m matrix, steady bool) {
	if f.line == nil || f.line.fit.Operator != "affine" && f.line.fit.Operator != "*" {
		return nil, false
	}
	node, order := f.cycle.Nodes[0], len(f.line.recurrence.State)
	for _, row := range algebra.LinearMatrix(f.line.step) {
		m = append(m, ir.Map(row[:order], func(e *ir.Expr) *ir.Expr { return orZero(e, node.Variable.Type) }))
	}
	if m == nil {
		return nil, false
	}
	m = m[:order]
	next, direction := poly.Identity(node.Domain.Dims()), f.line.recurrence.Directions
	for k, step := range direction[len(direction)-1] {
		next[k] = next[k].Add(step)
	}
	entries := slices.Concat(m...)
	return m, slices.Equal(ir.Map(entries, ir.Mover(next)), entries)
}

// response returns about how much the state makes of an error that comes at every step, times a sign each time. That
// is the size of the inverse of sign*I - m. Beyond the second order, it takes the worst form, the direct one.
func (m matrix) response(sign int64) *ir.Expr {
	var shifted matrix
	for k, row := range m {
		shifted = append(shifted, ir.Map(row, func(e *ir.Expr) *ir.Expr { return converted(ir.Real, e) }))
		shifted[k][k] = binary(ir.OpSub, shifted[k][k], ir.Number(ir.Real, sign))
	}
	determinant := magnitude(shifted.minor(1<<len(m)-1, map[uint]*ir.Expr{}))
	if len(m) != 2 {
		return inverse(determinant)
	}
	// The root stands for the other two entries, whose own sizes depend on the units of the state.
	return binary(ir.OpDiv, norm(shifted[0][0], shifted[1][1], fold(ir.Unary(ir.OpSqrt, determinant))), determinant)
}

// minor returns the determinant of a set of columns, in as many of the first rows.
func (m matrix) minor(columns uint, known map[uint]*ir.Expr) *ir.Expr {
	if columns == 0 {
		return ir.Number(ir.Real, 1)
	} else if known[columns] != nil {
		return known[columns]
	}
	none := zero(ir.Real)
	sum := none
	for k, entry := range m[bits.OnesCount(columns)-1] {
		if columns>>k&1 == 0 || entry == none {
			continue
		}
		if rest := m.minor(columns&^(1<<k), known); rest != none && bits.OnesCount(columns>>k)%2 == 1 {
			sum = plus(sum, times(entry, rest))
		} else if rest != none {
			sum = binary(ir.OpSub, sum, times(entry, rest))
		}
	}
	known[columns] = sum
	return sum
}
