// Package expr builds and inspects the expressions of summaries and checks. It folds only what keeps every value and
// every run-time error.
package expr

import (
	"cmp"
	"math"

	"github.com/scandetect/scandetect/lang/ir"
	"github.com/scandetect/scandetect/lang/poly"
)

func List(parts ...*ir.Expr) []*ir.Expr { return parts }

// Zero returns 0 or false.
func Zero(t ir.Type) *ir.Expr { return ir.Const(t, 0) }

// Ones returns true, or the integer whose bits are all set.
func Ones(t ir.Type) *ir.Expr {
	if t == ir.Bool {
		return ir.Truth(true)
	}
	return ir.Number(t, -1)
}

func Real(t ir.Type, x float64) *ir.Expr { return ir.Const(t, t.Round(x)) }

// AddsNothing returns the identity of +, which for reals is -0.
func AddsNothing(t ir.Type) *ir.Expr {
	if t.IsReal() {
		return Real(t, math.Copysign(0, -1))
	}
	return Zero(t)
}

// Fold simplifies e's own operation.
func Fold(e *ir.Expr) *ir.Expr { return (ir.Literals | ir.Units | ir.Logic).Fold(e) }

func Binary(op ir.Op, a, b *ir.Expr) *ir.Expr { return Fold(ir.Binary(op, a, b)) }

func And(a, b *ir.Expr) *ir.Expr { return Binary(ir.OpAnd, a, b) }

func Or(a, b *ir.Expr) *ir.Expr { return Binary(ir.OpOr, a, b) }

func Not(a *ir.Expr) *ir.Expr { return Fold(ir.Unary(ir.OpNot, a)) }

func IsNaN(a *ir.Expr) *ir.Expr { return Fold(ir.Unary(ir.OpIsNaN, a)) }

// Choose returns `if test then yes else no`.
func Choose(test, yes, no *ir.Expr) *ir.Expr { return Fold(ir.Select(test, yes, no)) }

func Negated(a *ir.Expr) *ir.Expr {
	if a.Op == ir.OpNeg {
		return a.Args[0]
	}
	return Fold(ir.Unary(ir.OpNeg, a))
}

func Plus(a, b *ir.Expr) *ir.Expr {
	switch {
	case b.Op == ir.OpNeg:
		return ir.Binary(ir.OpSub, a, b.Args[0])
	case a.Op == ir.OpNeg:
		return ir.Binary(ir.OpSub, b, a.Args[0])
	}
	return Binary(ir.OpAdd, a, b)
}

// Times returns a*b with any minus sign outside, where a sum can absorb it.
func Times(a, b *ir.Expr) *ir.Expr {
	switch minusOne := ir.Number(a.Type, -1); {
	case a == minusOne:
		return Negated(b)
	case b == minusOne:
		return Negated(a)
	case a.Op == ir.OpNeg:
		return Negated(Times(a.Args[0], b))
	case b.Op == ir.OpNeg:
		return Negated(Times(a, b.Args[0]))
	}
	return Binary(ir.OpMul, a, b)
}

func Converted(t ir.Type, e *ir.Expr) *ir.Expr {
	if e.Type == t {
		return e
	}
	return Fold(ir.Convert(t, e))
}

func IndexValue(a poly.Expr) *ir.Expr {
	if c, ok := a.AsConst(); ok {
		return ir.Number(ir.Int, c)
	}
	return ir.Index(a)
}

// Joined applies an operation to two values, of which either may be absent.
func Joined(op func(a, b *ir.Expr) *ir.Expr, a, b *ir.Expr) *ir.Expr {
	if a == nil || b == nil {
		return cmp.Or(a, b)
	}
	return op(a, b)
}

// WhereZero returns the condition under which a choice among zeros and ones is zero, or nil if it is no such choice.
func WhereZero(coefficient *ir.Expr, known map[*ir.Expr]*ir.Expr) *ir.Expr {
	switch t := coefficient.Type; {
	case coefficient == Zero(t), coefficient == ir.Number(t, 1):
		return ir.Truth(coefficient == Zero(t))
	case coefficient.Op != ir.OpSelect:
		return nil
	}
	if _, ok := known[coefficient]; !ok {
		known[coefficient] = nil
		yes, no := WhereZero(coefficient.Args[1], known), WhereZero(coefficient.Args[2], known)
		if yes != nil && no != nil {
			known[coefficient] = Choose(coefficient.Args[0], yes, no)
		}
	}
	return known[coefficient]
}
