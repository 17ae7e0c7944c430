package loops

// This file is arithmetic on sums of products of indices and parameters, such as the flat subscript i*m + j.

import (
	"cmp"
	"math"
	"slices"

	"github.com/scandetect/scandetect/lang/ir"
	"github.com/scandetect/scandetect/lang/poly"
)

// An integer beyond these limits is data. Within them, and with parameters up to maxParameter, 64 bits do not overflow.
const (
	maxCoefficient = 1 << 16
	maxConstant    = 1 << 40
	maxDegree      = 4
	maxMonomials   = 16
)

// polynomial is a sum in canonical order, with no two monomials alike and none that is zero.
type polynomial []monomial

type monomial struct {
	coefficient int64
	factors     []poly.Expr // indices, parameters and quotients, in canonical order
}

func compareAtoms(a, b poly.Expr) int { return cmp.Compare(a.Key(), b.Key()) }

func compareMonomials(a, b monomial) int {
	return slices.CompareFunc(a.factors, b.factors, compareAtoms)
}

func fromAffine(a poly.Expr) polynomial {
	p := polynomial{{coefficient: a.Constant()}}
	for _, term := range a.Terms() {
		p = append(p, monomial{term.Coeff, []poly.Expr{term.Atom()}})
	}
	return p.plus(nil, 0)
}

// expand returns an int that holds no test as a polynomial, if it is one within the limits.
func expand(e *ir.Expr) (polynomial, bool) {
	var p polynomial
	switch e.Op {
	case ir.OpConst:
		p = polynomial{{coefficient: e.Value.Int()}}.plus(nil, 0)
	case ir.OpIndex:
		p = fromAffine(e.Affine)
	case ir.OpAdd, ir.OpSub, ir.OpMul:
		x, xOK := expand(e.Args[0])
		y, yOK := expand(e.Args[1])
		switch {
		case !xOK || !yOK:
			return nil, false
		case e.Op == ir.OpAdd:
			p = x.plus(y, 1)
		case e.Op == ir.OpSub:
			p = x.plus(y, -1)
		default:
			p = x.times(y)
		}
	default:
		return nil, false
	}
	return p, len(p) <= maxMonomials && !slices.ContainsFunc(p, monomial.isLarge)
}

func (m monomial) isLarge() bool {
	limit := float64(maxCoefficient)
	if len(m.factors) == 0 {
		limit = maxConstant
	}
	for _, factor := range m.factors {
		limit /= steepness(factor)
	}
	return math.Abs(float64(m.coefficient)) > limit || len(m.factors) > maxDegree
}

// steepness returns the greatest slope of an affine expression, counting those within its quotients, and at least 1.
func steepness(a poly.Expr) float64 {
	greatest := 1.0
	for _, term := range a.Terms() {
		slope := math.Abs(float64(term.Coeff))
		if term.Kind == poly.FloorTerm {
			slope *= steepness(term.Numerator) / float64(term.Divisor)
		}
		greatest = max(greatest, slope)
	}
	return greatest
}

// plus returns p + scale*q.
func (p polynomial) plus(q polynomial, scale int64) polynomial {
	terms := slices.Clone(p)
	for _, m := range q {
		terms = append(terms, monomial{scale * m.coefficient, m.factors})
	}
	slices.SortFunc(terms, compareMonomials)
	var sum polynomial
	for _, m := range terms {
		if last := len(sum) - 1; last >= 0 && compareMonomials(sum[last], m) == 0 {
			sum[last].coefficient += m.coefficient
		} else {
			sum = append(sum, m)
		}
	}
	return slices.DeleteFunc(sum, func(m monomial) bool { return m.coefficient == 0 })
}

// times wraps around as the source's own product does.
func (p polynomial) times(q polynomial) polynomial {
	var product polynomial
	for _, a := range p {
		for _, b := range q {
			factors := slices.Concat(a.factors, b.factors)
			slices.SortFunc(factors, compareAtoms)
			product = append(product, monomial{a.coefficient * b.coefficient, factors})
		}
	}
	return product.plus(nil, 0)
}

// affine returns the part of p that is affine, and whether that is all of it.
func (p polynomial) affine() (a poly.Expr, whole bool) {
	whole = true
	for _, m := range p {
		switch len(m.factors) {
		case 0:
			a = a.Plus(m.coefficient)
		case 1:
			a = a.Add(m.factors[0].Scale(m.coefficient))
		default:
			whole = false
		}
	}
	return a, whole
}

func (p polynomial) expr() *ir.Expr {
	var terms []*ir.Expr
	for _, m := range p {
		if len(m.factors) > 1 {
			product := ir.Index(m.factors[0].Scale(m.coefficient))
			for _, factor := range m.factors[1:] {
				product = ir.Binary(ir.OpMul, product, ir.Index(factor))
			}
			terms = append(terms, product)
		}
	}
	if a, whole := p.affine(); whole || !a.Equal(poly.Expr{}) {
		terms = append(terms, ir.Index(a))
	}
	sum := terms[0]
	for _, term := range terms[1:] {
		sum = ir.Binary(ir.OpAdd, sum, term)
	}
	return sum
}

// without returns m divided by one of its factors, if it has that factor.
func (m monomial) without(factor poly.Expr) (monomial, bool) {
	k := slices.IndexFunc(m.factors, factor.Equal)
	if k < 0 {
		return m, false
	}
	return monomial{m.coefficient, slices.Concat(m.factors[:k], m.factors[k+1:])}, true
}

// coefficientOf returns what multiplies a factor in p.
func (p polynomial) coefficientOf(factor poly.Expr) polynomial {
	var sum polynomial
	for _, m := range p {
		if rest, ok := m.without(factor); ok {
			sum = append(sum, rest)
		}
	}
	return sum.plus(nil, 0)
}

// divide is long division by an affine expression that is no constant, in the first of its terms.
func (p polynomial) divide(divisor poly.Expr) (quotient, remainder polynomial) {
	lead := divisor.Terms()[0]
	for {
		var step polynomial
		for _, m := range p.coefficientOf(lead.Atom()) {
			if m.coefficient%lead.Coeff == 0 {
				step = append(step, monomial{m.coefficient / lead.Coeff, m.factors})
			}
		}
		if len(step) == 0 {
			return quotient, p
		}
		quotient, p = quotient.plus(step, 1), p.plus(step.times(fromAffine(divisor)), -1)
	}
}

// hasSign reports whether p is made of parameters alone, which are never negative, with coefficients of one sign.
func (p polynomial) hasSign(sign int64) bool {
	hasAnySign := func(factor poly.Expr) bool { return factor.Terms()[0].Kind != poly.ParamTerm }
	return !slices.ContainsFunc(p, func(m monomial) bool {
		return m.coefficient*sign < 0 || slices.ContainsFunc(m.factors, hasAnySign)
	})
}

// least returns a lower bound on p as index k runs through an interval, if p only rises or only falls with it.
func (p polynomial) least(k int, bounds poly.Interval) (polynomial, bool) {
	slope, rows := p.coefficientOf(poly.Dim(k)), bounds.Lower
	if len(slope) == 0 {
		return p, true
	}
	if !slope.hasSign(1) {
		rows = bounds.Upper
	}
	if !slope.hasSign(1) && !slope.hasSign(-1) || len(rows) != 1 || len(rows[0]) == 0 {
		return nil, false
	}
	return p.plus(slope.times(fromAffine(rows[0][0].Sub(poly.Dim(k)))), 1), true
}
