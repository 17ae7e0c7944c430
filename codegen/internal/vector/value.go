package vector

import (
	"github.com/scandetect/scandetect/lang/ir"
)

// Value is a vector of one IR type.
type Value struct {
	Type ir.Type
	node *node

	// A bool is held in one of three forms, perhaps negated, and changes form only when an operation needs another.
	form    form
	negated bool

	loose    bool      // it comes from regrouped arithmetic, so that its sums and products may fuse
	guessed  bool      // it will be checked, so that its minima and maxima need not mind NaN or the sign of zero
	factors  *[2]Value // if it is a real product
	ordering *ordering // if it is a comparison of reals
}

// ordering says that a bool is true where one real is greater than another.
type ordering struct{ greater, less *node }

type form uint8

const (
	allOnes form = iota // integers that are 0 or -1
	unit                // integers that are 0 or 1
	mask
)

// Loose returns v marked as a value whose rounding is already not that of plain evaluation.
func (v Value) Loose() Value {
	v.loose = v.Type.IsReal()
	return v
}

// IsLoose reports whether v comes from regrouped arithmetic.
func (v Value) IsLoose() bool { return v.loose }

// IsFixed reports whether v is the same at every turn.
func (v Value) IsFixed() bool { return v.node.phase == before }

// Settled returns v as it was rounded, so that it is not fused into a later sum.
func (v Value) Settled() Value {
	v.factors = nil
	return v
}

// Guessed returns v marked as a value that will be checked, or not.
func (v Value) Guessed(guessed bool) Value {
	v.guessed = guessed
	return v
}

// Named suggests a name for v in the printed code.
func (v Value) Named(hint string) Value {
	if n := v.node.uncast(); n.hint == "" {
		n.hint = hint
	}
	return v
}

// Splat returns a scalar, which is computed before the loop, in every lane.
func (b *Builder) Splat(scalar *ir.Expr) Value {
	t := scalar.Type
	if b.portable() {
		return Value{Type: t, node: b.broadcast(t.GoName(), scalar)}
	}
	return Value{Type: t, node: b.broadcast(b.holder(t), b.toLane(scalar))}
}

// toLane converts a scalar to the way a lane holds it, and fromLane converts it back.
func (b *Builder) toLane(scalar *ir.Expr) *ir.Expr {
	held := ir.Convert(b.laneType(scalar.Type), scalar)
	if scalar.Type == ir.Bool && !b.portable() {
		return ir.Unary(ir.OpNeg, held)
	}
	return held
}

func (b *Builder) fromLane(t ir.Type, held *ir.Expr) *ir.Expr {
	if t == ir.Bool && !b.portable() {
		return ir.Binary(ir.OpNe, held, ir.Number(held.Type, 0))
	}
	return ir.Convert(t, held)
}

// Ramp returns the integers that give each logical lane its own number of steps.
func (b *Builder) Ramp(t ir.Type, steps func(lane int) int64) Value {
	if b.portable() {
		return b.Splat(ir.Number(t, steps(0)))
	}
	elements := make([]int, b.Lanes)
	for lane := range elements {
		elements[b.physical(lane)] = int(signed(b.laneBits).Wrap(steps(lane)).Int())
	}
	return Value{Type: t, node: b.table("Int", b.laneBits, elements)}
}

// held returns v as numbers in a register, with a bool as 0 or -1.
func (b *Builder) held(v Value) *node {
	if v.Type != ir.Bool || b.portable() {
		return v.node
	}
	n := v.node
	switch {
	case v.form == unit && v.negated:
		return b.method(n, "Add", simple, b.bits(-1))
	case v.form == unit:
		return b.method(b.bits(0), "Sub", simple, n)
	case v.form == mask:
		c := nothing
		if b.wide() {
			c = simple
		}
		n = b.methodOf(b.ints(), n, "To"+b.ints(), c)
	}
	if v.negated {
		return b.method(n, "Xor", simple, b.bits(-1))
	}
	return n
}

// test returns a bool as a mask, and whether the mask is its negation.
func (b *Builder) test(v Value) (*node, bool) {
	if v.form == mask {
		return v.node, v.negated
	}
	return b.compare(v.node, "Equal", b.bits(0)), !v.negated
}

func (b *Builder) compare(x *node, name string, y *node) *node {
	c := simple
	if b.wide() || x.goType == b.reals() {
		c.latency = 3
	}
	return b.methodOf(b.masks(), x, name, c, y)
}

// like returns a value of v's type that is held in n.
func like(v Value, n *node) Value { return Value{Type: v.Type, node: n, loose: v.loose} }

// Carried is a value that passes from one turn of the loop to the next.
type Carried struct {
	b *Builder

	// Now is its value at the start of a turn.
	Now Value
}

// Carry returns a value that starts as first, which must not change in the loop.
func (b *Builder) Carry(hint string, first Value) *Carried {
	start := b.held(first)
	return &Carried{b, like(first, b.fresh(node{goType: start.goType, args: []*node{start}, phase: b.now(), hint: hint}))}
}

// CarryOutside is Carry for the outer loop, even while an inner one is being built.
func (b *Builder) CarryOutside(hint string, first Value) *Carried {
	c := b.Carry(hint, first)
	c.Now.node.phase, c.Now.node.loop = during, nil
	return c
}

// CarryUniform is Carry for a value whose lanes are always equal.
func (b *Builder) CarryUniform(hint string, first Value) *Carried {
	c := b.Carry(hint, first)
	c.Now.node.splat = true
	return c
}

// Then sets the value for the next turn.
func (c *Carried) Then(next Value) { c.Now.node.next = c.b.held(next) }

// Final returns the value after the last turn.
func (c *Carried) Final() Value {
	n := c.b.op(c.Now.node.goType, "%s", nothing, c.Now.node)
	if n.phase, n.loop = after, nil; c.Now.node.phase == within {
		n.phase = during
	}
	return like(c.Now, n)
}
