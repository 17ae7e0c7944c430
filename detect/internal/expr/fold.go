// Package expr builds and inspects the expressions of summaries and checks. It folds only what keeps every value and
// every run-time error.
package expr

import (
	"cmp"
	"math"
	"slices"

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

// Fold simplifies e's own operation where constant arguments decide it.
func Fold(e *ir.Expr) *ir.Expr {
	switch e.Op {
	case ir.OpRead, ir.OpMulAdd, ir.OpMulSub, ir.OpSubMul:
		return e
	case ir.OpSelect:
		return Choose(e.Args[0], e.Args[1], e.Args[2])
	case ir.OpNot:
		return Not(e.Args[0])
	}
	if len(e.Args) > 0 && !slices.ContainsFunc(e.Args, func(arg *ir.Expr) bool { return arg.Op != ir.OpConst }) {
		values := make([]ir.Value, len(e.Args))
		for k, arg := range e.Args {
			values[k] = arg.Value
		}
		if value, err := ir.Compute(e, values...); err == nil {
			return ir.Const(e.Type, value)
		}
	}
	switch e.Op {
	case ir.OpAnd, ir.OpBitAnd:
		return foldIdentities(e, Ones(e.Type), Zero(e.Type))
	case ir.OpOr, ir.OpBitOr:
		return foldIdentities(e, Zero(e.Type), Ones(e.Type))
	case ir.OpXor:
		return foldIdentities(e, Zero(e.Type), nil)
	case ir.OpMul:
		return foldIdentities(e, ir.Number(e.Type, 1), nil)
	case ir.OpAdd:
		return foldIdentities(e, AddsNothing(e.Type), nil)
	}
	return e
}

// foldIdentities simplifies a commutative operation on its neutral or absorbing element.
func foldIdentities(e, neutral, absorbing *ir.Expr) *ir.Expr {
	for k, arg := range e.Args {
		switch other := e.Args[1-k]; {
		case arg == neutral:
			return other
		case arg == absorbing && (!other.CanFault() || k == 0 && IsLazy(e)):
			return arg
		}
	}
	return e
}

func Binary(op ir.Op, a, b *ir.Expr) *ir.Expr { return Fold(ir.Binary(op, a, b)) }

func And(a, b *ir.Expr) *ir.Expr { return Binary(ir.OpAnd, a, b) }

func Or(a, b *ir.Expr) *ir.Expr { return Binary(ir.OpOr, a, b) }

func Not(a *ir.Expr) *ir.Expr {
	switch a.Op {
	case ir.OpConst:
		return ir.Truth(!a.Value.Bool())
	case ir.OpNot:
		return a.Args[0]
	}
	return ir.Unary(ir.OpNot, a)
}

func IsNaN(a *ir.Expr) *ir.Expr { return Fold(ir.Unary(ir.OpIsNaN, a)) }

// Choose returns `if test then yes else no`.
func Choose(test, yes, no *ir.Expr) *ir.Expr {
	switch {
	case test == ir.Truth(true), yes == no && !test.CanFault():
		return yes
	case test == ir.Truth(false):
		return no
	case test.Op == ir.OpNot:
		return Choose(test.Args[0], no, yes)
	case no == ir.Truth(false):
		return And(test, yes)
	case yes == ir.Truth(true):
		return Or(test, no)
	case yes == ir.Truth(false):
		return And(Not(test), no)
	case no == ir.Truth(true):
		return Or(Not(test), yes)
	}
	return ir.Select(test, yes, no)
}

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
