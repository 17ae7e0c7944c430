package detect

// This file evaluates a step as an affine map in ordinary arithmetic, for sums, products and affine steps.

import (
	"math"
	"math/rand/v2"

	"github.com/scandetect/scandetect/lang/ir"
)

func arithmetic(t ir.Type) semiring {
	return semiring{zero: zero(t), one: ir.Number(t, 1), neutral: addsNothing(t), add: plus, mul: times}
}

// linear evaluates the operations that keep a function affine.
type linear struct {
	semiring
	step    *Step
	random  *rand.Rand
	samples map[*ir.Expr]float64
}

// evaluateLinear returns a row for each part of the step, or none.
func evaluateLinear(step *Step) ([]row, *Obstacle) {
	t, uniform := step.Type()
	if !uniform || t == ir.Bool {
		return nil, nil
	}
	l := linear{semiring: arithmetic(t), step: step, random: rand.New(rand.NewPCG(1, 1)),
		samples: map[*ir.Expr]float64{}}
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
		return of(e.Args[0]).mapped(negated), nil
	case e.Op == ir.OpAdd:
		return l.checkedSum(e, of(e.Args[0]), of(e.Args[1]))
	case e.Op == ir.OpSub:
		return l.checkedSum(e, of(e.Args[0]), of(e.Args[1]).mapped(negated))
	case e.Op == ir.OpMul && isData(0):
		return l.scale(of(e.Args[1]), e.Args[0]), nil
	case e.Op == ir.OpMul && isData(1):
		return l.scale(of(e.Args[0]), e.Args[1]), nil
	case e.Op == ir.OpDiv && e.Type.IsReal() && isData(1), e.Op == ir.OpShl && isData(1):
		return of(e.Args[0]).mapped(func(entry *ir.Expr) *ir.Expr { return fold(e.WithArgs(entry, e.Args[1])) }), nil
	}
	return row{}, &Obstacle{Term: e}
}

// checkedSum refuses a real sum in which a coefficient cancels whatever the data. Such a term is there to measure
// rounding, as in compensated summation, and algebra would erase it.
func (l linear) checkedSum(e *ir.Expr, a, b row) (row, *Obstacle) {
	for k, left := range a.coefficients() {
		if right := b.entries[k]; e.Type.IsReal() && left != nil && right != nil {
			if x, y := l.sample(left), l.sample(right); math.Abs(x+y) < 0x1p-44*math.Abs(x) {
				return row{}, &Obstacle{Term: e, Code: Cancellation}
			}
		}
	}
	return l.sum(a, b), nil
}

// sample evaluates a rational function of the data at one random point, which tells whether it is identically zero.
func (l linear) sample(e *ir.Expr) float64 {
	x, known := l.samples[e]
	if known {
		return x
	}
	switch e.Op {
	case ir.OpConst:
		x = e.Value.Real()
	case ir.OpNeg:
		x = -l.sample(e.Args[0])
	case ir.OpAdd:
		x = l.sample(e.Args[0]) + l.sample(e.Args[1])
	case ir.OpSub:
		x = l.sample(e.Args[0]) - l.sample(e.Args[1])
	case ir.OpMul:
		x = l.sample(e.Args[0]) * l.sample(e.Args[1])
	case ir.OpDiv:
		x = l.sample(e.Args[0]) / l.sample(e.Args[1])
	default:
		x = 0.5 + l.random.Float64()
	}
	l.samples[e] = x
	return x
}
