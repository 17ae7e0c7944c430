package algebra

import (
	"slices"

	"github.com/scandetect/scandetect/detect/internal/expr"
	"github.com/scandetect/scandetect/lang/ir"
)

// maxExponentials bounds the terms of one sum of exponentials.
const maxExponentials = 64

// fitLogSumExp finds the steps that are linear in the exponential of the state, whether they are written directly or
// with a maximum taken out.
func fitLogSumExp(step *Step) (*Fit, *Obstacle) {
	t, uniform := step.Type()
	if !uniform || !t.IsReal() || !step.uses(ir.OpLog) {
		return nil, nil
	}
	l := &logarithms{Step: step, spelt: map[*ir.Expr]*ir.Expr{}}
	next := ir.Map(step.Next, l.spell)
	if l.failed {
		return nil, nil
	}
	summary, obstacle := tropical(ir.OpMax, t, logAddExp).summarise(step.respelt(next), ir.OpMax, ir.OpAdd)
	if summary == nil {
		return nil, obstacle
	}
	predict(step, summary)
	summary.Infinities = true
	return &Fit{Operator: "log-sum-exp", Contracts: true, Summary: summary, Selects: true, Scan: InOrder(step)}, nil
}

// logAddExp is the picker that returns log(exp(a) + exp(b)), a softened maximum, without overflow.
func logAddExp(op ir.Op, a, b *ir.Expr) *ir.Expr {
	first := rule{op: op}.beats(a, b, false)
	high, low := expr.Choose(first, a, b), expr.Choose(first, b, a)
	excess := ir.Unary(ir.OpLog, expr.Plus(ir.Number(a.Type, 1), ir.Unary(ir.OpExp, ir.Binary(ir.OpSub, low, high))))
	return expr.Choose(expr.Binary(ir.OpEq, low, unbeating(op, a.Type)), high, expr.Plus(high, excess))
}

// exponentials is a sum of exponentials, held as their exponents. It is nil if there is no such sum.
type exponentials []terms

func (x exponentials) times(y exponentials) (product exponentials) {
	if len(x)*len(y) <= maxExponentials {
		for _, a := range x {
			for _, b := range y {
				product = append(product, a.plus(b))
			}
		}
	}
	return product
}

// logarithms respells a step so that max stands for the logarithm of a sum of exponentials.
type logarithms struct {
	*Step
	spelt  map[*ir.Expr]*ir.Expr
	cases  int
	failed bool
}

func (l *logarithms) spell(e *ir.Expr) *ir.Expr {
	switch {
	case l.spelt[e] != nil:
	case !l.DependsOnState(e), e.Op == ir.OpSlot:
		l.spelt[e] = e
	case l.isChoice(e):
		l.spelt[e] = expr.Choose(e.Args[0], l.spell(e.Args[1]), l.spell(e.Args[2]))
	default:
		l.spelt[e] = expr.Zero(e.Type)
		var sum *ir.Expr
		for _, exponent := range l.inEveryOrder(e) {
			term := exponent.expr()
			if carried := exponent.where(l.DependsOnState); len(carried) > 0 {
				term = exponent.without(carried[0]).addedTo(l.spell(carried[0]))
			}
			sum = expr.Joined(func(a, b *ir.Expr) *ir.Expr { return ir.Binary(ir.OpMax, a, b) }, sum, term)
		}
		if l.failed = l.failed || sum == nil; sum != nil {
			l.spelt[e] = sum
		}
	}
	return l.spelt[e]
}

// isChoice reports whether e is a conditional on data.
func (l *logarithms) isChoice(e *ir.Expr) bool {
	return e.Op == ir.OpSelect && !l.DependsOnState(e.Args[0])
}

// inEveryOrder returns exp(e) as a sum that is linear in the exponentials of the state. Where e orders two values, as
// max, abs or a condition does, the sum must be the same for both orders.
func (l *logarithms) inEveryOrder(e *ir.Expr) exponentials {
	sum := l.exponential(e)
	if sum != nil && !slices.ContainsFunc(sum, func(exponent terms) bool {
		carried := exponent.where(l.DependsOnState)
		return len(carried) > 1 || len(carried) == 1 &&
			(exponent.counts[carried[0]] != 1 || carried[0].Op != ir.OpSlot && !l.isChoice(carried[0]))
	}) {
		return sum
	}
	for _, node := range ir.Nodes(e) {
		margin, _, _, ok := orders(node)
		if !ok || !l.DependsOnState(node) || l.cases > maxCases {
			continue
		}
		above, below := l.inEveryOrder(ordered(e, margin)), l.inEveryOrder(ordered(e, margin.negated()))
		for _, exponent := range above {
			k := slices.IndexFunc(below, exponent.equal)
			if k < 0 {
				return nil
			}
			below = slices.Delete(below, k, k+1)
		}
		if len(below) == 0 {
			return above
		}
		break
	}
	return nil
}

// orders reports whether e is `if margin > 0 then yes else no` in any spelling.
func orders(e *ir.Expr) (margin terms, yes, no *ir.Expr, ok bool) {
	switch {
	case !e.Type.IsReal():
	case e.Op == ir.OpMax:
		return difference(e.Args[0], e.Args[1]), e.Args[0], e.Args[1], true
	case e.Op == ir.OpMin:
		return difference(e.Args[1], e.Args[0]), e.Args[0], e.Args[1], true
	case e.Op == ir.OpAbs:
		return termsOf(e.Args[0]), e.Args[0], expr.Negated(e.Args[0]), true
	case e.Op == ir.OpSelect:
		e = expr.Choose(e.Args[0], e.Args[1], e.Args[2])
		if e.Op != ir.OpSelect {
			break
		}
		if greater, lesser, _ := ordering(e.Args[0]); greater != nil && greater.Type == e.Type {
			return difference(greater, lesser), e.Args[1], e.Args[2], true
		}
	}
	return terms{}, nil, nil, false
}

// ordered returns e where a margin is positive.
func ordered(e *ir.Expr, positive terms) *ir.Expr {
	return ir.Rewriter(func(e *ir.Expr) *ir.Expr {
		switch margin, yes, no, ok := orders(e); {
		case ok && margin.equal(positive):
			return yes
		case ok && margin.negated().equal(positive):
			return no
		}
		return e
	})(e)
}

// exponential returns exp(e).
func (l *logarithms) exponential(e *ir.Expr) exponentials {
	if l.cases++; l.cases > maxCases {
		return nil
	}
	exponent := termsOf(e)
	factors := exponentials{termsOf(expr.Zero(e.Type))}
	for _, atom := range exponent.atoms {
		if !l.DependsOnState(atom) || exponent.counts[atom] != 1 {
			continue
		}
		if atom.Op == ir.OpLog {
			factors, exponent = factors.times(l.value(atom.Args[0])), exponent.without(atom)
		} else if usual := l.unlessImpossible(atom); usual != nil {
			factors, exponent = factors.times(l.exponential(usual)), exponent.without(atom)
		}
	}
	return factors.times(exponentials{exponent})
}

// unlessImpossible returns the usual side of a conditional that tests the state for -inf, and otherwise nil.
func (l *logarithms) unlessImpossible(e *ir.Expr) *ir.Expr {
	if e.Op != ir.OpSelect || l.isChoice(e) || !slices.Contains(e.Args[0].Args, unbeating(ir.OpMax, e.Type)) {
		return nil
	}
	return map[ir.Op]*ir.Expr{ir.OpNe: e.Args[1], ir.OpEq: e.Args[2]}[e.Args[0].Op]
}

// value returns e itself as a sum of exponentials. A term that is data is assumed not to be negative.
func (l *logarithms) value(e *ir.Expr) exponentials {
	switch l.cases++; {
	case l.cases > maxCases:
	case e.Op == ir.OpExp:
		return l.exponential(e.Args[0])
	case !l.DependsOnState(e):
		return exponentials{termsOf(expr.Fold(ir.Unary(ir.OpLog, e)))}
	case e.Op == ir.OpMul:
		return l.value(e.Args[0]).times(l.value(e.Args[1]))
	case e.Op == ir.OpAdd:
		if a, b := l.value(e.Args[0]), l.value(e.Args[1]); a != nil && b != nil {
			return slices.Concat(a, b)
		}
	}
	return nil
}
