package algebra

// This file holds what the algebras share whose summaries are predictions. Such an algebra may assume that nothing
// wraps, or that a factor is not negative: the seams prove each block, or have it redone.

import (
	"slices"

	"github.com/scandetect/scandetect/detect/internal/expr"
	"github.com/scandetect/scandetect/lang/ir"
)

// respelt returns the step with another spelling of Next, whose types may differ too.
func (s *Step) respelt(next []*ir.Expr) *Step {
	other := *s
	other.Next, other.State = next, ir.Holes(ir.State, next)
	return &other
}

// uses reports whether the state meets one of the operations.
func (s *Step) uses(ops ...ir.Op) bool {
	return slices.ContainsFunc(ir.Nodes(s.Next...), func(e *ir.Expr) bool {
		return slices.Contains(ops, e.Op) && s.DependsOnState(e)
	})
}

// operands returns the argument of a binary operation that depends on the state and the one that is data, if so.
func (s *Step) operands(e *ir.Expr) (state, data *ir.Expr, ok bool) {
	if len(e.Args) != 2 {
		return nil, nil, false
	}
	if state, data = e.Args[0], e.Args[1]; !s.DependsOnState(state) {
		state, data = data, state
	}
	return state, data, !s.DependsOnState(data)
}

// onIntegers reports whether every part of the state is an integer.
func (s *Step) onIntegers() bool {
	return !slices.ContainsFunc(s.Next, func(e *ir.Expr) bool { return !e.Type.IsInteger() })
}

// convertApply makes a summary that was worked out in another type take and give the step's own state.
func convertApply(step *Step, summary *ir.Summary) {
	work := summary.Apply[0].Type
	state := ir.Map(step.State, func(e *ir.Expr) *ir.Expr { return expr.Converted(work, e) })
	for k, applied := range expr.Fill(summary.Apply, ir.State, state) {
		summary.Apply[k] = expr.Converted(step.Next[k].Type, applied)
	}
}

// predict completes the summary of a step that adds and selects.
func predict(step *Step, summary *ir.Summary) {
	convertApply(step, summary)
	summary.Seams = true
	summary.Exact = !slices.ContainsFunc(ir.Nodes(step.Next...), func(e *ir.Expr) bool {
		return expr.Rounds(e) && step.DependsOnState(e)
	})
}

// InOrder is the Scan that any step is: its data is the step itself, and its operator keeps the later value.
func InOrder(step *Step) *ScanForm {
	return &ScanForm{Name: KeepsLater, Combine: ir.Holes(ir.Later, step.Next), Init: step.State,
		Data: expr.Fill(step.Next, ir.State, expr.StateReads(step.Recurrence)), Result: ir.Holes(ir.Earlier, step.Next)}
}

// faithful returns the first form that does what the step does whatever the data, or else the step in order. A Scan
// has no seams, so it may assume nothing.
func faithful(step *Step, forms ...*ScanForm) *ScanForm {
	next := ir.Map(step.Next, ir.Rewriter(builtinExtremum))
	for _, form := range forms {
		applied := expr.Fill(form.Result, ir.Earlier, expr.Combine(form.Combine, form.Init, form.Data))
		if slices.EqualFunc(ir.Map(applied, ir.Rewriter(builtinExtremum)), next, likeness{}.alike) {
			return form
		}
	}
	return InOrder(step)
}

// builtinExtremum spells a conditional that picks one of the two integers that it compares as min or max.
func builtinExtremum(e *ir.Expr) *ir.Expr {
	if e.Op == ir.OpSelect && e.Type.IsInteger() {
		switch greater, lesser, _ := ordering(e.Args[0]); [2]*ir.Expr{e.Args[1], e.Args[2]} {
		case [2]*ir.Expr{greater, lesser}:
			return ir.Binary(ir.OpMax, greater, lesser)
		case [2]*ir.Expr{lesser, greater}:
			return ir.Binary(ir.OpMin, greater, lesser)
		}
	}
	return e
}

// likeness remembers which pairs of expressions differ only in the grouping of sums and the order of operands.
type likeness map[[2]*ir.Expr]bool

func (known likeness) alike(a, b *ir.Expr) bool {
	pair := [2]*ir.Expr{a, b}
	if _, ok := known[pair]; !ok && a != b && a.Type == b.Type {
		commutes := slices.Contains([]ir.Op{ir.OpAdd, ir.OpMul, ir.OpMin, ir.OpMax}, a.Op)
		known[pair] = isSum(a) && termsOf(a).equal(termsOf(b)) ||
			a.Op == b.Op && a.Op != ir.OpRead && len(a.Args) > 0 && (slices.EqualFunc(a.Args, b.Args, known.alike) ||
				commutes && known.alike(a.Args[0], b.Args[1]) && known.alike(a.Args[1], b.Args[0]))
	}
	return a == b || known[pair]
}

// KeepsLater names the operator of a Scan whose data is the step itself.
const KeepsLater = "later"
