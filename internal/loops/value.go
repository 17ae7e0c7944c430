package loops

// This file evaluates the source's expressions on symbols.

import (
	"github.com/scandetect/scandetect/lang/ir"
)

// value returns an expression of the source as one over equations, indices and parameters.
func (t *translator) value(e *ir.Expr) *ir.Expr { return t.lower(e, map[*ir.Expr]*ir.Expr{}) }

// forcing runs f for an expression that is of no use unless it is affine, or for one that is just data.
func (t *translator) forcing(forced bool, f func() *ir.Expr) *ir.Expr {
	defer func(before bool) { t.forced = before }(t.forced)
	t.forced = forced
	return f()
}

// subscript returns a subscript or a length as an int, in closed form if it has one.
func (t *translator) subscript(e *ir.Expr) *ir.Expr {
	value := t.value(e)
	if holds(value, isRead) && t.invariant(value) == nil {
		return ir.Convert(ir.Int, value)
	}
	return t.forcing(true, func() *ir.Expr {
		if form := t.exact(t.again(value)); form != nil {
			return form
		}
		return ir.Convert(ir.Int, value)
	})
}

// again simplifies a value anew, now that it is forced.
func (t *translator) again(value *ir.Expr) *ir.Expr {
	if closed(value) != nil {
		return value
	}
	if isRead(value) && value.Type.IsInteger() {
		if form := t.derive(value); form != nil {
			return wrap(value.Type, form)
		}
	}
	return ir.Rewriter(t.operate)(value)
}

func (t *translator) lower(e *ir.Expr, done map[*ir.Expr]*ir.Expr) *ir.Expr {
	if done[e] != nil {
		return done[e]
	}
	var value *ir.Expr
	switch {
	case isElement(e):
		value = t.forcing(false, func() *ir.Expr { return t.load(t.arrays[e.Name], ir.Map(e.Args, t.subscript)) })
	case isRead(e):
		value = t.now.values[e.Name]
		if t.consulted[value] = true; t.forced && t.sizes[e.Name] {
			value = t.again(value)
		}
	case e.Op == ir.OpAnd:
		x := t.lower(e.Args[0], done)
		value = and(x, t.lowerIf(x, e.Args[1]))
	case e.Op == ir.OpOr:
		x := t.lower(e.Args[0], done)
		value = or(x, t.lowerIf(not(x), e.Args[1]))
	case e.Op == ir.OpSelect:
		c := t.lower(e.Args[0], done)
		value = choose(c, t.lowerIf(c, e.Args[1]), t.lowerIf(not(c), e.Args[2]))
	default:
		value = t.guarded(e.WithArgs(ir.Map(e.Args, func(arg *ir.Expr) *ir.Expr { return t.lower(arg, done) })...))
	}
	done[e] = value
	return value
}

// lowerIf lowers an operand that is evaluated only if a condition holds.
func (t *translator) lowerIf(condition, e *ir.Expr) *ir.Expr {
	t.spend()
	defer func(before *state) { t.now = before }(t.now)
	if t.now = t.where(condition); t.now == nil {
		return zero(e.Type)
	}
	return t.value(e)
}

// checkedName names the equation of an operation that can fault.
const checkedName = "checked"

// guarded simplifies an operation, and sees to it that it faults only where the source does. A fault that depends on
// sizes alone is assumed away. Any other gets an equation of its own, so that it is neither dropped nor moved.
func (t *translator) guarded(e *ir.Expr) *ir.Expr {
	if !e.Faults() {
		return t.operate(e)
	}
	if safe := t.forcing(false, func() *ir.Expr { return t.operate(safety(e)) }); isStatic(safe) && safe != no {
		fails := t.possible(t.now.domain, not(safe))
		if len(t.now.path) == 0 || !usesIndices(safe, 0) || t.isEmpty(fails) {
			t.require(fails, t.now.domain, codeFails, "this always divides by zero or shifts by a negative count")
			return t.operate(e)
		}
	}
	q := t.define(checkedName, choose(and(t.now.path...), e, zero(e.Type)))
	q.faults = true
	return q.here()
}
