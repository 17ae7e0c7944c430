package ir

import (
	"math"
	"slices"
)

// Folding is a set of rules that simplify an operation and keep its bits. The rules that a reader of source applies
// are part of each system's fingerprint, so each names its own.
type Folding uint8

// The rules. All but DropFaults keep every run-time error.
const (
	Literals   Folding = 1 << iota // an operation whose arguments are each an OpConst is its value
	Constants                      // so is any expression that is Constant
	Units                          // x + 0, x * 1, x & 0, true and x, if true, and the like
	Logic                          // connectives and conditionals of a constant, repeated or negated condition
	DropFaults                     // an operand that does not matter goes even if it can fault
)

// Fold simplifies e's own operation.
func (f Folding) Fold(e *Expr) *Expr {
	isOperation := func(arg *Expr) bool { return arg.Op != OpConst }
	if e.constant && e.Op != OpIndex &&
		(f&Constants != 0 || f&Literals != 0 && !slices.ContainsFunc(e.Args, isOperation)) {
		return Const(e.Type, e.folded)
	}
	switch {
	case f&(Units|Logic) != 0 && e.Op == OpSelect && e.Args[0].Op == OpConst:
		return e.Args[2-e.Args[0].Value]
	case f&Logic != 0 && e.Op == OpSelect:
		return f.choose(e.Args[0], e.Args[1], e.Args[2])
	case f&Logic != 0 && e.Op == OpNot:
		return not(e.Args[0])
	case f&Logic != 0 && (e.Op == OpAnd || e.Op == OpOr):
		return f.connect(e.Op, e.Args[0], e.Args[1])
	case f&Units != 0:
		return f.dropUnit(e)
	}
	return e
}

func (f Folding) mayDrop(e *Expr) bool { return f&DropFaults != 0 || !e.canFault }

func not(x *Expr) *Expr {
	switch x.Op {
	case OpConst:
		return Truth(!x.Value.Bool())
	case OpNot:
		return x.Args[0]
	}
	return Unary(OpNot, x)
}

func (f Folding) connect(op Op, x, y *Expr) *Expr {
	neutral, decisive := Truth(op == OpAnd), Truth(op == OpOr)
	switch {
	case x == neutral:
		return y
	case x == decisive || y == neutral || y == x:
		return x
	case (y == decisive || y == not(x)) && f.mayDrop(x):
		return decisive
	}
	return Binary(op, x, y)
}

func (f Folding) choose(test, yes, no *Expr) *Expr {
	switch {
	case yes == no && f.mayDrop(test):
		return yes
	case test.Op == OpNot:
		return f.Fold(Select(test.Args[0], no, yes))
	case no == Truth(false):
		return f.connect(OpAnd, test, yes)
	case yes == Truth(true):
		return f.connect(OpOr, test, no)
	case yes == Truth(false):
		return f.connect(OpAnd, not(test), no)
	case no == Truth(true):
		return f.connect(OpOr, not(test), yes)
	}
	return Select(test, yes, no)
}

// dropUnit simplifies a commutative operation on its neutral or absorbing element.
func (f Folding) dropUnit(e *Expr) *Expr {
	var neutral, absorbing *Expr
	switch t := e.Type; e.Op {
	case OpAnd, OpOr:
		neutral = Truth(e.Op == OpAnd)
	case OpBitAnd:
		neutral, absorbing = Number(t, -1), Const(t, 0)
	case OpBitOr:
		neutral, absorbing = Const(t, 0), Number(t, -1)
	case OpMul:
		neutral = Number(t, 1)
	case OpAdd, OpXor:
		if neutral = Const(t, 0); t.IsReal() {
			neutral = Const(t, t.Round(math.Copysign(0, -1))) // adding +0 would turn -0 into +0
		}
	}
	for k, arg := range e.Args {
		if arg == neutral {
			return e.Args[1-k]
		} else if arg == absorbing && f.mayDrop(e.Args[1-k]) {
			return arg
		}
	}
	return e
}
