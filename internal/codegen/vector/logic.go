package vector

import (
	"github.com/scandetect/scandetect/internal/codegen/lir"
	"github.com/scandetect/scandetect/lang/ir"
)

func (b *Builder) merge(test, yes, no *node) *node {
	if no.IsZero() && !b.wide() {
		return b.op(lir.Masked, yes, test)
	}
	return b.op(lir.Select, yes, no, test)
}

func (b *Builder) choose(test, yes, no Value) Value {
	if v, constant := test.node.Constant(); constant {
		if v.Bool() != test.negated {
			return yes
		}
		return no
	}
	if yes.Type == ir.Bool {
		return b.logic(ir.OpOr, []Value{
			b.logic(ir.OpAnd, []Value{test, yes}), b.logic(ir.OpAnd, []Value{negate(test), no}),
		})
	}
	m, negated := b.test(test)
	if negated {
		yes, no = no, yes
	}
	if o := test.ordering; o != nil && test.guessed {
		switch [2]*node{yes.node, no.node} {
		case [2]*node{o.greater, o.less}:
			return Value{node: b.op(lir.Max, yes.node, no.node)}
		case [2]*node{o.less, o.greater}:
			return Value{node: b.op(lir.Min, yes.node, no.node)}
		}
	}
	return Value{node: b.merge(m, yes.node, no.node)}
}

func negate(v Value) Value {
	v.negated = !v.negated
	return v
}

// logic applies an operation to bools, carrying negations along instead of computing them.
func (b *Builder) logic(op ir.Op, args []Value) Value {
	x := args[0]
	if op == ir.OpNot {
		return negate(x)
	}
	y := args[1]
	switch op {
	case ir.OpOr:
		return negate(b.conjunction(negate(x), negate(y)))
	case ir.OpAnd:
		return b.conjunction(x, y)
	}
	p, q, shared := b.alike(x, y)
	differ := Value{Type: ir.Bool, node: b.op(lir.Xor, p, q), form: shared, negated: x.negated != y.negated}
	if op == ir.OpEq || op == ir.OpSame {
		return negate(differ)
	}
	return differ
}

func (b *Builder) conjunction(x, y Value) Value {
	for _, pair := range [][2]Value{{x, y}, {y, x}} {
		if v, constant := pair[0].node.Constant(); constant {
			if v.Bool() != pair[0].negated {
				return pair[1]
			}
			return pair[0]
		}
	}
	p, q, shared := x.node, y.node, mask
	// To the compiler, logic on masks is logic on signed vectors, so it must not form trees either.
	joined := func(n *node) bool { return b.wide() && n.Args[0].Type == b.masks() }
	if x.form != mask || y.form != mask || x.negated != y.negated || joined(p) || joined(q) {
		p, q, shared = b.alike(x, y)
	}
	result := Value{Type: ir.Bool, form: shared}
	switch {
	case x.negated && y.negated:
		result.node, result.negated = b.op(lir.Or, p, q), true
	case x.negated:
		result.node = b.op(lir.AndNot, q, p)
	case y.negated:
		result.node = b.op(lir.AndNot, p, q)
	default:
		result.node = b.op(lir.And, p, q)
	}
	return result
}

// alike returns two bools, without their negations, as integers of one form.
func (b *Builder) alike(x, y Value) (p, q *node, shared form) {
	if x.form == unit && y.form == unit {
		return x.node, y.node, unit
	}
	x.negated, y.negated = false, false
	return b.held(x), b.held(y), allOnes
}

var realComparisons = map[ir.Op]lir.Op{
	ir.OpEq: lir.Equal, ir.OpLt: lir.Less, ir.OpLe: lir.LessEqual, ir.OpGt: lir.Greater, ir.OpGe: lir.GreaterEqual,
}

func (b *Builder) comparison(op ir.Op, x, y Value) Value {
	result := Value{Type: ir.Bool, form: mask}
	p, q := x.node, y.node
	switch {
	case op == ir.OpNe:
		return negate(b.comparison(ir.OpEq, x, y))
	case x.Type.IsReal() && op != ir.OpSame:
		if result.node = b.compare(realComparisons[op], p, q); op == ir.OpGt || op == ir.OpGe {
			result.ordering = &ordering{p, q}
		} else if op != ir.OpEq {
			result.ordering = &ordering{q, p}
		}
	case op == ir.OpEq || op == ir.OpSame:
		result.node = b.compare(lir.Equal, b.as(b.ints(), p), b.as(b.ints(), q))
	default:
		// Integers have one order instruction, and the rest are it swapped or negated.
		if op == ir.OpLt || op == ir.OpGe {
			p, q = q, p
		}
		result.node, result.negated = b.greater(x.Type, p, q), op == ir.OpLe || op == ir.OpGe
	}
	return result
}

func (b *Builder) greater(t ir.Type, x, y *node) *node {
	switch {
	case t.IsSigned() || t.Bits() < b.LaneBits:
	case b.wide():
		x, y = b.as(b.uints(), x), b.as(b.uints(), y)
	default:
		sign := b.bits(-1 << (b.LaneBits - 1))
		x, y = b.op(lir.Xor, x, sign), b.op(lir.Xor, y, sign)
	}
	return b.compare(lir.Greater, x, y)
}
