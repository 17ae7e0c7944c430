package vectorize

import (
	"math/bits"

	"github.com/scandetect/scandetect/internal/codegen/lir"
	"github.com/scandetect/scandetect/internal/codegen/vector"
	"github.com/scandetect/scandetect/lang/ir"
	"github.com/scandetect/scandetect/lang/poly"
)

// slope returns how much a ramp grows at each step, and the type in which it is counted. An offset in the block never
// wraps, so that can be the full width of a lane.
func (t *turn) slope(e *ir.Expr) (int64, ir.Type) {
	switch line := t.body.Line; {
	case e.Op != ir.OpSlot:
		return ir.Nodes(e)[0].Affine.Coeff(line.Depth) * line.Sign(), e.Type
	case t.b.Target != lir.Portable && t.b.LaneBits == 64:
		return 1, ir.Int
	}
	return 1, e.Type
}

// ramp returns an integer that changes by a constant from point to point: an index, or the offset in the block.
func (t *turn) ramp(e *ir.Expr, at offset) (value vector.Value) {
	slope, counted := t.slope(e)
	plus := func(x vector.Value, steps int) vector.Value {
		x.Type = counted
		return t.b.Binary(ir.OpAdd, x, t.b.Splat(ir.Number(counted, slope*int64(steps))))
	}
	if at.step == t.lanes.first {
		value = t.carry(e, at, func(now vector.Value) vector.Value { return plus(now, t.lanes.advance) }).Now
	} else {
		value = plus(t.value(e, at.later(-t.lanes.pitch)), t.lanes.pitch)
	}
	value.Type = e.Type
	return value
}

// firstRamp returns a ramp in the first turn of all.
func (t *turn) firstRamp(e *ir.Expr, at offset) vector.Value {
	if t.lanes.lane.row != 0 {
		return t.k.assemble(e, at, t.lanes.lane)
	}
	slope, counted := t.slope(e)
	steps := t.b.Ramp(counted, func(lane int) int64 {
		return int64(counted.Wrap(slope * int64(at.plus(t.lanes.lane, lane).step)))
	})
	if e.Op == ir.OpSlot {
		return steps
	}
	return t.b.Binary(ir.OpAdd, steps, t.fixed(e, at))
}

// rounded returns an index expression that divides the counter.
func (t *turn) rounded(e *ir.Expr, at offset, operand func(*ir.Expr) vector.Value) vector.Value {
	sum := ir.Number(ir.Int, 0)
	linear := e.Affine
	for _, term := range e.Affine.Terms() {
		if term.Kind != poly.FloorTerm || !term.Numerator.Uses(t.body.Line.Depth) {
			continue
		}
		if term.Divisor&(term.Divisor-1) != 0 {
			return t.b.Lanewise(e, nil, t.place(at))
		}
		shift := ir.Number(ir.Uint8, int64(bits.TrailingZeros64(uint64(term.Divisor))))
		part := ir.Binary(ir.OpShr, ir.Index(term.Numerator), shift)
		if term.Coeff%term.Divisor == 0 {
			// A multiple of the divisor times the quotient is a multiple of the numerator less its remainder.
			multiple := term.Coeff / term.Divisor
			part = ir.Binary(ir.OpBitAnd, ir.Index(term.Numerator), ir.Number(ir.Int, term.Divisor-1))
			linear = linear.Add(term.Numerator.Mod(term.Divisor).Scale(multiple))
			term.Coeff = -multiple
		} else {
			linear = linear.Sub(term.Atom().Scale(term.Coeff))
		}
		sum = add(sum, ir.Binary(ir.OpMul, part, ir.Number(ir.Int, term.Coeff)))
	}
	return operand(add(sum, ir.Index(linear)))
}

func add(x, y *ir.Expr) *ir.Expr {
	for _, pair := range [][2]*ir.Expr{{x, y}, {y, x}} {
		if v, constant := pair[0].Constant(); constant && v == 0 {
			return pair[1]
		}
	}
	return ir.Binary(ir.OpAdd, x, y)
}
