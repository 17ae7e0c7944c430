package algebra

// This file evaluates a step as an affine map in ordinary arithmetic, for sums, products and affine steps.

import (
	"github.com/scandetect/scandetect/detect/internal/expr"
	"github.com/scandetect/scandetect/lang/ir"
)

func arithmetic(t ir.Type) semiring {
	return semiring{zero: expr.Zero(t), one: ir.Number(t, 1), neutral: expr.AddsNothing(t), add: expr.Plus,
		mul: expr.Times}
}

// linear evaluates the operations that keep a function affine.
type linear struct {
	semiring
	sampler
	step *Step
}

// evaluateLinear returns a row for each part of the step, or none.
func evaluateLinear(step *Step) ([]row, *Obstacle) {
	t, uniform := step.Type()
	if !uniform || t == ir.Bool {
		return nil, nil
	}
	l := linear{semiring: arithmetic(t), sampler: newSampler(), step: step}
	rows, obstacle := l.evaluate(step, l.operate)
	if obstacle != nil {
		return nil, obstacle
	}
	return rows, nil
}

func (l linear) operate(e *ir.Expr, of func(*ir.Expr) row) (row, *Obstacle) {
	isData := func(k int) bool { return !l.step.DependsOnState(e.Args[k]) }
	switch {
	case e.Op == ir.OpNeg:
		return of(e.Args[0]).mapped(expr.Negated), nil
	case e.Op == ir.OpAdd:
		return l.checkedSum(e, of(e.Args[0]), of(e.Args[1]))
	case e.Op == ir.OpSub:
		return l.checkedSum(e, of(e.Args[0]), of(e.Args[1]).mapped(expr.Negated))
	case e.Op == ir.OpMul && isData(0):
		return l.scale(of(e.Args[1]), e.Args[0]), nil
	case e.Op == ir.OpMul && isData(1):
		return l.scale(of(e.Args[0]), e.Args[1]), nil
	case e.Op == ir.OpDiv && e.Type.IsReal() && isData(1), e.Op == ir.OpShl && isData(1):
		return of(e.Args[0]).mapped(func(entry *ir.Expr) *ir.Expr { return expr.Fold(e.WithArgs(entry, e.Args[1])) }),
			nil
	}
	return row{}, &Obstacle{Term: e}
}

// checkedSum refuses a real sum in which a coefficient cancels whatever the data. Such a term is there to measure
// rounding, as in compensated summation, and algebra would erase it.
func (l linear) checkedSum(e *ir.Expr, a, b row) (row, *Obstacle) {
	for k, left := range a.coefficients() {
		if right := b.entries[k]; e.Type.IsReal() && left != nil && right != nil && l.cancel(left, right) {
			return row{}, &Obstacle{Term: e, Code: Cancellation}
		}
	}
	return l.sum(a, b), nil
}

// LinearMatrix returns a row of coefficients for each part of a linear step, with nil for zero. It returns nil for
// any other step.
func LinearMatrix(step *Step) [][]*ir.Expr {
	if rows, _ := evaluateLinear(step); rows != nil {
		return matrixOf(rows)
	}
	return nil
}
