package algebra

import (
	"github.com/scandetect/scandetect/detect/internal/expr"
	"github.com/scandetect/scandetect/lang/ir"
)

// monoid is an associative operation on one scalar. Its steps are s' = if restart then x else op(s, x).
type monoid struct {
	operator string // in reports
	name     string // in a Scan
	builtin  bool
	op       func(earlier, later *ir.Expr) *ir.Expr
	identity *ir.Expr
}

// primitive returns the monoid of an operation that Scan knows by the same name as reports do.
func primitive(op ir.Op, identity *ir.Expr) monoid {
	return monoid{operator: op.String(), name: op.String(), builtin: true, identity: identity,
		op: func(a, b *ir.Expr) *ir.Expr { return ir.Binary(op, a, b) }}
}

// fit returns the exact summary of a step. A restart is a flag beside the value: no arithmetic could stop a NaN.
func (m monoid) fit(restart, x *ir.Expr) *Fit {
	state := ir.Hole(ir.State, 0, x.Type)
	summary := &ir.Summary{Exact: true}
	form := &ScanForm{Name: m.name, Builtin: m.builtin}
	if restart == ir.Truth(false) {
		summary.Lift, summary.Identity = expr.List(x), expr.List(m.identity)
		earlier, later := ir.Hole(ir.Earlier, 0, x.Type), ir.Hole(ir.Later, 0, x.Type)
		summary.Combine, summary.Apply = expr.List(m.op(earlier, later)), expr.List(m.op(state, earlier))
		form.Init, form.Result = expr.List(state), expr.List(earlier)
	} else {
		summary.Lift, summary.Identity = expr.List(restart, x), expr.List(ir.Truth(false), m.identity)
		earlier, later := ir.Holes(ir.Earlier, summary.Lift), ir.Holes(ir.Later, summary.Lift)
		summary.Combine = expr.List(expr.Or(earlier[0], later[0]),
			expr.Choose(later[0], later[1], m.op(earlier[1], later[1])))
		summary.Apply = expr.List(expr.Choose(earlier[0], earlier[1], m.op(state, earlier[1])))
		form.Init, form.Result = expr.List(ir.Truth(false), state), earlier[1:]
		form.Name, form.Builtin = "segmented", false
	}
	form.Combine, form.Data = summary.Combine, summary.Lift
	return &Fit{Operator: m.operator, Summary: summary, Scan: form}
}

// fitCommuting is fit for an operation that commutes, so that without restarts the order does not matter.
func (m monoid) fitCommuting(restart, x *ir.Expr) *Fit {
	found := m.fit(restart, x)
	if restart == ir.Truth(false) {
		found.Unordered = new(*found.Summary)
	}
	return found
}
