package vector

import (
	"github.com/scandetect/scandetect/internal/codegen/lir"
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
func (v Value) IsFixed() bool { return v.node.Phase == lir.Before }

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
	if n := v.node.Uncast(); n.Hint == "" && v.negated {
		n.Hint = "not " + hint
	} else if n.Hint == "" {
		n.Hint = hint
	}
	return v
}

// Splat returns a scalar, which is computed before the loop, in every lane.
func (b *Builder) Splat(scalar *ir.Expr) Value {
	t := scalar.Type
	if b.portable() {
		return Value{Type: t, node: b.broadcast(lir.ScalarOf(t), scalar)}
	}
	return Value{Type: t, node: b.broadcast(b.holder(t), b.ToLane(scalar))}
}

// Ramp returns the integers that give each logical lane its own number of steps.
func (b *Builder) Ramp(t ir.Type, steps func(lane int) int64) Value {
	if b.portable() {
		return b.Splat(ir.Number(t, steps(0)))
	}
	elements := make([]int, b.Lanes)
	for lane := range elements {
		elements[b.Physical(lane)] = int(lir.Signed(b.LaneBits).Wrap(steps(lane)).Int())
	}
	return Value{Type: t, node: b.table(lir.Int, b.LaneBits, elements)}
}

// held returns v as numbers in a register, with a bool as 0 or -1.
func (b *Builder) held(v Value) *node {
	if v.Type != ir.Bool || b.portable() {
		return v.node
	}
	n := v.node
	switch {
	case v.form == unit && v.negated:
		return b.op(lir.Add, n, b.bits(-1))
	case v.form == unit:
		return b.op(lir.Sub, b.bits(0), n)
	case v.form == mask:
		n = b.opOf(b.ints(), lir.MaskToInts, n)
	}
	if v.negated {
		return b.op(lir.Xor, n, b.bits(-1))
	}
	return n
}

// test returns a bool as a mask, and whether the mask is its negation.
func (b *Builder) test(v Value) (*node, bool) {
	if v.form == mask {
		return v.node, v.negated
	}
	return b.compare(lir.Equal, v.node, b.bits(0)), !v.negated
}

func (b *Builder) compare(op lir.Op, x, y *node) *node { return b.opOf(b.masks(), op, x, y) }

// like returns a value of v's type that is held in n.
func like(v Value, n *node) Value { return Value{Type: v.Type, node: n, loose: v.loose} }

// Carried is a value that passes from one turn of the loop to the next.
type Carried struct {
	b     *Builder
	tail  *node // takes the next value
	final *node

	// Now is its value at the start of a turn.
	Now Value
}

// Carry returns a value that starts as first, which must not change in the loop.
func (b *Builder) Carry(hint string, first Value) *Carried {
	start := b.held(first)
	n := b.fresh(node{Op: lir.Carry, Type: start.Type, Args: []*node{start}, Phase: b.now(), Hint: hint})
	return &Carried{b: b, tail: n, Now: like(first, n)}
}

// CarryOutside is Carry for the outer loop, even while an inner one is being built.
func (b *Builder) CarryOutside(hint string, first Value) *Carried {
	c := b.Carry(hint, first)
	c.Now.node.Phase, c.Now.node.Loop = lir.During, nil
	return c
}

// CarryUniform is Carry for a value whose lanes are always equal.
func (b *Builder) CarryUniform(hint string, first Value) *Carried {
	c := b.Carry(hint, first)
	c.Now.node.Splat = true
	return c
}

// CarryInRounds is Carry for a value of each round of a loop. The first stands for the present round's, and the others
// are wanted only as Final values.
func (b *Builder) CarryInRounds(hint string, firsts []Value) (ring []*Carried) {
	for _, first := range firsts {
		if ring = append(ring, b.Carry(hint, first)); len(ring) > 1 {
			ring[0].Then(ring[len(ring)-1].Now)
			ring[0].tail = ring[len(ring)-1].tail
		}
	}
	return ring
}

// Then sets the value for the next turn.
func (c *Carried) Then(next Value) { c.tail.Next = c.b.held(next) }

// Final returns the value after the last turn.
func (c *Carried) Final() Value {
	if now := c.Now.node; c.final == nil {
		// It is not shared with a copy that stays in the loop.
		c.final = c.b.fresh(node{Op: lir.Copy, Type: now.Type, Args: []*node{now}, Splat: now.Splat, Phase: lir.After})
		if now.Phase == lir.Within {
			c.final.Phase = lir.During
		}
	}
	return like(c.Now, c.final)
}
