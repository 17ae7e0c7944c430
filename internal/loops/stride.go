package loops

// This file bounds a loop whose step is a size, such as one over the starts of rows or over one of several interleaved
// channels. Its counter is start + step*t, and the number of values of t becomes a parameter.

import (
	"github.com/scandetect/scandetect/lang/ir"
	"github.com/scandetect/scandetect/lang/poly"
)

// margin returns a polynomial that is not negative just where an inequality of closed forms holds, if they do not wrap.
func margin(c *ir.Expr) (polynomial, bool) {
	if c.Op < ir.OpLt || c.Op > ir.OpGe {
		return nil, false
	}
	greater, lesser := closed(c.Args[0]), closed(c.Args[1])
	if greater == nil || lesser == nil {
		return nil, false
	}
	if c.Op == ir.OpLt || c.Op == ir.OpLe {
		greater, lesser = lesser, greater
	}
	if c.Op == ir.OpLt || c.Op == ir.OpGt {
		lesser = ir.Binary(ir.OpAdd, lesser, index(1))
	}
	return expand(ir.Binary(ir.OpSub, greater, lesser))
}

// strided returns a comparison of such a counter with its bound as a test of the innermost index, or else nil.
func (t *translator) strided(c *ir.Expr) *ir.Expr {
	p, ok := margin(c)
	if !ok || len(t.nest) == 0 {
		return nil
	}
	turn := poly.Dim(len(t.nest) - 1)
	slope := p.coefficientOf(turn)
	step, isAffine := slope.affine()
	if step = step.Neg(); !isAffine || len(step.Terms()) == 0 || !slope.hasSign(-1) {
		return nil
	}
	rest := p.plus(slope.times(fromAffine(turn)), -1) // the condition is step*turn <= rest
	if !t.strideFits(c, step) {
		return nil
	}
	count := t.turns(rest, step)
	if count == nil {
		return nil
	}
	t.require(t.now.domain.With(poly.Lt(step, poly.Const(1))), t.now.domain, codeUnbounded, "the loop's step is zero")
	return test(poly.Lt(turn, count.Affine))
}

// strideFits reports whether a counter can pass its bound by a step, on either side, without wrapping around.
func (t *translator) strideFits(c *ir.Expr, step poly.Expr) bool {
	typ := c.Args[0].Type
	if typ == ir.Int {
		return true
	}
	for _, side := range c.Args {
		if bound := closed(side); bound.Op == ir.OpIndex && typ == ir.Int32 {
			return t.fits(ir.Index(bound.Affine.Add(step)), typ) && t.fits(ir.Index(bound.Affine.Sub(step)), typ)
		}
	}
	return false
}

// turns returns a parameter for how many multiples of a step, from 0, are at most rest.
func (t *translator) turns(rest polynomial, step poly.Expr) *ir.Expr {
	whole, divisor := rest.expr(), ir.Index(step)
	if !usesIndices(whole, 0) {
		count := ir.Binary(ir.OpDiv, ir.Binary(ir.OpAdd, whole, divisor), divisor)
		return t.derive(ir.Binary(ir.OpMax, count, index(0)))
	}
	// Where rest is length - 1 - channel, every channel has as many turns if the step divides the length.
	affine, _ := rest.affine()
	channel := affine.Subst(make([]poly.Expr, len(t.nest))).Sub(affine)
	length := rest.plus(fromAffine(channel.Plus(1)), 1).expr()
	within := poly.Where(len(t.nest), poly.Constraint{Expr: channel}, poly.Lt(channel, step))
	if usesIndices(length, 0) || !t.covers(within, t.now.domain) {
		return nil
	}
	divides := ir.Binary(ir.OpEq, ir.Binary(ir.OpRem, length, divisor), index(0))
	t.presume(and(ir.Binary(ir.OpGt, divisor, index(0)), divides), "has channels of different lengths")
	return t.derive(ir.Binary(ir.OpDiv, length, divisor))
}
