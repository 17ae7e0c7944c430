package loops

// This file makes sure that the integers which are taken as indices do not wrap around.

import (
	"math"
	"slices"

	"github.com/scandetect/scandetect/lang/ir"
	"github.com/scandetect/scandetect/lang/poly"
)

// The greatest value of a parameter is maxParameter, or less if indices have 32 bits, but never below minParameter.
const (
	maxParameter = 1 << 40
	minParameter = 1 << 16
)

// obligation says that an affine value of 32 bits must fit its type, as it does if the parameters are not huge.
type obligation struct {
	pos    ir.Pos
	domain poly.Set
	value  poly.Expr
	typ    ir.Type
}

// fits reports whether a closed form lies in the range of a type, or can fairly be assumed to.
func (t *translator) fits(form *ir.Expr, typ ir.Type) bool {
	mentions(form, t.trusted)
	if value, ok := form.Constant(); ok {
		return typ.Wrap(value.Int()) == value && (typ.IsSigned() || value.Int() >= 0)
	}
	if !isAffine(form) {
		return t.forced && t.productFits(form, typ)
	}
	return typ == ir.Int || all(t.split(t.now.domain, form), func(b *ir.Branch) bool {
		return t.caseFits(b.Domain, closed(b.Value).Affine, typ)
	})
}

func (t *translator) caseFits(domain poly.Set, value poly.Expr, typ ir.Type) bool {
	fitting := rangeOf(typ, value, domain.Dims())
	if typ == ir.Uint32 {
		fitting = rangeOf(ir.Uint, value, domain.Dims())
	}
	if typ != ir.Int32 && !t.covers(fitting, domain) {
		if !t.forced {
			return false
		}
		t.require(domain.Subtract(fitting), domain, codeOverflow, "an index of type "+typ.GoName()+" wraps around")
	}
	if typ.Bits() != 32 {
		return true
	}
	const modest = 16
	isSteep := func(term poly.Term) bool { return max(term.Coeff, -term.Coeff) > modest }
	if c := value.Constant(); !t.forced && (slices.ContainsFunc(value.Terms(), isSteep) || max(c, -c) > 1<<24) {
		return false
	}
	t.found.obligations = append(t.found.obligations, obligation{t.pos, domain, value, typ})
	return true
}

// productFits assumes that a product fits. One of indices is of use only as a flat subscript, whose array bounds it.
func (t *translator) productFits(form *ir.Expr, typ ir.Type) bool {
	switch {
	case typ.Bits() != 32:
		return typ.Bits() == 64
	case usesIndices(form, 0):
		t.found.productLimit = math.MaxInt32
	default:
		same := ir.Binary(ir.OpEq, ir.Convert(ir.Int, ir.Convert(typ, form)), form)
		t.presume(same, "overflows a size")
	}
	return true
}

// limitParameters sets a limit on the parameters under which every obligation is met.
func (t *translator) limitParameters() {
	if t.limit = maxParameter; len(t.found.obligations) > 0 {
		t.limit = math.MaxInt32 - minParameter
	}
	for _, o := range t.found.obligations {
		t.pos = o.pos
		for !t.covers(rangeOf(o.typ, o.value, o.domain.Dims()), t.limited(o.domain)) {
			if t.limit /= 2; t.limit < minParameter {
				t.refuse(codeOverflow, "an index of 32 bits wraps around, even for small sizes")
			}
		}
	}
}

// limited returns the part of a set in which no parameter exceeds the limit.
func (t *translator) limited(set poly.Set) poly.Set {
	return set.Intersect(upTo(t.found.parameters, t.limit).Extend(set.Dims()))
}

// rangeOf returns the points at which a value fits a type other than int.
func rangeOf(typ ir.Type, value poly.Expr, dims int) poly.Set {
	set := poly.Where(dims, poly.Ge(value, poly.Const(typ.Lowest().Int())))
	if typ.Bits() == 64 {
		return set
	}
	return set.With(poly.Le(value, poly.Const(typ.Highest().Int())))
}

func upTo(parameters []Parameter, limit int64) poly.Set {
	set := poly.Where(0)
	for _, p := range parameters {
		set = set.With(poly.Le(poly.Param(p.Name), poly.Const(limit)))
	}
	return set
}
