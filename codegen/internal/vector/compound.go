package vector

// Operations that a target may have whole, and that otherwise take several.

import (
	"github.com/scandetect/scandetect/codegen/internal/gotext"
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
	// Rounding a fused result twice is not rounding it once, so a real32 in wide lanes is narrowed first.
	narrow, widen := "", ""
	if t.Bits() < b.laneBits {
		narrow, widen = ".ConvertToFloat32()", b.widening()
	}
	fused := "%s" + narrow + ".MulAdd(%s" + narrow + ", %s" + narrow + ")" + widen
	if b.neon() {
		return b.op(b.reals(), fused, product, x.node, y.node, z.node)
	}
	apart := b.Binary(ir.OpAdd, b.Binary(ir.OpMul, x, y).Settled(), z.Settled()).node
	return b.add("fused as Go", node{
		goType: b.reals(), args: []*node{apart, x.node, y.node, z.node},
		multiple: func(p *printer, args []gotext.Operand) gotext.Operand {
			name := p.Scalar.Scope.Name("sum")
			p.out.Line(name, " := ", args[0].Text)
			p.out.If("scan.FusesSums", func() { p.out.Line(name, " = ", spellFormat(fused, args[1:]).Text) })
			return gotext.Atom(name)
		},
	})
}
