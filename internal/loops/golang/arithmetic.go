package golang

import (
	"go/token"
	"math"
	"slices"

	"github.com/scandetect/scandetect/internal/loops"
	"github.com/scandetect/scandetect/lang/ir"
)

var binaryOps = map[token.Token]ir.Op{
	token.ADD: ir.OpAdd, token.SUB: ir.OpSub, token.MUL: ir.OpMul, token.QUO: ir.OpDiv, token.REM: ir.OpRem,
	token.AND: ir.OpBitAnd, token.OR: ir.OpBitOr, token.XOR: ir.OpXor, token.SHL: ir.OpShl, token.SHR: ir.OpShr,
	token.EQL: ir.OpEq, token.NEQ: ir.OpNe, token.LSS: ir.OpLt, token.LEQ: ir.OpLe,
	token.GTR: ir.OpGt, token.GEQ: ir.OpGe,
}

func integer(n int64) *ir.Expr     { return ir.Number(ir.Int, n) }
func real64(x float64) *ir.Expr    { return ir.Const(ir.Real, ir.Real.Round(x)) }
func not(x *ir.Expr) *ir.Expr      { return fold(ir.Unary(ir.OpNot, x)) }
func minus(x, y *ir.Expr) *ir.Expr { return binary(ir.OpSub, x, y) }

// fold computes an operation on constants, so that a branch which the arguments of a call rule out is never lowered.
// A product of reals stays, as Go may fuse it.
func fold(e *ir.Expr) *ir.Expr {
	if isProduct(e) {
		return e
	}
	return ir.Literals.Fold(e)
}

func binary(op ir.Op, x, y *ir.Expr) *ir.Expr { return fold(ir.Binary(op, x, y)) }

func convert(t ir.Type, x *ir.Expr) *ir.Expr { return fold(ir.Convert(t, x)) }

// plus adds two ints, of which the first may be nil for none.
func plus(x, y *ir.Expr) *ir.Expr {
	if x == nil {
		return y
	}
	return ir.Units.Fold(binary(ir.OpAdd, x, y))
}

func allOf(conditions ...*ir.Expr) *ir.Expr {
	all := ir.Truth(true)
	for _, c := range conditions {
		all = ir.Units.Fold(binary(ir.OpAnd, all, c))
	}
	return all
}

func choose(test, yes, no *ir.Expr) *ir.Expr { return ir.Units.Fold(ir.Select(test, yes, no)) }

func complement(x *ir.Expr) *ir.Expr { return binary(ir.OpXor, x, ir.Const(x.Type, x.Type.Wrap(-1))) }

// operate applies one of Go's binary operators, other than && and ||.
func (l *lowering) operate(op token.Token, x, y number) number {
	switch {
	case len(x) == 2:
		result := operateComplex(op, x.complex(), y.complex())
		l.doubtProducts(result, slices.Concat(x, y))
		return result
	case (op == token.SHL || op == token.SHR) && !y[0].Type.IsInteger(): // a constant such as 2.0
		return l.operate(op, x, number{convert(ir.Uint, y[0])})
	case op == token.AND_NOT:
		return number{binary(ir.OpBitAnd, x[0], complement(y[0]))}
	}
	result := binary(binaryOps[op], x[0], y[0])
	if isProduct(result) && l.frame.caller != nil {
		l.fusing.inCallee[result] = true
	}
	return number{result}
}

func (n number) complex() loops.Complex { return loops.Complex{Re: n[0], Im: n[1]} }

func complexNumber(z loops.Complex) number { return number{z.Re, z.Im} }

// operateComplex follows the gc compiler, which multiplies and divides a complex64 in double precision.
func operateComplex(op token.Token, z, w loops.Complex) number {
	switch op {
	case token.ADD:
		return complexNumber(z.Add(w))
	case token.SUB:
		return complexNumber(z.Sub(w))
	case token.MUL:
		return complexNumber(z.Convert(ir.Real).Mul(w.Convert(ir.Real)).Convert(z.Re.Type))
	case token.QUO:
		return complexNumber(quotient(z.Convert(ir.Real), w.Convert(ir.Real)).Convert(z.Re.Type))
	case token.EQL:
		return number{z.Equal(w)}
	}
	return number{not(z.Equal(w))}
}

// quotient is Smith's quotient, with the infinities and zeros that C99's annex G recovers where both parts are NaN.
func quotient(z, w loops.Complex) loops.Complex {
	zero, inf := real64(0), real64(math.Inf(1))
	either := func(test func(*ir.Expr) *ir.Expr, z loops.Complex) *ir.Expr {
		return ir.Binary(ir.OpOr, test(z.Re), test(z.Im))
	}
	infinite := func(x *ir.Expr) *ir.Expr { return ir.Binary(ir.OpEq, ir.Unary(ir.OpAbs, x), inf) }
	bounded := func(x *ir.Expr) *ir.Expr { return ir.Binary(ir.OpLt, ir.Unary(ir.OpAbs, x), inf) }
	finite := func(z loops.Complex) *ir.Expr { return allOf(bounded(z.Re), bounded(z.Im)) }
	direction := func(z loops.Complex) loops.Complex {
		unit := func(x *ir.Expr) *ir.Expr {
			return ir.Select(infinite(x), ir.Select(ir.Binary(ir.OpLt, x, zero), real64(-1), real64(1)), signedZero(x))
		}
		return loops.Complex{Re: unit(z.Re), Im: unit(z.Im)}
	}
	scaled := func(by *ir.Expr, z loops.Complex) loops.Complex {
		return loops.Complex{Re: ir.Binary(ir.OpMul, by, z.Re), Im: ir.Binary(ir.OpMul, by, z.Im)}
	}
	plain := z.Div(w)
	byZero := scaled(ir.Binary(ir.OpDiv, real64(1), w.Re), z)
	ofInfinity := scaled(inf, direction(z).Mul(w.Conj()))
	byInfinity := scaled(zero, z.Mul(direction(w).Conj()))
	recovered := byZero.If(w.Equal(loops.Complex{Re: zero, Im: zero}),
		ofInfinity.If(allOf(either(infinite, z), finite(w)),
			byInfinity.If(allOf(either(infinite, w), finite(z)), plain)))
	return recovered.If(allOf(ir.Unary(ir.OpIsNaN, plain.Re), ir.Unary(ir.OpIsNaN, plain.Im)), plain)
}

// signedZero returns the zero with the sign of a finite x, and +0 for NaN.
func signedZero(x *ir.Expr) *ir.Expr {
	return ir.Select(ir.Unary(ir.OpIsNaN, x), real64(0), ir.Binary(ir.OpMul, x, real64(0)))
}
