package fortran

// Powers. A whole power is a product, and its rounding is that of gfortran without optimisation.

import (
	"slices"

	"github.com/scandetect/scandetect/internal/loops/internal/build"
	"github.com/scandetect/scandetect/lang/ir"
)

// maxSpeltOut is the largest constant power that is one expression. Beyond it each square is a variable, since an
// expression that is spelt out doubles in length with each.
const maxSpeltOut = 16

func (l *lowering) power(base, exponent operand, pos ir.Pos) operand {
	x, n := base.sample(), exponent.sample()
	k := common(x, n)
	switch {
	case x.Re.Type == ir.Bool || n.Re.Type == ir.Bool:
		panic(l.Refusal(pos, build.Type, "** does not take these types"))
	case n.Re.Type.IsInteger():
		base = l.elementwise(pos, func(x ...number) number { return l.convert(x[0], k, pos) }, base)
		return raising{l, pos, k, exponent}.raise(base)
	case k.isComplex:
		panic(l.Refusal(pos, build.Call, "a power with a complex number is modelled only if its exponent is an integer"))
	}
	return l.elementwise(pos, func(x ...number) number {
		return number{Re: ir.Binary(ir.OpPow, build.Convert(k.part, x[0].Re), build.Convert(k.part, x[1].Re))}
	}, base, exponent)
}

// raising is the work of raising numbers of one kind to an integer.
type raising struct {
	*lowering
	pos      ir.Pos
	kind     kind
	exponent operand
}

func (r raising) raise(base operand) operand {
	n, isFixed := fixed(r.exponent)
	x, hasFixedBase := fixed(base)
	isWhole := r.kind.part.IsInteger()
	switch {
	case isFixed && hasFixedBase && !isWhole:
		return scalarOperand(r.roundedOnce(x, n.Re.Value.Int()))
	case isFixed && -1 <= n.Re.Value.Int() && n.Re.Value.Int() <= 2: // a complex product then does not start from 1
		return r.apply(func(x ...number) number {
			return [...]number{r.inverse(x[0]), r.one(), x[0], r.operate("*", x[0], x[0], r.pos)}[n.Re.Value.Int()+1]
		}, base)
	case !isFixed && hasFixedBase && isWhole && x.Re.Value.Int() == 2:
		return r.apply(func(n ...number) number {
			shifted := number{Re: ir.Binary(ir.OpShl, r.one().Re, n[0].Re)}
			return shifted.zero().choose(build.Against(ir.OpLt, n[0].Re, 0), shifted)
		}, r.exponent)
	case r.kind.part.IsReal() && !r.kind.isComplex && r.exponent.sample().Re.Type != ir.Int:
		return r.invertIfNegative(r.product(base)) // as libgcc does; libgfortran has all the other kinds
	}
	return r.product(r.invertIfNegative(base))
}

// fixed returns an operand that is one constant.
func fixed(o operand) (x number, isFixed bool) {
	x = o.sample().each(ir.Constants.Fold)
	varies := func(part *ir.Expr) bool { return part.Op != ir.OpConst }
	return x, o.extents == nil && !slices.ContainsFunc(x.parts(), varies)
}

func (r raising) apply(f func(...number) number, operands ...operand) operand {
	return r.elementwise(r.pos, f, operands...)
}

func (r raising) one() number { return r.convert(number{Re: build.Int(1)}, r.kind, r.pos) }

// inverse gives 0 for the integer 0 too.
func (r raising) inverse(x number) number {
	if r.kind.part.IsInteger() {
		isUnit := build.Against(ir.OpEq, ir.Unary(ir.OpAbs, x.Re), 1)
		return x.choose(isUnit, x.zero()).each(ir.Constants.Fold)
	}
	return r.operate("/", r.one(), x, r.pos)
}

func (r raising) invertIfNegative(o operand) operand {
	if n, isFixed := fixed(r.exponent); isFixed && n.Re.Value.Int() >= 0 {
		return o
	}
	return r.apply(func(x ...number) number {
		return r.inverse(x[0]).choose(build.Against(ir.OpLt, x[1].Re, 0), x[0])
	}, r.keep(o), r.exponent)
}

// product multiplies the repeated squares that the bits of the exponent's magnitude choose, from the lowest up.
func (r raising) product(square operand) operand {
	magnitude := r.keep(r.apply(func(n ...number) number { return number{Re: ir.Unary(ir.OpAbs, n[0].Re)} }, r.exponent))
	t := magnitude.sample().Re.Type
	possible := ^uint64(0) >> (64 - t.Bits()) // the bits that may be set
	if n, isFixed := fixed(magnitude); isFixed {
		possible &= uint64(n.Re.Value)
	}
	result := scalarOperand(r.one())
	for bit := uint64(1); bit != 0 && bit <= possible; bit <<= 1 {
		if bit > 1 {
			square = r.apply(func(x ...number) number { return r.operate("*", x[0], x[0], r.pos) }, square)
		}
		if x, isFixed := fixed(square); isFixed && x == r.one() && bit > 1 && !r.kind.isComplex {
			break // as for (-1)**n
		}
		if square = r.keep(square); possible&bit == 0 {
			continue
		}
		result = r.keep(r.apply(func(x ...number) number {
			isSet := build.Against(ir.OpNe, build.Against(ir.OpBitAnd, x[2].Re, t.Wrap(int64(bit)).Int()), 0)
			return r.times(x[0], x[1]).choose(isSet, x[0])
		}, result, square, magnitude))
	}
	return result
}

// times leaves out a first factor of 1, but for a complex one, which can change a zero or an infinity.
func (r raising) times(product, x number) number {
	if product == r.one() && !r.kind.isComplex {
		return x
	}
	return r.operate("*", product, x, r.pos)
}

// keep puts an operand in a variable, unless it is constant or the whole power is short.
func (r raising) keep(o operand) operand {
	if x, isFixed := fixed(o); isFixed {
		return scalarOperand(x)
	}
	if n, isFixed := fixed(r.exponent); isFixed && !r.kind.isComplex {
		if n := n.Re.Value.Int(); -maxSpeltOut <= n && n <= maxSpeltOut {
			return o
		}
	}
	fails := func(e *ir.Expr) bool { return e.Op != ir.OpRead && e.Faults() }
	if r.isMasked && o.extents != nil && slices.ContainsFunc(ir.Nodes(o.sample().parts()...), fails) {
		panic(r.Refusal(r.pos, build.Statement,
			"under WHERE, compute an operand of this power that can fail in a statement of its own"))
	}
	return r.valueOf(r.copied(o), r.pos)
}
