package detect

// This file builds expressions for summaries, folding only what keeps every value and every run-time error.

import (
	"math"
	"slices"

	"github.com/scandetect/scandetect/lang/ir"
)

func exprs(parts ...*ir.Expr) []*ir.Expr { return parts }

func setOf[T comparable](members []T) map[T]bool {
	set := make(map[T]bool, len(members))
	for _, member := range members {
		set[member] = true
	}
	return set
}

// walk visits each node once, from the roots down, going on to the nodes that visit returns.
func walk(roots []*ir.Expr, visit func(*ir.Expr) []*ir.Expr) {
	seen := map[*ir.Expr]bool{}
	var enter func([]*ir.Expr)
	enter = func(nodes []*ir.Expr) {
		for _, e := range nodes {
			if !seen[e] {
				seen[e] = true
				enter(visit(e))
			}
		}
	}
	enter(roots)
}

// zero returns 0 or false.
func zero(t ir.Type) *ir.Expr { return ir.Const(t, 0) }

// ones returns true, or the integer whose bits are all set.
func ones(t ir.Type) *ir.Expr {
	if t == ir.Bool {
		return ir.Truth(true)
	}
	return ir.Number(t, -1)
}

func realConst(t ir.Type, x float64) *ir.Expr { return ir.Const(t, t.Round(x)) }

// addsNothing returns the identity of +, which for reals is -0.
func addsNothing(t ir.Type) *ir.Expr {
	if t.IsReal() {
		return realConst(t, math.Copysign(0, -1))
	}
	return zero(t)
}

// fold simplifies e's own operation where constant arguments decide it.
func fold(e *ir.Expr) *ir.Expr {
	switch e.Op {
	case ir.OpRead, ir.OpMulAdd, ir.OpMulSub, ir.OpSubMul:
		return e
	case ir.OpSelect:
		return choose(e.Args[0], e.Args[1], e.Args[2])
	case ir.OpNot:
		return not(e.Args[0])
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
		return foldIdentities(e, ones(e.Type), zero(e.Type))
	case ir.OpOr, ir.OpBitOr:
		return foldIdentities(e, zero(e.Type), ones(e.Type))
	case ir.OpXor:
		return foldIdentities(e, zero(e.Type), nil)
	case ir.OpMul:
		return foldIdentities(e, ir.Number(e.Type, 1), nil)
	case ir.OpAdd:
		return foldIdentities(e, addsNothing(e.Type), nil)
	}
	return e
}

// foldIdentities simplifies a commutative operation on its neutral or absorbing element.
func foldIdentities(e, neutral, absorbing *ir.Expr) *ir.Expr {
	for k, arg := range e.Args {
		switch other := e.Args[1-k]; {
		case arg == neutral:
			return other
		case arg == absorbing && (!other.CanFault() || k == 0 && isLazy(e)):
			return arg
		}
	}
	return e
}

func binary(op ir.Op, a, b *ir.Expr) *ir.Expr { return fold(ir.Binary(op, a, b)) }

func and(a, b *ir.Expr) *ir.Expr { return binary(ir.OpAnd, a, b) }

func or(a, b *ir.Expr) *ir.Expr { return binary(ir.OpOr, a, b) }

func not(a *ir.Expr) *ir.Expr {
	switch a.Op {
	case ir.OpConst:
		return ir.Truth(!a.Value.Bool())
	case ir.OpNot:
		return a.Args[0]
	}
	return ir.Unary(ir.OpNot, a)
}

func isNaN(a *ir.Expr) *ir.Expr { return fold(ir.Unary(ir.OpIsNaN, a)) }

// choose returns `if test then yes else no`.
func choose(test, yes, no *ir.Expr) *ir.Expr {
	switch {
	case test == ir.Truth(true), yes == no && !test.CanFault():
		return yes
	case test == ir.Truth(false):
		return no
	case test.Op == ir.OpNot:
		return choose(test.Args[0], no, yes)
	case no == ir.Truth(false):
		return and(test, yes)
	case yes == ir.Truth(true):
		return or(test, no)
	case yes == ir.Truth(false):
		return and(not(test), no)
	case no == ir.Truth(true):
		return or(not(test), yes)
	}
	return ir.Select(test, yes, no)
}

func negated(a *ir.Expr) *ir.Expr {
	if a.Op == ir.OpNeg {
		return a.Args[0]
	}
	return fold(ir.Unary(ir.OpNeg, a))
}

func plus(a, b *ir.Expr) *ir.Expr {
	switch {
	case b.Op == ir.OpNeg:
		return ir.Binary(ir.OpSub, a, b.Args[0])
	case a.Op == ir.OpNeg:
		return ir.Binary(ir.OpSub, b, a.Args[0])
	}
	return binary(ir.OpAdd, a, b)
}

// times returns a*b with any minus sign outside, where a sum can absorb it.
func times(a, b *ir.Expr) *ir.Expr {
	switch minusOne := ir.Number(a.Type, -1); {
	case a == minusOne:
		return negated(b)
	case b == minusOne:
		return negated(a)
	case a.Op == ir.OpNeg:
		return negated(times(a.Args[0], b))
	case b.Op == ir.OpNeg:
		return negated(times(a, b.Args[0]))
	}
	return binary(ir.OpMul, a, b)
}

// assume returns the parts of e that depend on the state with one node replaced by a constant, and folded.
func (s *Step) assume(e, node, constant *ir.Expr) *ir.Expr {
	done := map[*ir.Expr]*ir.Expr{node: constant}
	var rebuild func(*ir.Expr) *ir.Expr
	rebuild = func(e *ir.Expr) *ir.Expr {
		if done[e] == nil {
			done[e] = e
			if s.DependsOnState(e) {
				done[e] = fold(e.WithArgs(ir.Map(e.Args, rebuild)...))
			}
		}
		return done[e]
	}
	return rebuild(e)
}

// fill is ir.Fill for one kind of slot.
func fill(parts []*ir.Expr, kind ir.SlotKind, values []*ir.Expr) []*ir.Expr {
	return ir.Fill(parts, map[ir.SlotKind][]*ir.Expr{kind: values})
}

// combine applies an operator, given over Earlier and Later, to two tuples.
func combine(operator, earlier, later []*ir.Expr) []*ir.Expr {
	return ir.Fill(operator, map[ir.SlotKind][]*ir.Expr{ir.Earlier: earlier, ir.Later: later})
}
