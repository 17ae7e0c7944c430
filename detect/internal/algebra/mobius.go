package algebra

import (
	"cmp"
	"math"
	"slices"

	"github.com/scandetect/scandetect/detect/internal/expr"
	"github.com/scandetect/scandetect/lang/ir"
)

// maxDegree bounds the polynomials met on the way to a linear fraction, as in the Joseph form of a Kalman update.
const maxDegree = 6

// polynomial holds the coefficients of the powers of the state, from the constant up. One that is nil is zero.
type polynomial [maxDegree + 1]*ir.Expr

func (p polynomial) degree() int {
	degree := maxDegree
	for degree > 0 && p[degree] == nil {
		degree--
	}
	return degree
}

// fraction is a rational function of the state.
type fraction struct{ above, below polynomial }

// fractions is the family of the rational functions of one step.
type fractions struct {
	semiring
	divisors []polynomial // the linear ones, which are all that can cancel
	tooHigh  bool
}

// fitMobius finds the steps s' = (a*s + b) / (c*s + d), which compose as 2x2 matrices.
func fitMobius(step *Step) (*Fit, *Obstacle) {
	t := step.Next[0].Type
	if len(step.Next) > 1 || !t.IsReal() {
		return nil, nil
	}
	f, ok := evaluateFraction(step)
	if !ok {
		return nil, nil
	}
	ring := arithmetic(t)
	m := matrix{{f.above[1], f.above[0], nil}, {f.below[1], f.below[0], nil}}
	parts := shape{ring, 2, [][2]int{{0, 0}, {0, 1}, {1, 0}, {1, 1}}}
	summary := parts.summary(step.respelt(expr.List(step.Next[0], step.Next[0])), m)
	earlier := parts.flatten(parts.holes(ir.Earlier))
	image := ring.apply(parts.holes(ir.Earlier), expr.List(step.State[0], ring.one))
	// The next step may divide by a zero, whose sign a prediction does not keep. No seam accepts NaN.
	predicted := ir.Binary(ir.OpDiv, image[0], image[1])
	summary.Apply = expr.List(expr.Choose(expr.IsZero(predicted), expr.Real(t, math.NaN()), predicted))

	// Any multiple of a matrix is the same function.
	var size *ir.Expr
	for _, entry := range earlier {
		size = ring.plus(size, ir.Unary(ir.OpAbs, entry))
	}
	shrink := ir.Binary(ir.OpDiv, ring.one, size)
	summary.Normalise = ir.Map(earlier, func(e *ir.Expr) *ir.Expr { return expr.Times(e, shrink) })
	summary.Seams, summary.Relative, summary.Rescale = true, true, true

	summary.Safe = inRange(step, summary, false)
	return &Fit{Operator: "mobius", Summary: summary, Scan: InOrder(step)}, nil
}

// evaluateFraction returns the step in its lowest terms, if those are linear and the state is in the denominator.
func evaluateFraction(step *Step) (fraction, bool) {
	f, samples := &fractions{semiring: arithmetic(step.Next[0].Type)}, newSampler()
	f.add = func(a, b *ir.Expr) *ir.Expr {
		if samples.cancel(a, b) {
			return nil
		}
		return expr.Plus(a, b)
	}
	members, obstacle := Family[fraction]{
		Data:  func(e *ir.Expr) fraction { return fraction{polynomial{e}, polynomial{f.one}} },
		State: func(int) fraction { return fraction{polynomial{1: f.one}, polynomial{f.one}} },
		Choose: func(test *ir.Expr, yes, no fraction) fraction {
			return fraction{f.either(test, yes.above, no.above), f.either(test, yes.below, no.below)}
		},
		Operate: f.operate,
	}.Evaluate(step)
	result := members[0]
	return result, obstacle == nil && result.above.degree() <= 1 && result.below.degree() == 1
}

func (f *fractions) operate(e *ir.Expr, of func(*ir.Expr) fraction) (fraction, *Obstacle) {
	if !slices.Contains([]ir.Op{ir.OpNeg, ir.OpAdd, ir.OpSub, ir.OpMul, ir.OpDiv}, e.Op) {
		return fraction{}, &Obstacle{Term: e}
	}
	a, b := of(e.Args[0]), of(e.Args[len(e.Args)-1])
	if e.Op == ir.OpNeg || e.Op == ir.OpSub {
		b.above = f.product(b.above, polynomial{expr.Negated(f.one)})
	}
	if e.Op == ir.OpDiv {
		if b.above, b.below = b.below, b.above; b.below.degree() == 1 {
			f.divisors = append(f.divisors, b.below)
		}
	}
	switch {
	case e.Op == ir.OpNeg:
		a = b
	case e.Op == ir.OpDiv && a.below == b.above:
		a.below = b.below
	case e.Op == ir.OpMul, e.Op == ir.OpDiv:
		a = fraction{f.product(a.above, b.above), f.product(a.below, b.below)}
	case a.below == b.below:
		a.above = f.total(a.above, b.above)
	default:
		a = fraction{f.total(f.product(a.above, b.below), f.product(b.above, a.below)), f.product(a.below, b.below)}
	}
	if a = f.lowestTerms(a); f.tooHigh {
		return fraction{}, &Obstacle{Term: e}
	}
	return a, nil
}

func (f *fractions) either(test *ir.Expr, yes, no polynomial) (chosen polynomial) {
	for k := range chosen {
		if yes[k] != nil || no[k] != nil {
			chosen[k] = expr.Choose(test, cmp.Or(yes[k], f.zero), cmp.Or(no[k], f.zero))
		}
	}
	return chosen
}

func (f *fractions) total(p, q polynomial) polynomial {
	for k := range p {
		p[k] = f.plus(p[k], q[k])
	}
	return p
}

func (f *fractions) product(p, q polynomial) (product polynomial) {
	if f.tooHigh = f.tooHigh || p.degree()+q.degree() > maxDegree; f.tooHigh {
		return product
	}
	for i := range p.degree() + 1 {
		for j := range q.degree() + 1 {
			product[i+j] = f.plus(product[i+j], f.times(p[i], q[j]))
		}
	}
	return product
}

// quotient divides p by a linear polynomial, and reports whether nothing is left.
func (f *fractions) quotient(p, divisor polynomial) (quotient polynomial, exact bool) {
	for k := p.degree(); k > 0; k-- {
		if p[k] != nil {
			quotient[k-1] = f.times(p[k], expr.Binary(ir.OpDiv, f.one, divisor[1]))
			p[k-1] = f.plus(p[k-1], f.times(expr.Negated(quotient[k-1]), divisor[0]))
		}
	}
	return quotient, p[0] == nil
}

func (f *fractions) lowestTerms(x fraction) fraction {
	for _, divisor := range f.divisors {
		for x.below.degree() > 0 && max(x.above.degree(), x.below.degree()) > 1 {
			above, exactAbove := f.quotient(x.above, divisor)
			below, exactBelow := f.quotient(x.below, divisor)
			if !exactAbove || !exactBelow {
				break
			}
			x = fraction{above, below}
		}
	}
	return x
}
