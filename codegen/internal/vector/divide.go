package vector

import (
	"math/big"
	"math/bits"

	"github.com/scandetect/scandetect/lang/ir"
)

// divide returns the truncated quotient by a positive constant, or nil.
func (b *Builder) divide(t ir.Type, x *node, divisor uint64) *node {
	if divisor&(divisor-1) == 0 {
		if t.IsSigned() {
			bias := b.merge(b.greater(t, b.bits(0), x), b.bits(int64(divisor-1)), b.bits(0))
			x = b.method(x, "Add", simple, bias)
		}
		return b.shiftRight(x, bits.TrailingZeros64(divisor), t.IsSigned())
	}
	if b.laneBits == 8 || b.laneBits == 16 && b.neon() {
		return nil
	}
	if !t.IsSigned() {
		return b.divideUnsigned(x, divisor)
	}
	negative := b.greater(t, b.bits(0), x)
	withSign := func(n *node) *node { return b.merge(negative, b.method(b.bits(0), "Sub", simple, n), n) }
	return withSign(b.divideUnsigned(withSign(x), divisor))
}

// divideUnsigned multiplies by the reciprocal, rounded up to one bit more than a lane has (Granlund and Montgomery).
func (b *Builder) divideUnsigned(x *node, divisor uint64) *node {
	size := bits.Len64(divisor)
	reciprocal := new(big.Int).Lsh(new(big.Int).SetUint64(1<<size-divisor), uint(b.laneBits))
	reciprocal.Div(reciprocal, new(big.Int).SetUint64(divisor))
	high := b.highProduct(x, reciprocal.Uint64()+1)
	mean := b.method(b.shiftRight(b.method(x, "Sub", simple, high), 1, false), "Add", simple, high)
	return b.shiftRight(mean, size-1, false)
}

// highProduct returns the upper half of the unsigned product of each lane and a constant.
func (b *Builder) highProduct(x *node, factor uint64) *node {
	upper := func(n *node) *node { return b.shiftRight(n, 32, false) }
	add := func(p, q *node) *node { return b.method(p, "Add", simple, q) }
	switch b.laneBits {
	case 16:
		return b.as(b.ints(), b.method(b.as(b.uints(), x), "MulHigh", product, b.as(b.uints(), b.bits(int64(factor)))))
	case 32:
		b.inLanes(64, func() {
			pairs, by := b.as(b.ints(), x), b.bits(int64(factor))
			odd := b.method(b.lowProduct(upper(pairs), by), "And", simple, b.bits(-1<<32))
			x = b.method(upper(b.lowProduct(pairs, by)), "Or", simple, odd)
		})
		return b.as(b.ints(), x)
	}
	low, high := b.bits(int64(uint32(factor))), b.bits(int64(factor>>32))
	first := add(b.lowProduct(upper(x), low), upper(b.lowProduct(x, low)))
	second := add(b.lowProduct(x, high), b.method(first, "And", simple, b.bits(1<<32-1)))
	return add(add(b.lowProduct(upper(x), high), upper(first)), upper(second))
}
