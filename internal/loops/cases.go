package loops

// This file moves between sets and conditions. A test is a comparison of two affine expressions. While the walk lasts,
// tests stand within values; in the end each value is split into cases that hold none.

import (
	"github.com/scandetect/scandetect/lang/ir"
	"github.com/scandetect/scandetect/lang/poly"
)

func isTest(e *ir.Expr) bool {
	return (e.Op == ir.OpGe || e.Op == ir.OpEq) && e.Args[0].Op == ir.OpIndex && e.Args[1].Op == ir.OpIndex
}

// test returns a constraint as a condition.
func test(c poly.Constraint) *ir.Expr {
	op := ir.OpGe
	if c.Equality {
		op = ir.OpEq
	}
	return fold(ir.Binary(op, ir.Index(c.Expr), ir.Index(poly.Expr{})))
}

// isStatic reports whether a condition is made of tests alone.
func isStatic(c *ir.Expr) bool {
	switch c.Op {
	case ir.OpNot, ir.OpAnd, ir.OpOr, ir.OpSelect:
		return all(c.Args, isStatic)
	}
	return c.Op == ir.OpConst || isTest(c)
}

// possible returns the points of a domain at which a condition holds for some data.
func (t *translator) possible(domain poly.Set, c *ir.Expr) poly.Set {
	if c != no && !holds(c, isTest) {
		return domain
	}
	t.spend()
	x, negated := c, c.Op == ir.OpNot
	if negated {
		x = c.Args[0]
	}
	arg := func(k int) *ir.Expr {
		if negated {
			return not(x.Args[k])
		}
		return x.Args[k]
	}
	switch {
	case c == no:
		return poly.Empty(domain.Dims())
	case isTest(x):
		a, b := x.Args[0].Affine, x.Args[1].Affine
		switch {
		case !negated:
			return domain.With(poly.Constraint{Expr: a.Sub(b), Equality: x.Op == ir.OpEq})
		case x.Op == ir.OpEq:
			return domain.With(poly.Lt(a, b)).Union(domain.With(poly.Gt(a, b)))
		}
		return domain.With(poly.Lt(a, b))
	case x.Op == ir.OpAnd && !negated || x.Op == ir.OpOr && negated:
		return t.possible(t.possible(domain, arg(0)), arg(1))
	case x.Op == ir.OpAnd || x.Op == ir.OpOr:
		return t.possible(domain, arg(0)).Union(t.possible(domain, arg(1)))
	case x.Op == ir.OpSelect:
		return t.possible(domain, or(and(x.Args[0], arg(1)), and(not(x.Args[0]), arg(2))))
	}
	return domain
}

// member returns the condition that a point of among is in set.
func (t *translator) member(set, among poly.Set) *ir.Expr {
	if t.covers(set, among) {
		return yes
	}
	result := no
	for _, piece := range set.Gist(t.allowed(among)).Pieces() {
		inside := yes
		for _, c := range piece {
			inside = and(inside, test(c))
		}
		result = or(result, inside)
	}
	return result
}

// firstTest returns the outermost test within e, or nil.
func firstTest(e *ir.Expr, seen map[*ir.Expr]bool) *ir.Expr {
	if isTest(e) {
		return e
	}
	for _, arg := range e.Args {
		if len(arg.Args) > 0 && !seen[arg] {
			seen[arg] = true
			if found := firstTest(arg, seen); found != nil {
				return found
			}
		}
	}
	return nil
}

// cases splits a domain until e holds no test, and returns the choice among what leaf makes of each case.
func (t *translator) cases(domain poly.Set, e *ir.Expr, leaf func(poly.Set, *ir.Expr) *ir.Expr) *ir.Expr {
	c := firstTest(e, map[*ir.Expr]bool{})
	if c == nil {
		return leaf(domain, e)
	}
	holding, failing := t.possible(domain, c), t.possible(domain, not(c))
	switch {
	case t.isEmpty(failing):
		return t.cases(domain, given(c, e), leaf)
	case t.isEmpty(holding):
		return t.cases(domain, given(not(c), e), leaf)
	}
	return choose(c, t.cases(holding, given(c, e), leaf), t.cases(failing, given(not(c), e), leaf))
}

// prune removes the tests that have one outcome throughout a domain.
func (t *translator) prune(domain poly.Set, e *ir.Expr) *ir.Expr {
	return t.cases(domain, e, func(_ poly.Set, e *ir.Expr) *ir.Expr { return e })
}

// split returns the cases of e as branches.
func (t *translator) split(domain poly.Set, e *ir.Expr) []*ir.Branch {
	var branches []*ir.Branch
	t.cases(domain, e, func(domain poly.Set, e *ir.Expr) *ir.Expr {
		branches = append(branches, &ir.Branch{Domain: domain, Value: e, Pos: t.pos})
		return e
	})
	return branches
}
