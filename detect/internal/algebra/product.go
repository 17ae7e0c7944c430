package algebra

import (
	"slices"

	"github.com/scandetect/scandetect/detect/internal/expr"
	"github.com/scandetect/scandetect/lang/ir"
)

// fitProduct finds the linear steps that multiply by a number, which may be complex.
func fitProduct(step *Step) (*Fit, *Obstacle) {
	if len(step.Next) > 2 {
		return nil, nil
	}
	rows, obstacle := evaluateLinear(step)
	if rows == nil || slices.ContainsFunc(rows, func(r row) bool {
		return r.constant() != nil || slices.Contains(r.coefficients(), nil)
	}) {
		return nil, obstacle
	}
	t, m := step.Next[0].Type, matrixOf(rows)
	var found *Fit
	switch {
	case len(m) == 1:
		found = primitive(ir.OpMul, ir.Number(t, 1)).fitCommuting(ir.Truth(false), m[0][0])
	case m[0][0] == m[1][1] && opposite(m[0][1], m[1][0], map[[2]*ir.Expr]bool{}):
		found = fitComplex(step, m[0][0], m[1][0])
	default:
		return nil, nil
	}
	if t.IsReal() {
		// Only an ordered product meets the overflows that plain evaluation does.
		found.Unordered = nil
		guardProduct(step, found.Summary)
		widen(step, found.Summary, found.Summary.Lift)
	}
	return found, nil
}

// opposite reports whether a is -b.
func opposite(a, b *ir.Expr, known map[[2]*ir.Expr]bool) bool {
	if a.Op != ir.OpSelect || b.Op != ir.OpSelect || a.Args[0] != b.Args[0] {
		return a == expr.Negated(b) || a == expr.Zero(a.Type) && b == a
	}
	pair := [2]*ir.Expr{a, b}
	if _, ok := known[pair]; !ok {
		known[pair] = opposite(a.Args[1], b.Args[1], known) && opposite(a.Args[2], b.Args[2], known)
	}
	return known[pair]
}

func fitComplex(step *Step, re, im *ir.Expr) *Fit {
	product := func(z, w []*ir.Expr) []*ir.Expr {
		return expr.List(
			ir.Binary(ir.OpSub, expr.Times(z[0], w[0]), expr.Times(z[1], w[1])),
			ir.Binary(ir.OpAdd, expr.Times(z[0], w[1]), expr.Times(z[1], w[0])))
	}
	factor := expr.List(re, im)
	earlier := ir.Holes(ir.Earlier, factor)
	summary := &ir.Summary{Exact: true, Lift: factor, Identity: expr.List(ir.Number(re.Type, 1), expr.Zero(re.Type)),
		Combine: product(earlier, ir.Holes(ir.Later, factor)), Apply: product(step.State, earlier)}
	form := &ScanForm{Name: "*", Builtin: true, Combine: summary.Combine, Data: factor,
		Init: step.State, Result: earlier}
	if !re.Type.IsReal() {
		form.Name, form.Builtin = "product", false
	}
	return &Fit{Operator: "*", Summary: summary, Unordered: summary, Scan: form}
}

// guardProduct trusts a block whose factor has neither overflowed nor, unless the state is zero anyway, vanished. A
// product amplifies an error just as much as the value, so growth does no harm.
func guardProduct(step *Step, summary *ir.Summary) {
	factor := ir.Holes(ir.Earlier, summary.Lift)
	summary.Exact, summary.Seams, summary.Normalise = false, true, flushed(factor...)
	summary.Relative = true
	summary.Safe = expr.And(expr.Finite(expr.Norm(summary.Apply...)),
		expr.Or(expr.Not(expr.IsZero(expr.Norm(factor...))), expr.IsZero(expr.Norm(step.State...))))
}
