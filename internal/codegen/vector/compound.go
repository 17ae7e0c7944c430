package vector

// Operations that a target may have whole, and that otherwise take several.

import (
	"github.com/scandetect/scandetect/internal/codegen/lir"
	"github.com/scandetect/scandetect/lang/ir"
)

// spelt builds e's own operation from simpler ones.
func (b *Builder) spelt(e *ir.Expr, args []Value) Value {
	whole := e.WithArgs(ir.Holes(ir.Later, e.Args)...).Spelt()
	values := map[*ir.Expr]Value{}
	for _, part := range ir.Nodes(whole) {
		switch part.Op {
		case ir.OpSlot:
			values[part] = args[part.Slot.Part]
		case ir.OpConst:
			values[part] = b.Splat(part)
		default:
			values[part] = b.Apply(part, values[part.Args[0]], values[part.Args[1]])
		}
	}
	return values[whole]
}

// fusedAsGo builds an operation that NEON always fuses, or a sum, which x86 fuses in some builds.
func (b *Builder) fusedAsGo(op ir.Op, args []Value) *node {
	x, y, z, t := args[0], args[1], args[2], args[0].Type
	switch op {
	case ir.OpMulSub:
		z = b.Unary(ir.OpNeg, z)
	case ir.OpSubMul:
		x = b.Unary(ir.OpNeg, x)
	}
	fused := node{Op: lir.MulAdd, Type: b.reals(), Args: []*node{x.node, y.node, z.node}, Imm: []int{t.Bits()}}
	if b.neon() {
		return b.uniform(fused)
	}
	apart := b.Binary(ir.OpAdd, b.Binary(ir.OpMul, x, y).Settled(), z.Settled()).node
	fused.Op, fused.Args = lir.MulAddAsGo, append([]*node{apart}, fused.Args...)
	return b.add(fused)
}
