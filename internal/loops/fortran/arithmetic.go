package fortran

import (
	"github.com/scandetect/scandetect/internal/loops"
	"github.com/scandetect/scandetect/internal/loops/internal/build"
	"github.com/scandetect/scandetect/lang/ir"
)

// number is any scalar. Only a complex one has Im.
type number loops.Complex

func (x number) kind() kind { return kind{x.Re.Type, x.Im != nil} }

func (x number) parts() []*ir.Expr {
	if x.Im == nil {
		return []*ir.Expr{x.Re}
	}
	return []*ir.Expr{x.Re, x.Im}
}

// each applies f to the parts of x.
func (x number) each(f func(*ir.Expr) *ir.Expr) number {
	if x.Re = f(x.Re); x.Im != nil {
		x.Im = f(x.Im)
	}
	return x
}

func (x number) zero() number {
	return x.each(func(part *ir.Expr) *ir.Expr { return ir.Const(part.Type, 0) })
}

// choose returns x where a test holds, and otherwise y, which is of the same kind.
func (x number) choose(test *ir.Expr, y number) number {
	if holds, isKnown := test.Constant(); isKnown && holds.Bool() {
		return x
	} else if isKnown {
		return y
	}
	if x.Im == nil {
		return number{Re: ir.Select(test, x.Re, y.Re)}
	}
	return number(loops.Complex(x).If(test, loops.Complex(y)))
}

func (l *lowering) hold(x number) number { return x.each(l.Hold) }

// convert converts as assignment does.
func (l *lowering) convert(x number, to kind, pos ir.Pos) number {
	if (x.Re.Type == ir.Bool) != (to.part == ir.Bool) {
		panic(l.Refusal(pos, build.Type, "this mixes a logical with a number"))
	}
	switch {
	case !to.isComplex:
		x.Im = nil
	case x.Im == nil:
		x.Im = ir.Number(to.part, 0)
	}
	return x.each(func(part *ir.Expr) *ir.Expr { return build.Convert(to.part, part) })
}

// common returns the kind in which numbers are combined. Types stand in the order of their ranks in Fortran.
func common(numbers ...number) (k kind) {
	for _, x := range numbers {
		k = kind{max(k.part, x.Re.Type), k.isComplex || x.Im != nil}
	}
	return k
}

func (l *lowering) sign(op string, x number, pos ir.Pos) number {
	switch {
	case (op == ".not.") != (x.Re.Type == ir.Bool):
		panic(l.Refusal(pos, build.Type, op+" does not take this type"))
	case op == ".not.":
		return number{Re: ir.Constants.Fold(ir.Unary(ir.OpNot, x.Re))}
	case op == "-":
		return x.each(func(part *ir.Expr) *ir.Expr { return ir.Constants.Fold(ir.Unary(ir.OpNeg, part)) })
	}
	return x
}

var (
	logicalOperators = map[string]ir.Op{
		".and.": ir.OpAnd, ".or.": ir.OpOr, ".eqv.": ir.OpEq, ".neqv.": ir.OpXor, "==": ir.OpEq, "/=": ir.OpXor,
	}
	numericOperators = map[string]ir.Op{
		"+": ir.OpAdd, "-": ir.OpSub, "*": ir.OpMul, "/": ir.OpDiv,
		"==": ir.OpEq, "/=": ir.OpNe, "<": ir.OpLt, "<=": ir.OpLe, ">": ir.OpGt, ">=": ir.OpGe,
	}
)

func (l *lowering) operate(spelling string, x, y number, pos ir.Pos) number {
	k, operators := common(x, y), numericOperators
	if k.part == ir.Bool {
		operators = logicalOperators
	}
	op := operators[spelling]
	a, b := l.convert(x, k, pos), l.convert(y, k, pos)
	z, w := loops.Complex(a), loops.Complex(b)
	switch {
	case op == 0:
	case !k.isComplex:
		return number{Re: ir.Constants.Fold(ir.Binary(op, a.Re, b.Re))}
	case y.Im == nil && (op == ir.OpMul || op == ir.OpDiv):
		return a.each(func(part *ir.Expr) *ir.Expr { return ir.Binary(op, part, b.Re) })
	case x.Im == nil && op == ir.OpMul:
		return b.each(func(part *ir.Expr) *ir.Expr { return ir.Binary(op, a.Re, part) })
	case op == ir.OpAdd:
		return number(z.Add(w))
	case op == ir.OpSub:
		return number(z.Sub(w))
	case op == ir.OpMul:
		return number(z.Mul(w))
	case op == ir.OpDiv:
		return number(z.Div(w))
	case op == ir.OpEq:
		return number{Re: z.Equal(w)}
	case op == ir.OpNe:
		return number{Re: ir.Unary(ir.OpNot, z.Equal(w))}
	}
	panic(l.Refusal(pos, build.Type, spelling+" does not take these types"))
}
