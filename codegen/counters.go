package codegen

import (
	"math/bits"

	"github.com/scandetect/scandetect/codegen/internal/lir"
	"github.com/scandetect/scandetect/codegen/internal/vector"
	"github.com/scandetect/scandetect/lang/ir"
	"github.com/scandetect/scandetect/lang/poly"
)

// ramp returns an integer that changes by a constant from point to point: an index, or the offset in the block.
func (g *group) ramp(e *ir.Expr, v int) vector.Value {
	t, first, slope := e.Type, e, int64(1)
	if e.Op == ir.OpSlot {
		// An offset never wraps, so it can be counted at the full width of a lane.
		if g.target != lir.Portable && g.laneBits == 64 {
			t = ir.Int
		}
		first = ir.Number(t, 0)
	} else {
		index := ir.Nodes(e)[0]
		slope = index.Affine.Coeff(g.line.Depth) * int64(g.direction())
	}
	plus := func(x vector.Value, steps int) vector.Value {
		if steps == 0 {
			return x
		}
		return g.b.Binary(ir.OpAdd, x, g.b.Splat(ir.Number(t, slope*int64(steps))))
	}
	if _, ok := g.ramps[e]; !ok {
		start := g.b.Ramp(t, func(lane int) int64 { return int64(t.Wrap(slope * int64(g.position(0, lane)))) })
		if e.Op != ir.OpSlot {
			start = g.b.Binary(ir.OpAdd, start, g.b.Splat(first))
		}
		if g.whole != nil {
			start = g.whole.ramp(e, g.chain)
			start.Type = t
		}
		carry := g.b.Carry
		if g.whole == nil {
			carry = g.b.CarryOutside
		}
		carried := carry("index", start)
		g.ramps[e] = carried.Now
		g.pending = append(g.pending, func() { carried.Then(plus(carried.Now, g.size())) })
	}
	value := plus(g.ramps[e], g.position(v, 0)-g.position(0, 0))
	value.Type = e.Type
	return value
}

// rounded returns an index expression that divides the counter.
func (g *group) rounded(e *ir.Expr, v int, operand func(*ir.Expr) vector.Value) vector.Value {
	sum := ir.Number(ir.Int, 0)
	linear := e.Affine
	for _, term := range e.Affine.Terms() {
		if term.Kind != poly.FloorTerm || !term.Numerator.Uses(g.line.Depth) {
			continue
		}
		if term.Divisor&(term.Divisor-1) != 0 {
			return g.b.Lanewise(e, nil, g.place(v))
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
