package detect

// This file proves that reals are not negative. Sums of those cannot cancel, so they need no check at run time.

import (
	"slices"

	"github.com/scandetect/scandetect/detect/internal/expr"
	"github.com/scandetect/scandetect/internal/depend"
	"github.com/scandetect/scandetect/lang/ir"
	"github.com/scandetect/scandetect/lang/poly"
)

// A proof says that a value is not negative, unless one of some fixed values is. Nil proves nothing.
type proof *[]*ir.Expr

func unless(fixed ...*ir.Expr) proof { return &fixed }

func both(a, b proof) proof {
	if a == nil || b == nil {
		return nil
	}
	return unless(append(slices.Clip(*a), slices.DeleteFunc(slices.Clone(*b), func(e *ir.Expr) bool {
		return slices.Contains(*a, e)
	})...)...)
}

// prover proves the signs within one branch.
type prover struct {
	*audit
	node  *depend.Node
	cycle proof // of the values of the branch's own cycle
	known map[*ir.Expr]proof
}

func (a *audit) prover(node *depend.Node) prover {
	return prover{a, node, a.signs[node], map[*ir.Expr]proof{}}
}

// inductiveProver takes the sign of the cycle for granted. Its proofs count only if they cover every step of that.
func (a *audit) inductiveProver(node *depend.Node) prover {
	return prover{a, node, unless(), map[*ir.Expr]proof{}}
}

// holds reports whether e is not negative, given only what the code assumes anyway.
func (p prover) holds(e *ir.Expr) bool {
	found := p.of(e)
	return found != nil && !slices.ContainsFunc(*found, func(fixed *ir.Expr) bool { return !p.assumed[fixed] })
}

func (p prover) of(e *ir.Expr) proof {
	found, known := p.known[e]
	if !known {
		if value, constant := e.Constant(); constant && e.Type.IsReal() {
			if value.Real() >= 0 {
				found = unless()
			}
		} else if found = p.operate(e); (found == nil || len(*found) > 0) && e.Type.IsReal() && expr.IsFixed(e) {
			found = unless(e)
		}
		p.known[e] = found
	}
	return found
}

func (p prover) operate(e *ir.Expr) proof {
	switch {
	case e.Op == ir.OpIndex && p.node.Domain.With(poly.Lt(e.Affine, poly.Const(0))).IsEmpty(),
		!e.Type.IsReal() && !e.Type.IsSigned():
		return unless()
	case !e.Type.IsReal():
		return nil
	}
	switch e.Op {
	case ir.OpRead:
		return p.ofRead(e)
	case ir.OpAbs, ir.OpExp, ir.OpSqrt:
		return unless()
	case ir.OpConvert:
		return p.of(e.Args[0])
	case ir.OpMul, ir.OpAdd, ir.OpDiv, ir.OpMin:
		if e.Op == ir.OpMul && e.Args[0] == e.Args[1] {
			return unless()
		}
		return both(p.of(e.Args[0]), p.of(e.Args[1]))
	case ir.OpMax:
		if first := p.of(e.Args[0]); first != nil {
			return first
		}
		return p.of(e.Args[1])
	case ir.OpSelect:
		return both(p.ofSide(e.Args[0], e.Args[1], true), p.ofSide(e.Args[0], e.Args[2], false))
	}
	return nil
}

// ofSide proves the sign of what a conditional gives when its test has some outcome, as in `if d > 0 then d else 0`.
func (p prover) ofSide(test, side *ir.Expr, outcome bool) proof {
	if test.Op.IsComparison() && test.Op != ir.OpEq && test.Op != ir.OpNe && test.Op != ir.OpSame {
		high, low := test.Args[0], test.Args[1]
		if (test.Op == ir.OpLt || test.Op == ir.OpLe) == outcome {
			high, low = low, high
		}
		if side == high && p.of(low) != nil {
			return p.of(low)
		} else if side.Op == ir.OpNeg && side.Args[0] == low && high == expr.Zero(high.Type) ||
			side.Op == ir.OpSub && side.Args[0] == high && side.Args[1] == low {
			return unless()
		}
	}
	return p.of(side)
}

func (p prover) ofRead(read *ir.Expr) proof {
	outside, inside := p.writers(p.node, read)
	if len(outside) == 0 && !inside {
		return nil
	}
	found := unless()
	if inside {
		found = p.cycle
	}
	for _, writer := range outside {
		found = both(found, p.signs[writer])
	}
	return found
}

// proveSigns notes whether all the values of a component are not negative, by induction along its cycles.
func (a *audit) proveSigns(nodes []*depend.Node) {
	found := unless()
	for _, node := range nodes {
		found = both(found, a.inductiveProver(node).of(node.Value()))
	}
	for _, node := range nodes {
		a.signs[node] = found
	}
}
