package lang

import (
	"slices"

	"github.com/scandetect/scandetect/lang/ir"
	"github.com/scandetect/scandetect/lang/poly"
)

// convert returns x as a value of type t, and a constant as a constant.
func convert(t ir.Type, x *ir.Expr) *ir.Expr {
	if x.Type == t {
		return x
	}
	return ir.Literals.Fold(ir.Convert(t, x))
}

// foldInteger returns an operation on indices, parameters and literals as a constant or as an affine expression, if it
// is one. Quotients are left alone, since as values they truncate.
func foldInteger(e *ir.Expr) *ir.Expr {
	if e = ir.Literals.Fold(e); e.Op == ir.OpNeg {
		if x, ok := smallAffine(e.Args[0]); ok {
			return ir.Index(x.Neg())
		}
	}
	if e.Op != ir.OpAdd && e.Op != ir.OpSub && e.Op != ir.OpMul {
		return e
	}
	x, xIsAffine := smallAffine(e.Args[0])
	y, yIsAffine := smallAffine(e.Args[1])
	if !xIsAffine || !yIsAffine {
		return e
	}
	a, ok := affineOperation(e.Op, x, y)
	if _, small := smallAffine(ir.Index(a)); !ok || !small {
		return e
	}
	return ir.Index(a)
}

// smallAffine returns e as an affine expression, unless it has a number so large that the value might be meant to wrap.
func smallAffine(e *ir.Expr) (poly.Expr, bool) {
	isLarge := func(c int64) bool { return c < -1<<20 || c > 1<<20 }
	if e.Op == ir.OpConst {
		return poly.Const(e.Value.Int()), !isLarge(e.Value.Int())
	}
	return e.Affine, e.Op == ir.OpIndex && !isLarge(e.Affine.Constant()) &&
		!slices.ContainsFunc(e.Affine.Terms(), func(t poly.Term) bool { return isLarge(t.Coeff) })
}

// floorDivision returns the quotient or the remainder of a division of ints that rounds down.
func floorDivision(op ir.Op, x, y *ir.Expr, site string) *ir.Expr {
	zero := ir.Number(ir.Int, 0)
	remainder := ir.Binary(ir.OpRem, x, y).At(site)
	signsDiffer := ir.Binary(ir.OpLt, ir.Binary(ir.OpXor, remainder, y), zero)
	roundedUp := ir.Binary(ir.OpAnd, ir.Binary(ir.OpNe, remainder, zero), signsDiffer)
	if op == ir.OpRem {
		return ir.Select(roundedUp, ir.Binary(ir.OpAdd, remainder, y), remainder)
	}
	return ir.Binary(ir.OpSub, ir.Binary(ir.OpDiv, x, y).At(site), ir.Convert(ir.Int, roundedUp))
}
