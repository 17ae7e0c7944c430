package algebra

import (
	"slices"

	"github.com/scandetect/scandetect/detect/internal/expr"
	"github.com/scandetect/scandetect/lang/ir"
)

// plainSemiring returns the semiring of two operations.
func plainSemiring(add, mul ir.Op, zero, one *ir.Expr) semiring {
	return semiring{zero: zero, neutral: zero, one: one,
		add: func(a, b *ir.Expr) *ir.Expr { return expr.Binary(add, a, b) },
		mul: func(a, b *ir.Expr) *ir.Expr { return expr.Binary(mul, a, b) }}
}

// fitBottleneck finds coupled minima and maxima, as of a widest path. Each of the two distributes over the other.
func fitBottleneck(step *Step) (*Fit, *Obstacle) {
	spelt := spellExtrema(step)
	if spelt == nil {
		return nil, nil
	}
	t := spelt.Next[0].Type
	for _, op := range []ir.Op{ir.OpMax, ir.OpMin} {
		ring := tropical(op, t, quickPick)
		ring.zero, ring.one = rule{op: op}.worst(t), rule{op: dual(op)}.worst(t)
		ring.neutral, ring.mul = ring.zero, tropical(dual(op), t, quickPick).add
		if summary, _ := ring.summarise(spelt, op, dual(op)); summary != nil {
			predict(step, summary)
			return &Fit{Operator: "max-min", Summary: summary, Selects: true, Scan: InOrder(step)}, nil
		}
	}
	return nil, nil
}

// fitBoolean finds coupled bools, or words of independent bits, that are linear in a pair of logical operations.
func fitBoolean(step *Step) (*Fit, *Obstacle) {
	t, uniform := step.Type()
	// A coefficient would lose the `and` or `or` that guards a fault.
	if !uniform || t.IsReal() || slices.ContainsFunc(step.Next, (*ir.Expr).CanFault) {
		return nil, nil
	}
	all, some := ir.OpBitAnd, ir.OpBitOr
	if t == ir.Bool {
		all, some = ir.OpAnd, ir.OpOr
	}
	spelt := step.respelt(ir.Map(step.Next, ir.Rewriter(spellXor)))
	for _, ops := range [][2]ir.Op{{some, all}, {all, some}, {ir.OpXor, all}} {
		ring := plainSemiring(ops[0], ops[1], expr.Zero(t), expr.Ones(t))
		if ops[0] == all {
			ring = plainSemiring(all, some, expr.Ones(t), expr.Zero(t))
		}
		if summary, _ := ring.summarise(spelt, ops[0], ops[1]); summary != nil {
			summary.Exact = true
			return &Fit{Operator: "boolean", Summary: summary}, nil
		}
	}
	return nil, nil
}

// spellXor spells the negation and comparison of bools as exclusive or.
func spellXor(e *ir.Expr) *ir.Expr {
	switch {
	case e.Op == ir.OpNot:
		return ir.Binary(ir.OpXor, e.Args[0], ir.Truth(true))
	case e.Op == ir.OpNe && isConnective(e):
		return ir.Binary(ir.OpXor, e.Args[0], e.Args[1])
	case e.Op == ir.OpEq && isConnective(e):
		return ir.Binary(ir.OpXor, ir.Binary(ir.OpXor, e.Args[0], e.Args[1]), ir.Truth(true))
	}
	return e
}
