package algebra

import (
	"slices"

	"github.com/scandetect/scandetect/detect/internal/expr"
	"github.com/scandetect/scandetect/lang/ir"
)

// This file is the last resort for a written Scan or reduce that fits no algebra: its own operator is the summary.

// FitWritten returns nil unless the step is just the accumulation w, with data that does not read its state.
func FitWritten(step *Step, w *ir.Written) *Fit {
	if w == nil || len(step.Next) != len(w.Parts) || slices.ContainsFunc(w.Operator.Combine, (*ir.Expr).CanFault) {
		return nil
	}
	for k, name := range w.Parts {
		if step.Recurrence.State[k] != (ir.Carried{Variable: name, Lag: 1}) {
			return nil
		}
	}
	operator := w.Operator.Combine
	if !slices.Equal(step.Next, expr.Combine(operator, step.State, w.Data)) {
		return nil
	}
	// The operator may have no identity, so a last part says whether the run holds any point.
	lift := append(slices.Clone(w.Data), ir.Truth(true))
	earlier, later, last := ir.Holes(ir.Earlier, lift), ir.Holes(ir.Later, lift), len(w.Data)
	summary := &ir.Summary{Lift: lift, Exact: !slices.ContainsFunc(ir.Nodes(operator...), expr.Rounds)}
	summary.Seams = w.Operator.Declared || !summary.Exact
	for k, applied := range expr.Combine(operator, step.State, earlier) {
		summary.Identity = append(summary.Identity, expr.Zero(applied.Type))
		extended := expr.Choose(earlier[last], operator[k], later[k])
		summary.Combine = append(summary.Combine, expr.Choose(later[last], extended, earlier[k]))
		summary.Advance = append(summary.Advance, expr.Fill(expr.List(extended), ir.Later, lift)...)
		summary.Apply = append(summary.Apply, expr.Choose(earlier[last], applied, step.State[k]))
	}
	summary.Identity = append(summary.Identity, ir.Truth(false))
	summary.Combine = append(summary.Combine, expr.Or(earlier[last], later[last]))
	summary.Advance = append(summary.Advance, ir.Truth(true))
	return &Fit{Operator: w.Operator.Name, Summary: summary, Scan: &ScanForm{Name: w.Operator.Name,
		Builtin: !w.Operator.Declared, Combine: operator, Data: w.Data, Init: step.State, Result: earlier[:last]}}
}
