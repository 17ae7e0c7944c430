package poly

import (
	"math/big"
	"slices"
)

// FloorDiv returns e/c rounded down, for c > 0.
//
// Multiples of c move out of the quotient and common factors cancel, so that (i-1)/2 and (2*i+2)/4 share one atom.
func (e Expr) FloorDiv(c int64) Expr {
	if c <= 0 {
		panic("poly: a divisor must be positive")
	}
	var whole, rest Expr
	whole.constant, rest.constant = floorDiv(e.constant, c)
	for _, t := range e.terms {
		quotient, remainder := roundDiv(t.Coeff, c)
		if t.Coeff = quotient; quotient != 0 {
			whole.terms = append(whole.terms, t)
		}
		if t.Coeff = remainder; remainder != 0 {
			rest.terms = append(rest.terms, t)
		}
	}
	if len(rest.terms) == 0 {
		return whole
	}
	common := gcd(rest.content(), c)
	rest, c = rest.divide(common), c/common
	for _, t := range rest.quotients() {
		if t.Coeff == 1 { // (a/d + b) / c is (a + d*b) / (d*c)
			merged := t.Numerator.addScaled(t.Divisor, rest.Sub(t.Atom()))
			return whole.Add(merged.FloorDiv(mul(t.Divisor, c)))
		}
	}
	if rest.size() > maxQuotientTerms {
		panic(&LimitError{"an index expression nests too many divisions"})
	}
	return whole.Add(Term{Kind: FloorTerm, Numerator: rest, Divisor: c}.Atom())
}

// Mod returns e - c*floor(e/c), for c > 0.
func (e Expr) Mod(c int64) Expr { return e.addScaled(-c, e.FloorDiv(c)) }

// quotients returns the terms of e that are quotients.
func (e Expr) quotients() []Term {
	first := len(e.terms)
	for first > 0 && e.terms[first-1].Kind == FloorTerm {
		first--
	}
	return e.terms[first:]
}

// size counts the terms of e, those within quotients too.
func (e Expr) size() int {
	size := len(e.terms)
	for _, t := range e.quotients() {
		size += t.Numerator.size()
	}
	return size
}

// periodicIn reports whether Dim(k) only makes e go round a cycle of values, as i does in i % 2.
func (e Expr) periodicIn(k int) bool { return e.slope(k).Sign() == 0 }

// slope returns the coefficient that Dim(k) would have if quotients were not rounded.
func (e Expr) slope(k int) *big.Rat {
	slope := big.NewRat(e.Coeff(k), 1)
	for _, t := range e.quotients() {
		inner := t.Numerator.slope(k)
		slope.Add(slope, inner.Mul(inner, big.NewRat(t.Coeff, t.Divisor)))
	}
	return slope
}

// isStride reports whether c speaks of indices only through remainders, as i % 2 = 0 does.
func (c Constraint) isStride() bool {
	if len(c.Expr.quotients()) == 0 {
		return false
	}
	depth := c.Expr.Depth()
	for k := range depth {
		if !c.Expr.periodicIn(k) {
			return false
		}
	}
	return depth > 0
}

// lift gives each quotient that uses an index from first on an index of its own, numbered from dims, and two
// constraints that define it. The result is affine in all those indices; lift returns it with their new count.
func (p Piece) lift(first, dims int) ([]Constraint, int) {
	var (
		lifted   []*Term
		result   []Constraint
		quotient func(*Term) (Expr, bool)
	)
	quotient = func(t *Term) (Expr, bool) {
		if t.Kind != FloorTerm || t.Numerator.Depth() <= first {
			return Expr{}, false
		}
		k := slices.IndexFunc(lifted, func(known *Term) bool { return compareAtoms(known, t) == 0 })
		if k < 0 {
			k, lifted = len(lifted), append(lifted, t)
			remainder := t.Numerator.rewrite(quotient).addScaled(-t.Divisor, Dim(dims+k))
			result = append(result, Constraint{Expr: remainder}, Lt(remainder, Const(t.Divisor)))
		}
		return Dim(dims + k), true
	}
	for _, c := range p {
		if len(c.Expr.quotients()) > 0 {
			c.Expr = c.Expr.rewrite(quotient)
		}
		result = append(result, c)
	}
	return result, dims + len(lifted)
}
