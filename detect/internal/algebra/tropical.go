package algebra

import (
	"slices"

	"github.com/scandetect/scandetect/detect/internal/expr"
	"github.com/scandetect/scandetect/lang/ir"
)

// tropical returns the semiring in which a minimum or a maximum is the sum, and + the product.
func tropical(op ir.Op, t ir.Type, pick picker) semiring {
	nothing := unbeating(op, t)
	return semiring{zero: nothing, neutral: nothing, one: expr.AddsNothing(t), mul: expr.Plus,
		add: func(a, b *ir.Expr) *ir.Expr { return pick(op, a, b) }}
}

// fitTropical finds the steps that are linear in max-plus or min-plus algebra.
func fitTropical(step *Step) (*Fit, *Obstacle) {
	spelt := spellExtrema(step)
	if spelt == nil {
		return nil, nil
	}
	op, t := ir.OpMax, spelt.Next[0].Type
	if spelt.uses(ir.OpMin) {
		op = ir.OpMin
	}
	ring := tropical(op, t, quickPick)
	summary, obstacle := ring.summarise(spelt, op, ir.OpAdd)
	if summary == nil {
		return nil, obstacle
	}
	if t.IsInteger() {
		saturate(ring, spelt, op, summary)
	}
	predict(step, summary)
	// A lone state leaves an infinity at the first step; one of several may stand for a path that stays impossible.
	summary.Infinities = !summary.Exact && len(step.Next) > 1

	name := op.String() + "-plus"
	var forms []*ScanForm
	for _, pick := range []picker{expr.Binary, quickPick} {
		printed := tropical(op, t, pick)
		rows, _ := printed.evaluateOps(spelt, op, ir.OpAdd)
		forms = append(forms, printed.scanForm(op.String()+"plus", spelt, rows))
	}
	return &Fit{Operator: name, Summary: summary, Selects: true, Scan: faithful(step, forms...)}, nil
}

// saturate keeps the integer that stands for infinity from wrapping, if a step can add it to itself.
func saturate(ring semiring, step *Step, op ir.Op, summary *ir.Summary) {
	rows, _ := ring.evaluateOps(step, op, ir.OpAdd)
	if !slices.ContainsFunc(rows, func(r row) bool {
		return slices.Contains(r.coefficients(), nil) || slices.Contains(ir.Nodes(r.coefficients()...), ring.zero)
	}) {
		return
	}
	for _, parts := range [][]*ir.Expr{summary.Combine, summary.Advance} {
		for k, part := range parts {
			if part.Op != ir.OpSlot {
				parts[k] = ring.add(part, ring.zero)
			}
		}
	}
}
