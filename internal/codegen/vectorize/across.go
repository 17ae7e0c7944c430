package vectorize

import (
	"slices"

	"github.com/scandetect/scandetect/internal/codegen/lir"
	"github.com/scandetect/scandetect/internal/codegen/vector"
	"github.com/scandetect/scandetect/internal/schedule"
	"github.com/scandetect/scandetect/lang/ir"
)

// across is the gang that has a row in each lane: outer-loop vectorisation. A value of an earlier row comes from a
// neighbouring lane.
type across struct{}

func (across) kernel(b *Body, target lir.Target) *kernel {
	const narrowest = 32 // more lanes would make a transposed tile too large
	k := newKernel(b, target, max(b.widest(b.Values()), narrowest), false)
	// With neighbouring rows in neighbouring vectors, only the first vector needs a shuffle to see the rows before it.
	k.interleaved = b.Line.Gang.Skew > 0 || len(b.Line.Gang.Forwarded) > 0
	return k
}

func (a across) layOut(g *gang) (lanes shape, rowPitch int) {
	b := g.k.b
	lanes, rowPitch = shape{lane: offset{row: 1}, vectors: b.Lanes, pitch: 1, advance: b.Lanes}, b.Lanes
	if g.k.interleaved {
		lanes.lane.row, rowPitch = g.plan.Vectors, 1
	}
	if b.Unaligned = a.transposes(g, g.k.newTurn(lanes)); b.Unaligned {
		return lanes, rowPitch
	}
	const smallTurn = 160 // operations
	steps := 1
	for steps < 4 && 2*steps*g.body.StepSize()*g.plan.Vectors*g.plan.Copies <= smallTurn && b.Lanes > 1 {
		steps *= 2
	}
	lanes.vectors, lanes.advance = steps, steps
	return lanes, rowPitch
}

// transposes reports whether a turn of square tiles would turn any over.
func (across) transposes(g *gang, square *turn) bool {
	turnsOver := func(read *ir.Expr, stored bool) bool {
		layout, _ := square.layoutOf(read, stored)
		return layout == transposed
	}
	return slices.ContainsFunc(g.loads(), func(read *ir.Expr) bool { return !square.k.relays(read) && turnsOver(read, false) }) ||
		slices.ContainsFunc(g.body.Statements, func(s *schedule.Statement) bool { return s.Store && turnsOver(resultOf(s), true) })
}

// relays reports whether each row wants of a read from memory what the row before it had a few steps ago.
func (k *kernel) relays(read *ir.Expr) bool {
	if k.skew == 0 || k.b.Lanes == 1 {
		return false
	}
	stride, constant := k.rowStride(read)
	return constant && stride == 0
}

func (across) relayed(g *gang) []*ir.Expr {
	return slices.DeleteFunc(g.loads(), func(read *ir.Expr) bool { return !g.k.relays(read) })
}

func (across) supply(t *turn, e *ir.Expr, at offset) (vector.Value, bool) {
	others := at.plus(t.lanes.lane, 1) // the vector whose lanes are this one's but the first
	if at.row >= 0 {
		isLoad := e.Op == ir.OpRead && !t.body.inRegister(e) && t.body.Varies(e)
		if at.step < 0 || !isLoad || !t.k.relays(e) {
			return vector.Value{}, false
		}
		before := offset{row: 1, step: t.k.skew}
		if others = others.plus(before, -1); at.row > 0 {
			return t.value(e, at.plus(before, -1)), true
		}
	}
	first := t.loadOne(e, at)
	if t.b.Lanes == 1 {
		return first, true
	}
	return t.b.ShiftIn(first, t.value(e, others)), true
}

func (across) repeats(*gang) bool { return false }
