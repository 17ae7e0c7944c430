package loops

import "github.com/scandetect/scandetect/lang/ir"

// Complex is a complex number as two reals of one type. Each real operation in its arithmetic rounds on its own.
type Complex struct{ Re, Im *ir.Expr }

func plus(x, y *ir.Expr) *ir.Expr  { return ir.Binary(ir.OpAdd, x, y) }
func minus(x, y *ir.Expr) *ir.Expr { return ir.Binary(ir.OpSub, x, y) }
func times(x, y *ir.Expr) *ir.Expr { return ir.Binary(ir.OpMul, x, y) }
func over(x, y *ir.Expr) *ir.Expr  { return ir.Binary(ir.OpDiv, x, y) }

// Add returns z + w.
func (z Complex) Add(w Complex) Complex { return Complex{plus(z.Re, w.Re), plus(z.Im, w.Im)} }

// Sub returns z - w.
func (z Complex) Sub(w Complex) Complex { return Complex{minus(z.Re, w.Re), minus(z.Im, w.Im)} }

// Mul returns z * w by the schoolbook formula, which recovers no infinity from a NaN.
func (z Complex) Mul(w Complex) Complex {
	return Complex{minus(times(z.Re, w.Re), times(z.Im, w.Im)), plus(times(z.Re, w.Im), times(z.Im, w.Re))}
}

// Div returns z / w by Smith's method, which scales by the larger part of w. It recovers no infinity from a NaN.
func (z Complex) Div(w Complex) Complex {
	ratio := over(w.Im, w.Re)
	scale := plus(w.Re, times(ratio, w.Im))
	wide := Complex{over(plus(z.Re, times(z.Im, ratio)), scale), over(minus(z.Im, times(z.Re, ratio)), scale)}
	ratio = over(w.Re, w.Im)
	scale = plus(w.Im, times(ratio, w.Re))
	tall := Complex{over(plus(times(z.Re, ratio), z.Im), scale), over(minus(times(z.Im, ratio), z.Re), scale)}
	return tall.If(ir.Binary(ir.OpLt, ir.Unary(ir.OpAbs, w.Re), ir.Unary(ir.OpAbs, w.Im)), wide)
}

// Conj returns the conjugate of z.
func (z Complex) Conj() Complex { return Complex{z.Re, ir.Unary(ir.OpNeg, z.Im)} }

// Equal returns whether z = w.
func (z Complex) Equal(w Complex) *ir.Expr {
	return ir.Binary(ir.OpAnd, ir.Binary(ir.OpEq, z.Re, w.Re), ir.Binary(ir.OpEq, z.Im, w.Im))
}

// Convert returns z with parts of the real type t.
func (z Complex) Convert(t ir.Type) Complex { return Complex{ir.Convert(t, z.Re), ir.Convert(t, z.Im)} }

// If returns z where test holds, and otherwise w.
func (z Complex) If(test *ir.Expr, w Complex) Complex {
	return Complex{ir.Select(test, z.Re, w.Re), ir.Select(test, z.Im, w.Im)}
}
