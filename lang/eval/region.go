package eval

import (
	"slices"

	"github.com/scandetect/scandetect/lang/ir"
	"github.com/scandetect/scandetect/lang/poly"
)

// pin returns the part of a set that exists for these values of the parameters.
func pin(sys *ir.System, set poly.Set, params map[string]int64) poly.Set {
	values := make([]poly.Constraint, len(sys.Params))
	for k, name := range sys.Params {
		values[k] = poly.Eq(poly.Param(name), poly.Const(params[name]))
	}
	return set.With(values...)
}

// region tests whether points of some box are in a set.
type region []piece

// piece holds the constraints that cut the box. Most limit a single index, and are the quicker to test.
type piece struct {
	ranges []indexRange
	tests  []test
}

type indexRange struct {
	dim    int
	lo, hi int64
}

type test struct {
	*affine
	equality bool
}

func compileRegion(set poly.Set, within layout, params map[string]int64) region {
	if within.empty() {
		return nil
	}
	r := make(region, len(set.Pieces()))
	for k, constraints := range set.Pieces() {
		for _, c := range constraints {
			r[k].add(c, within, params)
		}
	}
	return r
}

func (p *piece) add(c poly.Constraint, within layout, params map[string]int64) {
	// Eval refuses to overflow, so this also shows that the compiled test will not wrap.
	least, greatest := c.Expr.Eval(within.corner(c.Expr, -1), params), c.Expr.Eval(within.corner(c.Expr, 1), params)
	a := compileAffine(c.Expr, params)
	linear := !slices.ContainsFunc(a.terms, func(t affineTerm) bool { return t.numerator != nil })
	switch {
	case linear && least >= 0 && (greatest == 0 || !c.Equality):
	case linear && len(a.terms) == 1 && (a.terms[0].coeff == 1 || a.terms[0].coeff == -1):
		t := a.terms[0]
		limits, tight := indexRange{t.dim, within[t.dim].lo, within[t.dim].hi}, -t.coeff*a.constant
		if c.Equality || t.coeff > 0 {
			limits.lo = tight
		}
		if c.Equality || t.coeff < 0 {
			limits.hi = tight
		}
		p.ranges = append(p.ranges, limits)
	default:
		p.tests = append(p.tests, test{a, c.Equality})
	}
}

// whole reports whether r plainly holds all of its box.
func (r region) whole() bool {
	return slices.ContainsFunc(r, func(p piece) bool { return len(p.ranges)+len(p.tests) == 0 })
}

func (r region) contains(point []int64) bool {
pieces:
	for k := range r {
		for _, limits := range r[k].ranges {
			if index := point[limits.dim]; index < limits.lo || index > limits.hi {
				continue pieces
			}
		}
		for _, t := range r[k].tests {
			if value := t.at(point); value < 0 || t.equality && value > 0 {
				continue pieces
			}
		}
		return true
	}
	return false
}
