package loops

// This file keeps integers that are made of indices and parameters in closed form. A closed form is an int: a choice,
// by tests, among polynomials. An integer of another type is the conversion of one, so it wraps around as the source's
// does. Sums and products can ignore that. Comparisons, quotients and subscripts need the form to fit the type.

import (
	"math/bits"

	"github.com/scandetect/scandetect/lang/ir"
	"github.com/scandetect/scandetect/lang/poly"
)

const maxClosedForm = 256 // nodes

func index(c int64) *ir.Expr { return ir.Index(poly.Const(c)) }

// wrap returns a closed form as an integer of a type.
func wrap(to ir.Type, form *ir.Expr) *ir.Expr {
	if value, ok := form.Constant(); ok {
		return ir.Number(to, value.Int())
	}
	return ir.Convert(to, form)
}

// closed returns a closed form that wraps around to e, or nil.
func closed(e *ir.Expr) *ir.Expr {
	if !e.Type.IsInteger() || !isSmall(e, maxClosedForm) {
		return nil
	}
	switch e.Op {
	case ir.OpIndex:
		return e
	case ir.OpConst:
		if p, ok := expand(e); ok {
			return p.expr()
		}
	case ir.OpConvert:
		if e.Args[0].Type == ir.Int {
			return closed(e.Args[0])
		}
	case ir.OpSelect:
		if a, b := closed(e.Args[1]), closed(e.Args[2]); a != nil && b != nil && isStatic(e.Args[0]) {
			return choose(e.Args[0], a, b)
		}
	case ir.OpAdd, ir.OpSub, ir.OpMul:
		if p, ok := expand(e); ok && e.Type == ir.Int {
			return p.expr()
		}
	}
	return nil
}

// isAffine reports whether a closed form holds no product.
func isAffine(form *ir.Expr) bool {
	return form != nil && !holds(form, func(e *ir.Expr) bool { return e.Op == ir.OpMul })
}

// combine returns the sum, difference or product of two closed forms, or nil if there is none.
func (t *translator) combine(op ir.Op, x, y *ir.Expr) *ir.Expr {
	if x == nil || y == nil {
		return nil
	}
	return closed(t.cases(t.now.domain, ir.Binary(op, x, y), func(_ poly.Set, e *ir.Expr) *ir.Expr {
		if p, ok := expand(e); ok {
			return p.expr()
		}
		return e
	}))
}

// eachAffine applies f to each case of an affine closed form.
func (t *translator) eachAffine(form *ir.Expr, f func(poly.Expr) *ir.Expr) *ir.Expr {
	if !isAffine(form) {
		return nil
	}
	return t.cases(t.now.domain, form, func(domain poly.Set, e *ir.Expr) *ir.Expr {
		return t.prune(domain, f(closed(e).Affine))
	})
}

// exact returns a closed form that equals the integer e, or nil.
func (t *translator) exact(e *ir.Expr) *ir.Expr {
	if form := closed(e); form != nil && t.fits(form, e.Type) {
		return form
	}
	return nil
}

// affine is exact for forms without products. Where it is forced, a value that never changes becomes a parameter.
func (t *translator) affine(e *ir.Expr) *ir.Expr {
	if isAffine(closed(e)) {
		return t.exact(e)
	}
	if t.forced {
		return t.derive(e)
	}
	return nil
}

// operate simplifies an operation whose arguments are already as simple as they can be.
func (t *translator) operate(e *ir.Expr) *ir.Expr {
	if folded := fold(e); folded != e || isRead(e) || len(e.Args) == 0 || !e.Args[0].Type.IsInteger() {
		return folded
	}
	if e.Op.IsComparison() {
		return t.compare(e)
	}
	if !e.Type.IsInteger() {
		return e
	}
	if form := t.closedForm(e); form != nil {
		return wrap(e.Type, form)
	}
	if t.forced && e.Op != ir.OpConvert {
		if form := t.derive(e); form != nil {
			return wrap(e.Type, form)
		}
	}
	return e
}

func (t *translator) closedForm(e *ir.Expr) *ir.Expr {
	x, y := e.Args[0], e.Args[len(e.Args)-1]
	c := int64(-1) // the second operand, if it is a small constant
	if y.Op == ir.OpConst && uint64(y.Value) <= maxCoefficient {
		c = y.Value.Int()
	}
	floor := func(by int64) *ir.Expr {
		return t.eachAffine(t.exact(x), func(a poly.Expr) *ir.Expr { return ir.Index(a.FloorDiv(by)) })
	}
	switch {
	case e.Op == ir.OpConvert && e.Type.Bits() <= x.Type.Bits():
		return closed(x)
	case e.Op == ir.OpConvert:
		return t.exact(x)
	case e.Op == ir.OpAdd || e.Op == ir.OpSub || e.Op == ir.OpMul:
		return t.combine(e.Op, closed(x), closed(y))
	case e.Op == ir.OpNeg:
		return t.combine(ir.OpSub, index(0), closed(x))
	case e.Op == ir.OpShl && 0 <= c && c <= 16:
		return t.combine(ir.OpMul, closed(x), index(1<<c))
	case e.Op == ir.OpShr && 0 <= c && c <= 16:
		return floor(1 << c)
	case e.Op == ir.OpBitAnd && c >= 0 && bits.OnesCount64(uint64(c+1)) == 1:
		return t.eachAffine(closed(x), func(a poly.Expr) *ir.Expr { return ir.Index(a.Mod(c + 1)) })
	case e.Op == ir.OpBitAnd && y.Op == ir.OpConst && y.Type.IsSigned() && isRoundingMask(y.Value.Int()):
		return t.combine(ir.OpMul, floor(-y.Value.Int()), index(-y.Value.Int()))
	case e.Op == ir.OpDiv && c > 0:
		return t.eachAffine(t.exact(x), func(a poly.Expr) *ir.Expr {
			return choose(test(poly.Constraint{Expr: a}), ir.Index(a.FloorDiv(c)), ir.Index(a.Neg().FloorDiv(c).Neg()))
		})
	case e.Op == ir.OpRem && c > 0:
		return t.eachAffine(t.exact(x), func(a poly.Expr) *ir.Expr {
			return choose(test(poly.Constraint{Expr: a}), ir.Index(a.Mod(c)), ir.Index(a.Neg().Mod(c).Neg()))
		})
	case e.Op == ir.OpAbs:
		return t.eachAffine(t.exact(x), func(a poly.Expr) *ir.Expr {
			return choose(test(poly.Constraint{Expr: a}), ir.Index(a), ir.Index(a.Neg()))
		})
	case e.Op == ir.OpMin || e.Op == ir.OpMax:
		if e.Op == ir.OpMin {
			return closed(choose(t.compare(ir.Binary(ir.OpLe, x, y)), x, y))
		}
		return closed(choose(t.compare(ir.Binary(ir.OpGe, x, y)), x, y))
	}
	return nil
}

// isRoundingMask reports whether x & mask rounds x down to a multiple of a small power of two.
func isRoundingMask(mask int64) bool {
	return -maxCoefficient <= mask && mask < 0 && bits.OnesCount64(uint64(-mask)) == 1
}

// compare turns a comparison of integers into tests, if it can.
func (t *translator) compare(e *ir.Expr) *ir.Expr {
	x, y := e.Args[0], e.Args[1]
	if closed(x) == nil && closed(y) == nil {
		return e
	}
	if t.forced {
		if counted := t.strided(e); counted != nil {
			return counted
		}
	}
	if closed(x) != nil { // a parameter is made of one side only if the other is in closed form
		if y = t.affine(y); y != nil {
			x = t.affine(x)
		}
	} else if x = t.affine(x); x != nil {
		y = t.affine(y)
	}
	tests := t.eachAffine(t.combine(ir.OpSub, x, y), func(d poly.Expr) *ir.Expr {
		var origin poly.Expr
		switch e.Op {
		case ir.OpLt:
			return test(poly.Lt(d, origin))
		case ir.OpLe:
			return test(poly.Le(d, origin))
		case ir.OpGt:
			return test(poly.Gt(d, origin))
		case ir.OpGe:
			return test(poly.Ge(d, origin))
		case ir.OpNe:
			return not(test(poly.Eq(d, origin)))
		}
		return test(poly.Eq(d, origin))
	})
	if tests == nil {
		return e
	}
	return tests
}
