package algebra

// This file respells a step that is piecewise linear with minima and maxima, in a signed type that has room to spare.
// The new spelling assumes that nothing wraps, so it is fit only for predictions.

import (
	"slices"

	"github.com/scandetect/scandetect/detect/internal/expr"
	"github.com/scandetect/scandetect/lang/ir"
)

// maxCases bounds the cases into which the respelling of one step may split.
const maxCases = 4096

type piecewise struct {
	*Step
	work   ir.Type
	done   map[*ir.Expr]*ir.Expr
	cases  int
	failed bool
}

// spellExtrema returns the step with no condition on its state, and with each sum as one term of the state plus data.
// It returns nil if there is no such spelling, or if it has no minimum or maximum.
func spellExtrema(step *Step) *Step {
	work, ok := roomyType(step)
	if !ok {
		return nil
	}
	p := &piecewise{Step: step, work: work, done: map[*ir.Expr]*ir.Expr{}}
	spelt := step.respelt(ir.Map(step.Next, p.spell))
	if p.failed || !spelt.uses(ir.OpMin, ir.OpMax) {
		return nil
	}
	return spelt
}

// roomyType returns a type that holds the sums of many steps, if the state is all integers or all one kind of real.
func roomyType(step *Step) (ir.Type, bool) {
	if t, uniform := step.Type(); !step.onIntegers() {
		return t, uniform && t.IsReal()
	}
	narrow := !slices.ContainsFunc(step.Next, func(e *ir.Expr) bool { return e.Type.Bits() > 16 })
	if narrow || !slices.ContainsFunc(ir.Nodes(step.Next...), func(e *ir.Expr) bool {
		return step.DependsOnState(e) && (e.Type == ir.Uint32 || e.Type.Bits() == 64)
	}) {
		return ir.Int32, true
	}
	return ir.Int, true
}

func (p *piecewise) fail() *ir.Expr {
	p.failed = true
	return expr.Zero(p.work)
}

// exhausted counts a case, and reports whether to give up.
func (p *piecewise) exhausted() bool {
	p.cases++
	return p.failed || p.cases > maxCases
}

func (p *piecewise) spell(e *ir.Expr) *ir.Expr {
	if p.done[e] == nil {
		p.done[e] = p.translate(e)
	}
	return p.done[e]
}

func (p *piecewise) translate(e *ir.Expr) *ir.Expr {
	state, data, mixed := p.operands(e)
	switch {
	case e.Type != p.work && !(e.Type.IsInteger() && p.work.IsInteger()):
		return p.fail()
	case e.Op == ir.OpNeg:
		return p.distribute(termsOf(p.spell(e.Args[0])).negated())
	case isSum(e):
		a, b := termsOf(p.spell(e.Args[0])), termsOf(p.spell(e.Args[1]))
		sum := a.plusTimes(map[ir.Op]int64{ir.OpAdd: 1, ir.OpSub: -1}[e.Op], b)
		cancelled := func(atom *ir.Expr) bool { return p.DependsOnState(atom) && sum.counts[atom] == 0 }
		if p.work.IsReal() && slices.ContainsFunc(a.atoms, cancelled) {
			return p.fail() // it measures rounding
		}
		return p.distribute(sum)
	case !p.DependsOnState(e):
		return expr.Converted(p.work, e)
	case e.Op == ir.OpSlot:
		return ir.Hole(ir.State, e.Slot.Part, p.work)
	case e.Op == ir.OpConvert:
		return p.spell(e.Args[0])
	case e.Op == ir.OpMin, e.Op == ir.OpMax:
		return ir.Binary(e.Op, p.spell(e.Args[0]), p.spell(e.Args[1]))
	case e.Op == ir.OpSelect:
		return p.conditional(e.Args[0], p.spell(e.Args[1]), p.spell(e.Args[2]))
	case p.work.IsReal() && mixed && (e.Op == ir.OpMul || e.Op == ir.OpDiv && state == e.Args[0]):
		return ir.Binary(e.Op, p.spell(state), data)
	}
	return p.fail()
}

// distribute spells a sum. Where it holds the state twice, as in s + min(x, cap - s), it moves into the choice.
func (p *piecewise) distribute(sum terms) *ir.Expr {
	carried := sum.where(p.DependsOnState)
	if len(carried) == 0 {
		return sum.expr()
	}
	k := slices.IndexFunc(carried, func(e *ir.Expr) bool { return isExtremum(e) || e.Op == ir.OpSelect })
	atom := carried[max(k, 0)]
	count, rest := sum.counts[atom], sum.without(atom)
	switch {
	case len(carried) == 1 && (count == 1 || count == -1 && k < 0):
		if count < 0 {
			atom = ir.Unary(ir.OpNeg, atom)
		}
		return rest.addedTo(atom)
	case k < 0 || p.exhausted():
		return p.fail()
	}
	side := func(k int) *ir.Expr { return p.distribute(rest.plusTimes(count, termsOf(atom.Args[k]))) }
	switch {
	case atom.Op == ir.OpSelect:
		return expr.Choose(atom.Args[0], side(1), side(2))
	case count < 0:
		return ir.Binary(dual(atom.Op), side(0), side(1))
	}
	return ir.Binary(atom.Op, side(0), side(1))
}

func isExtremum(e *ir.Expr) bool { return e.Op == ir.OpMin || e.Op == ir.OpMax }

// dual exchanges minimum and maximum.
func dual(op ir.Op) ir.Op { return ir.OpMin + ir.OpMax - op }

// ordering returns the sides of a test that one value is greater than another, or nils.
func ordering(test *ir.Expr) (greater, lesser *ir.Expr, strict bool) {
	switch test.Op {
	case ir.OpGt, ir.OpGe:
		greater, lesser = test.Args[0], test.Args[1]
	case ir.OpLt, ir.OpLe:
		greater, lesser = test.Args[1], test.Args[0]
	}
	return greater, lesser, test.Op == ir.OpGt || test.Op == ir.OpLt
}

// conditional spells a choice between two sides that are spelt already.
func (p *piecewise) conditional(test, yes, no *ir.Expr) *ir.Expr {
	switch {
	case !p.DependsOnState(test):
		return expr.Choose(test, yes, no)
	case p.exhausted():
		return p.fail()
	case test.Op == ir.OpNot:
		return p.conditional(test.Args[0], no, yes)
	case test.Op == ir.OpAnd, test.Op == ir.OpOr:
		inner, outer, _ := p.operands(test)
		if test.Op == ir.OpAnd {
			return p.conditional(outer, p.conditional(inner, yes, no), no)
		}
		return p.conditional(outer, yes, p.conditional(inner, yes, no))
	case test.Op == ir.OpNe:
		return p.atLimit(test, no, yes)
	case test.Op == ir.OpEq:
		return p.atLimit(test, yes, no)
	}
	greater, lesser, strict := ordering(test)
	if greater == nil {
		return p.fail()
	}
	margin := difference(p.spell(greater), p.spell(lesser))
	if strict && p.work.IsInteger() {
		margin = margin.offset(-1)
	}
	if spelt := p.extremum(margin, yes, no); spelt != nil {
		return spelt
	}
	return p.fail()
}

// extremum spells `if margin >= 0 then yes else no`, or returns nil.
func (p *piecewise) extremum(margin terms, yes, no *ir.Expr) *ir.Expr {
	if op, ok := p.picks(margin, yes, no); ok {
		return ir.Binary(op, yes, no)
	}
	if isExtremum(yes) && yes.Op == no.Op {
		for k, shared := range yes.Args {
			if at := slices.Index(no.Args, shared); at >= 0 {
				if spelt := p.extremum(margin, yes.Args[1-k], no.Args[1-at]); spelt != nil {
					return ir.Binary(yes.Op, spelt, shared)
				}
			}
		}
	}
	if spelt := p.secondLimit(margin, yes, no); spelt != nil {
		return spelt
	}
	beyond := margin.negated()
	if p.work.IsInteger() {
		beyond = beyond.offset(-1)
	}
	return p.secondLimit(beyond, no, yes)
}

// picks says whether `if margin >= 0 then yes else no` is the minimum or the maximum of its sides.
func (p *piecewise) picks(margin terms, yes, no *ir.Expr) (ir.Op, bool) {
	spans := func(gap terms) bool { return gap.equal(margin) || p.work.IsInteger() && gap.equal(margin.offset(1)) }
	if spans(difference(yes, no)) {
		return ir.OpMax, true
	}
	return ir.OpMin, spans(difference(no, yes))
}

// secondLimit spells `if margin >= 0 then limit else free` where free is bounded on its other side, or where the limit
// is a counter that stays as it is. It assumes that the limits are in order, and that a counter starts between them.
func (p *piecewise) secondLimit(margin terms, limit, free *ir.Expr) *ir.Expr {
	if limit.Op == ir.OpSlot && p.work.IsInteger() {
		limit = termsOf(limit).plusTimes(-margin.counts[limit], margin).expr()
		if !p.Invariant(limit) {
			return nil
		}
		if op, ok := p.picks(margin, limit, free); ok {
			return ir.Binary(op, free, limit)
		}
	}
	if inner, other, ok := p.operands(free); ok && isExtremum(free) && !p.DependsOnState(limit) {
		crossed := rule{op: free.Op}.beats(other, limit, false) == ir.Truth(true)
		if op, ok := p.picks(margin, limit, inner); ok && op != free.Op && !crossed {
			return ir.Binary(op, free, limit)
		}
	}
	return nil
}

// atLimit spells `if s = limit then limit else s + 1` and its like.
func (p *piecewise) atLimit(test, held, moved *ir.Expr) *ir.Expr {
	counter, limit, ok := p.operands(test)
	if !ok || !p.work.IsInteger() || !p.Invariant(limit) {
		return p.fail()
	}
	counter, limit = p.spell(counter), p.spell(limit)
	if held == counter || held == limit {
		switch step := difference(moved, counter); {
		case step.equal(termsOf(ir.Number(p.work, 1))):
			return ir.Binary(ir.OpMin, moved, limit)
		case step.equal(termsOf(ir.Number(p.work, -1))):
			return ir.Binary(ir.OpMax, moved, limit)
		}
	}
	return p.fail()
}

// picker spells a minimum or a maximum.
type picker func(op ir.Op, a, b *ir.Expr) *ir.Expr

// quickPick is the cheapest picker. Among reals it ignores the rules for NaN and signed zeros.
func quickPick(op ir.Op, a, b *ir.Expr) *ir.Expr {
	if a.Type.IsInteger() {
		return expr.Binary(op, a, b)
	}
	return expr.Choose(rule{op: op}.beats(a, b, false), a, b)
}

// unbeating returns the value that loses every minimum or maximum. For an integer it leaves room to add two.
func unbeating(op ir.Op, t ir.Type) *ir.Expr {
	worst := rule{op: op}.worst(t)
	if t.IsReal() {
		return worst
	}
	return ir.Number(t, worst.Value.Int()/2)
}
