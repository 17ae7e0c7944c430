package eval

import "github.com/scandetect/scandetect/lang/poly"

// affine is a poly.Expr with its parameters folded in. Its arithmetic wraps, as that of an int does.
type affine struct {
	constant int64
	terms    []affineTerm
}

// affineTerm is a multiple of an index, or of a quotient if it has a numerator.
type affineTerm struct {
	coeff     int64
	dim       int
	numerator *affine
	divisor   int64
}

func compileAffine(e poly.Expr, params map[string]int64) *affine {
	a := &affine{constant: e.Constant()}
	for _, t := range e.Terms() {
		switch t.Kind {
		case poly.DimTerm:
			a.terms = append(a.terms, affineTerm{coeff: t.Coeff, dim: t.Dim})
		case poly.ParamTerm:
			a.constant += t.Coeff * params[t.Param]
		case poly.FloorTerm:
			a.terms = append(a.terms, affineTerm{t.Coeff, 0, compileAffine(t.Numerator, params), t.Divisor})
		}
	}
	return a
}

func (a *affine) at(point []int64) int64 {
	sum := a.constant
	for k := range a.terms {
		t := &a.terms[k]
		if t.numerator == nil {
			sum += t.coeff * point[t.dim]
			continue
		}
		numerator := t.numerator.at(point)
		quotient := numerator / t.divisor
		if numerator%t.divisor < 0 {
			quotient--
		}
		sum += t.coeff * quotient
	}
	return sum
}

// shift returns the index and the offset, if a is one index plus a constant.
func (a *affine) shift() (dim int, offset int64, ok bool) {
	if len(a.terms) != 1 || a.terms[0].coeff != 1 || a.terms[0].numerator != nil {
		return 0, 0, false
	}
	return a.terms[0].dim, a.constant, true
}
