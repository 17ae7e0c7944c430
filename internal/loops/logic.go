package loops

// This file builds conditions and choices, and simplifies them as it does. It may drop an operand, which is safe
// because an operation that can fault has an equation of its own.

import (
	"slices"

	"github.com/scandetect/scandetect/lang/ir"
	"github.com/scandetect/scandetect/lang/poly"
)

var yes, no = ir.Truth(true), ir.Truth(false)

const logic = ir.Logic | ir.DropFaults

func not(x *ir.Expr) *ir.Expr { return logic.Fold(ir.Unary(ir.OpNot, x)) }

func and(conditions ...*ir.Expr) *ir.Expr { return connective(ir.OpAnd, yes, conditions) }
func or(conditions ...*ir.Expr) *ir.Expr  { return connective(ir.OpOr, no, conditions) }

func connective(op ir.Op, result *ir.Expr, conditions []*ir.Expr) *ir.Expr {
	for _, c := range conditions {
		result = logic.Fold(ir.Binary(op, result, c))
	}
	return result
}

func choose(condition, a, b *ir.Expr) *ir.Expr { return logic.Fold(ir.Select(condition, a, b)) }

// fold simplifies the operation of e itself. Arithmetic on reals stays as the source has it.
func fold(e *ir.Expr) *ir.Expr {
	if e.Type.IsReal() && e.Op != ir.OpConvert {
		return logic.Fold(e)
	}
	return (logic | ir.Constants).Fold(e)
}

// mover returns a function that evaluates an expression at another point, and folds what that makes constant.
func mover(point []poly.Expr) func(*ir.Expr) *ir.Expr {
	return mapIndices(func(a poly.Expr) poly.Expr { return a.Subst(point) })
}

func mapIndices(f func(poly.Expr) poly.Expr) func(*ir.Expr) *ir.Expr {
	return ir.Rewriter(func(e *ir.Expr) *ir.Expr {
		if e.Op == ir.OpIndex {
			return ir.Index(f(e.Affine))
		}
		return fold(e)
	})
}

// given returns e as it is where a condition holds.
func given(condition, e *ir.Expr) *ir.Expr {
	known := map[*ir.Expr]*ir.Expr{}
	var learn func(c, truth *ir.Expr)
	learn = func(c, truth *ir.Expr) {
		if known[c] != nil {
			return
		}
		known[c] = truth
		if c.Op == ir.OpNot {
			learn(c.Args[0], not(truth))
		} else if c.Op == ir.OpAnd && truth == yes || c.Op == ir.OpOr && truth == no {
			learn(c.Args[0], truth)
			learn(c.Args[1], truth)
		}
	}
	learn(condition, yes)
	return ir.Rewriter(fold)(ir.Replacer(known)(e))
}

// isTautology reports whether a condition holds however its comparisons turn out, if that takes few cases to see.
func isTautology(condition *ir.Expr) bool {
	budget := 256
	var holdsAlways func(c *ir.Expr) bool
	holdsAlways = func(c *ir.Expr) bool {
		if budget--; c.Op == ir.OpConst || budget < 0 {
			return c == yes
		}
		atom := c
		for atom.Op == ir.OpNot || atom.Op == ir.OpAnd || atom.Op == ir.OpOr {
			atom = atom.Args[0]
		}
		return holdsAlways(given(atom, c)) && holdsAlways(given(not(atom), c))
	}
	return holdsAlways(condition)
}

// untangle removes the choices that an enclosing choice has already made.
func untangle(e *ir.Expr) *ir.Expr {
	return ir.Rewriter(func(e *ir.Expr) *ir.Expr {
		switch e.Op {
		case ir.OpAnd:
			return and(e.Args[0], given(e.Args[0], e.Args[1]))
		case ir.OpOr:
			return or(e.Args[0], given(not(e.Args[0]), e.Args[1]))
		case ir.OpSelect:
			return choose(e.Args[0], given(e.Args[0], e.Args[1]), given(not(e.Args[0]), e.Args[2]))
		}
		return fold(e)
	})(e)
}

func zero(t ir.Type) *ir.Expr { return ir.Const(t, 0) }

// holds reports whether any node of e is of a kind.
func holds(e *ir.Expr, kind func(*ir.Expr) bool) bool { return slices.ContainsFunc(ir.Nodes(e), kind) }

func isRead(e *ir.Expr) bool { return e.Op == ir.OpRead }

// usesIndices reports whether e uses any index from first on.
func usesIndices(e *ir.Expr, first int) bool {
	return holds(e, func(e *ir.Expr) bool { return e.Op == ir.OpIndex && e.Affine.Depth() > first })
}

// isSmall reports whether e, spelt out, has at most so many nodes. The subscripts of a read do not count.
func isSmall(e *ir.Expr, limit int) bool {
	var count func(*ir.Expr) bool
	count = func(e *ir.Expr) bool {
		if e.Op.IsMark() {
			return count(e.Spelt())
		} else if limit--; limit < 0 {
			return false
		}
		return isRead(e) && !e.Faults() || all(e.Args, count)
	}
	return count(e)
}

func all[T comparable](items []T, ok func(T) bool) bool {
	return !slices.ContainsFunc(items, func(item T) bool { return !ok(item) })
}
