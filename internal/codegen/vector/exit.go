package vector

// Tests of all the lanes at once.

import (
	"github.com/scandetect/scandetect/internal/codegen/lir"
	"github.com/scandetect/scandetect/lang/ir"
)

// LeaveUnless leaves the loop unless a bool holds in every lane. What was built before it in the turn has been done.
func (b *Builder) LeaveUnless(holds Value) {
	b.Effects = append(b.Effects, b.fresh(node{Op: lir.Exit, Args: []*node{b.all(holds)}, Phase: lir.During}))
}

// Require makes the kernel's work void unless a final bool holds in every lane.
func (b *Builder) Require(holds Value) {
	b.Outputs = append(b.Outputs, lir.Output{Port: lir.Port{Kind: lir.Trusted}, Node: b.all(holds), Type: ir.Bool})
}

// all returns a scalar bool.
func (b *Builder) all(holds Value) *node {
	if b.portable() {
		return holds.node
	}
	word, want := b.laneBits(holds)
	t := [...]ir.Type{1: ir.Uint8, 2: ir.Uint16, 4: ir.Uint32, 8: ir.Uint}[word.Type.Bits/8]
	return b.add(node{Op: lir.IsWord, Type: lir.ScalarOf(ir.Bool), Args: []*node{word}, Exprs: []*ir.Expr{ir.Const(t, t.Wrap(want))}})
}

// laneBits returns a word that depends on every lane, and what it is if they all hold.
func (b *Builder) laneBits(holds Value) (word *node, want int64) {
	if b.neon() {
		failed := b.as(b.Register(lir.Int, 64), b.held(negate(holds)))
		b.InLanes(64, func() {
			failed = b.op(lir.Or, failed, b.arrange(Value{node: failed}, Value{node: failed}, []int{1, 0}).node)
		})
		return b.move(lir.ScalarOf(ir.Uint), lir.ToWord, failed), 0
	}
	m, negated := b.test(holds)
	if !b.wide() && b.LaneBits == 16 { // AVX2 has the bits of no such mask
		ints := b.held(holds)
		b.InLanes(8, func() { m, negated = b.test(Value{Type: ir.Bool, node: b.as(b.ints(), ints)}) })
	}
	if !negated {
		want = 1<<m.Type.Lanes - 1
	}
	return b.move(lir.Type{Kind: lir.Uint, Bits: max(m.Type.Lanes, 8)}, lir.MaskBits, m), want
}
