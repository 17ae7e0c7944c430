package loops

// This file narrows the arguments to those for which the source does only what is modelled.

import (
	"slices"

	"github.com/scandetect/scandetect/lang/ir"
	"github.com/scandetect/scandetect/lang/poly"
)

// requirement is a set of iterations that must not exist.
type requirement struct {
	pos           ir.Pos
	fails         poly.Set
	scope         poly.Set // iterations that are worth modelling; if none can exist, the function is refused
	code, message string
}

// require allows only parameters for which fails is empty. Within a loop that waits, as the walk may yet be undone.
func (t *translator) require(fails, scope poly.Set, code, message string) {
	r := requirement{t.pos, fails, scope, code, message}
	if len(t.nest) > 0 {
		t.found.requirements = append(t.found.requirements, r)
	} else {
		t.meet(r)
	}
}

func (t *translator) meet(r requirement) {
	if t.pos = r.pos; t.isEmpty(r.fails) {
		return
	}
	if t.found.context = t.found.context.Subtract(r.fails.Project(0)).Simplify(); t.isEmpty(r.scope) {
		t.refuse(r.code, r.message)
	}
}

func (t *translator) presume(condition *ir.Expr, otherwise string) {
	known := func(p Precondition) bool { return p.Condition == condition }
	if condition != yes && !slices.ContainsFunc(t.found.preconditions, known) {
		t.found.preconditions = append(t.found.preconditions, Precondition{t.pos, condition, otherwise})
	}
}

// demand assumes that a condition holds whenever control is here.
func (t *translator) demand(condition *ir.Expr, otherwise string) {
	if condition.Op == ir.OpAnd {
		t.demand(condition.Args[0], otherwise)
		defer func(before *state) { t.now = before }(t.now)
		t.now = &state{t.possible(t.now.domain, condition.Args[0]), t.now.path, t.now.values}
		t.demand(condition.Args[1], otherwise)
		return
	}
	domain := t.now.domain
	violated := t.possible(domain, not(condition))
	if t.isEmpty(violated) {
		return
	}
	scope, always := domain, "the function always "+otherwise
	if condition == no {
		scope = poly.Where(0)
	}
	safe := or(not(and(t.now.path...)), condition)
	if isStatic(safe) || isStatic(condition) && condition != no {
		t.require(violated, scope, codeFails, always+" here")
		return
	}
	precondition := t.invariant(safe)
	if precondition == nil && condition != no {
		precondition = t.throughout(domain, condition)
	}
	if precondition == nil || precondition.CanFault() {
		t.refuse(codeFails, "the function "+otherwise+" here for some values of the data")
	}
	t.require(domain.Subtract(t.possible(domain, safe)), poly.Where(0), codeFails, always)
	t.presume(or(not(t.member(violated.Project(0), poly.Where(0))), precondition), otherwise)
}

// withoutShortcut returns the condition of an If, or a constant if the model is to assume that control goes the one way
// that leads to loops.
func (t *translator) withoutShortcut(s *If, condition *ir.Expr) *ir.Expr {
	if !t.function.StandsIn || len(t.nest) > 0 || len(t.found.passes) > 0 || len(t.now.path) > 0 || isStatic(condition) {
		return condition
	}
	if fixed := t.invariant(condition); fixed == nil || fixed.CanFault() {
		return condition
	}
	isLoop := func(s Statement) bool { _, ok := s.(*Loop); return ok }
	statements := slices.Collect(within(t.function.Body...))
	after := statements[slices.Index(statements, Statement(s))+len(slices.Collect(within(s))):]
	leadsToLoop := func(side []Statement) bool {
		returns := slices.ContainsFunc(side, func(s Statement) bool { _, ok := s.(*Return); return ok })
		return slices.ContainsFunc(slices.Collect(within(side...)), isLoop) || !returns && slices.ContainsFunc(after, isLoop)
	}
	taken := leadsToLoop(s.Then)
	if taken == leadsToLoop(s.Else) {
		return condition
	}
	t.demand(choose(ir.Truth(taken), condition, not(condition)), "skips its loops")
	return ir.Truth(taken)
}

// throughout returns a condition on the arguments under which another holds in every iteration, or nil. It knows
// comparisons of products, such as the check that row i of a flat array ends within it, and takes the worst iteration.
func (t *translator) throughout(domain poly.Set, c *ir.Expr) *ir.Expr {
	if fixed := t.invariant(c); fixed != nil {
		return fixed
	}
	worst, ok := margin(c)
	ok = ok && c.Args[0].Type == ir.Int
	for k := domain.Dims() - 1; k >= 0 && ok; k-- {
		worst, ok = worst.least(k, domain.Bounds(k))
	}
	if !ok {
		return nil
	}
	if worst.hasSign(1) {
		return yes
	}
	return t.invariant(ir.Binary(ir.OpGe, worst.expr(), index(0)))
}

// unify replaces each length that the context fixes, as a check of len(x) against len(y) does, by its value.
func (t *translator) unify() {
	pieces := t.found.context.Pieces()
	if len(pieces) != 1 {
		return
	}
	for _, c := range pieces[0] {
		if !c.Equality {
			continue
		}
		for _, p := range slices.Backward(t.found.parameters) {
			isUnit := func(term poly.Term) bool { return term.Param == p.Name && term.Coeff*term.Coeff == 1 }
			k := slices.IndexFunc(c.Expr.Terms(), isUnit)
			if k < 0 || !p.isLength() {
				continue
			}
			value := poly.Param(p.Name).Sub(c.Expr.Scale(c.Expr.Terms()[k].Coeff))
			replace := mapIndices(replacing(p.Name, value))
			for key, e := range t.now.values {
				t.now.values[key] = replace(e)
			}
			break
		}
	}
}

func (p Parameter) isLength() bool { return p.Argument != nil && len(p.Argument.Bounds) > 0 }

// dropIdleCases keeps the context simple. An access that needs m >= 1 in a loop to n also allows n = 0 with any m, and
// such a case, in which the innermost loops touch no array, is not worth an alternative.
func (t *translator) dropIdleCases() {
	if len(t.found.context.Pieces()) < 2 {
		return
	}
	depth := 0
	for _, x := range t.found.accesses {
		depth = max(depth, len(x.nest))
	}
	busy := poly.Empty(0)
	for _, piece := range t.found.context.Pieces() {
		if slices.ContainsFunc(t.found.accesses, func(x *access) bool {
			return len(x.nest) == depth && !t.isEmpty(x.equation.domain.With(piece...))
		}) {
			busy = busy.Union(poly.Where(0, piece...))
		}
	}
	if !busy.IsEmpty() {
		t.found.context = busy
	}
}
