package vector

import (
	"math/big"
	"math/bits"

	"github.com/scandetect/scandetect/internal/codegen/lir"
	"github.com/scandetect/scandetect/lang/ir"
)

// divide returns the truncated quotient by a positive constant, or nil.
func (b *Builder) divide(t ir.Type, x *node, divisor uint64) *node {
	if divisor&(divisor-1) == 0 {
		if t.IsSigned() {
			bias := b.merge(b.greater(t, b.bits(0), x), b.bits(int64(divisor-1)), b.bits(0))
			x = b.op(lir.Add, x, bias)
		}
		return b.shiftRight(x, bits.TrailingZeros64(divisor), t.IsSigned())
	}
	if b.LaneBits == 8 || b.LaneBits == 16 && b.neon() {
		return nil
	}
	if !t.IsSigned() {
		return b.divideUnsigned(x, divisor)
	}
	negative := b.greater(t, b.bits(0), x)
	withSign := func(n *node) *node { return b.merge(negative, b.op(lir.Sub, b.bits(0), n), n) }
	return withSign(b.divideUnsigned(withSign(x), divisor))
}

// divideUnsigned multiplies by the reciprocal, rounded up to one bit more than a lane has (Granlund and Montgomery).
func (b *Builder) divideUnsigned(x *node, divisor uint64) *node {
	size := bits.Len64(divisor)
	reciprocal := new(big.Int).Lsh(new(big.Int).SetUint64(1<<size-divisor), uint(b.LaneBits))
	reciprocal.Div(reciprocal, new(big.Int).SetUint64(divisor))
	high := b.highProduct(x, reciprocal.Uint64()+1)
	mean := b.op(lir.Add, b.shiftRight(b.op(lir.Sub, x, high), 1, false), high)
	return b.shiftRight(mean, size-1, false)
}

// highProduct returns the upper half of the unsigned product of each lane and a constant.
func (b *Builder) highProduct(x *node, factor uint64) *node {
	upper := func(n *node) *node { return b.shiftRight(n, 32, false) }
	add := func(p, q *node) *node { return b.op(lir.Add, p, q) }
	switch b.LaneBits {
	case 16:
		return b.as(b.ints(), b.op(lir.MulHigh, b.as(b.uints(), x), b.as(b.uints(), b.bits(int64(factor)))))
	case 32:
		b.InLanes(64, func() {
			pairs, by := b.as(b.ints(), x), b.bits(int64(factor))
			odd := b.op(lir.And, b.lowProduct(upper(pairs), by), b.bits(-1<<32))
			x = b.op(lir.Or, upper(b.lowProduct(pairs, by)), odd)
		})
		return b.as(b.ints(), x)
	}
	low, high := b.bits(int64(uint32(factor))), b.bits(int64(factor>>32))
	first := add(b.lowProduct(upper(x), low), upper(b.lowProduct(x, low)))
	second := add(b.lowProduct(x, high), b.op(lir.And, first, b.bits(1<<32-1)))
	return add(add(b.lowProduct(upper(x), high), upper(first)), upper(second))
}
