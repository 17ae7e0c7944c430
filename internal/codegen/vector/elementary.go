package vector

import (
	"math"

	"github.com/scandetect/scandetect/internal/codegen/lir"
	"github.com/scandetect/scandetect/lang/ir"
)

// format describes the reals that fill a lane.
type format struct {
	fraction, bias     int     // bits of the fraction, and the bias of the exponent
	ln2High            float64 // log 2, with enough trailing zeros that its product with any exponent is exact
	expTerms, logTerms int
}

var formats = map[int]format{
	64: {52, 1023, 0x1.62e42fee00000p-1, 13, 10},
	32: {23, 127, 0x1.62e4p-1, 7, 4},
}

// The rest of log 2, as exact constants.
var ln2Low = map[int]float64{64: math.Ln2 - 0x1.62e42fee00000p-1, 32: math.Ln2 - 0x1.62e4p-1}

// Approximate returns exp or log to within one unit in the last place, which need not be Go's own result. Portable
// code calls Go's.
func (b *Builder) Approximate(op ir.Op, x Value) Value {
	if b.portable() {
		return b.Unary(op, x)
	}
	c := calculator{b, formats[b.LaneBits]}
	compute := c.exp
	if op == ir.OpLog {
		compute = c.log
	}
	return Value{Type: x.Type, node: b.round(x.Type, compute(x.node)), loose: true}
}

// calculator does arithmetic at the precision of a lane.
type calculator struct {
	*Builder
	of format
}

func (c calculator) number(x float64) *node {
	t := c.LaneType(ir.Real)
	return c.Splat(ir.Const(t, t.Round(x))).node
}

func (c calculator) plus(x, y *node) *node     { return c.op(lir.Add, x, y) }
func (c calculator) minus(x, y *node) *node    { return c.op(lir.Sub, x, y) }
func (c calculator) times(x, y *node) *node    { return c.op(lir.Mul, x, y) }
func (c calculator) fused(x, y, z *node) *node { return c.op(lir.MulAdd, x, y, z) }
func (c calculator) integer(x *node) *node     { return c.as(c.ints(), x) }
func (c calculator) real(x *node) *node        { return c.as(c.reals(), x) }

// polynomial returns the sum of coefficient(k) * x^k for k below terms. The even and odd terms go in separate chains.
func (c calculator) polynomial(x *node, terms int, coefficient func(k int) float64) *node {
	square := c.times(x, x)
	var chains [2]*node
	for k := terms - 1; k >= 0; k-- {
		if term := c.number(coefficient(k)); chains[k%2] == nil {
			chains[k%2] = term
		} else {
			chains[k%2] = c.fused(chains[k%2], square, term)
		}
	}
	return c.fused(chains[1], x, chains[0])
}

// exp writes x as k*log(2) + r, and scales the series for exp(r) by 2^k.
func (c calculator) exp(x *node) *node {
	// Beyond this the result is 0 or infinite anyway. A NaN fails both tests and stays.
	limit := float64(c.of.bias+c.of.fraction+2) * math.Ln2
	x = c.merge(c.compare(lir.Greater, x, c.number(limit)), c.number(limit), x)
	x = c.merge(c.compare(lir.Less, x, c.number(-limit)), c.number(-limit), x)

	// Adding this rounds to a whole number, and leaves that number plus the bias in the last bits.
	rounder := c.number(math.Ldexp(1.5, c.of.fraction) + float64(c.of.bias))
	k := c.minus(c.fused(x, c.number(math.Log2E), rounder), rounder)
	reduced := c.fused(k, c.number(-c.of.ln2High), x)
	correction := c.times(k, c.number(-ln2Low[c.LaneBits]))
	r := c.plus(reduced, correction)
	tail := c.polynomial(r, c.of.expTerms-1, func(k int) float64 { return 1 / math.Gamma(float64(k+3)) })
	series := c.plus(c.number(1), c.plus(reduced, c.fused(c.times(r, r), tail, correction)))

	// Two factors reach the subnormal and the infinite results, which one could not.
	half := c.fused(k, c.number(0.5), rounder)
	rest := c.plus(c.minus(k, c.minus(half, rounder)), rounder)
	power := func(biased *node) *node { return c.real(c.shiftLeft(c.integer(biased), c.of.fraction)) }
	return c.times(c.times(series, power(half)), power(rest))
}

// log writes x as 2^k * (1+f) with 1+f near 1, and sums the series for log(1+f) in s = f/(2+f).
func (c calculator) log(x *node) *node {
	one, whole := c.number(1), math.Ldexp(1, c.of.fraction)
	subnormal := c.compare(lir.Less, x, c.number(math.Ldexp(1, 1-c.of.bias)))
	scaled := c.merge(subnormal, c.times(x, c.number(whole)), x)

	// Moving the square root of a half to 1 makes the exponent step where the mantissa should wrap.
	root := c.integer(c.number(math.Sqrt2 / 2))
	moved := c.op(lir.Add, c.integer(scaled), c.op(lir.Sub, c.integer(one), root))
	f := c.minus(c.real(c.op(lir.Add, c.op(lir.And, moved, c.bits(1<<c.of.fraction-1)), root)), one)
	exponent := c.real(c.op(lir.Or, c.shiftRight(moved, c.of.fraction, false), c.integer(c.number(whole))))
	offset := whole + float64(c.of.bias)
	k := c.minus(exponent, c.merge(subnormal, c.number(offset+float64(c.of.fraction)), c.number(offset)))

	s := c.op(lir.Div, f, c.plus(f, c.number(2)))
	z, halfSquare := c.times(s, s), c.times(c.times(f, f), c.number(0.5))
	series := c.fused(z, c.polynomial(z, c.of.logTerms, func(k int) float64 { return 2 / float64(2*k+3) }), halfSquare)
	small := c.minus(c.fused(s, series, c.times(k, c.number(ln2Low[c.LaneBits]))), halfSquare)
	result := c.fused(k, c.number(c.of.ln2High), c.plus(small, f))

	zero := c.number(0)
	result = c.merge(c.compare(lir.Less, x, c.number(math.Inf(1))), result, x)
	outside := c.merge(c.compare(lir.Less, x, zero), c.number(math.NaN()), c.number(math.Inf(-1)))
	return c.merge(c.compare(lir.LessEqual, x, zero), outside, result)
}
