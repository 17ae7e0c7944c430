package vector

import (
	"math"

	"github.com/scandetect/scandetect/internal/codegen/lir"
	"github.com/scandetect/scandetect/lang/ir"
)

func (b *Builder) convert(to ir.Type, x Value) (Value, bool) {
	from := x.Type
	switch {
	case from == ir.Bool:
		return b.choose(x, b.Splat(ir.Number(to, 1)), b.Splat(ir.Number(to, 0))), true
	case from.IsReal() && to.IsReal():
		return Value{node: b.round(to, x.node)}, true
	case from.IsReal():
		return Value{}, false
	case to.IsReal():
		n := b.integerToReal(to, x)
		return Value{node: n}, n != nil
	case to.Bits() > from.Bits() && (to.IsSigned() || !from.IsSigned()):
		return x, true
	}
	return Value{node: b.wrap(to, x.node)}, true
}

// integerToReal returns nil where the target could only round twice.
func (b *Builder) integerToReal(to ir.Type, x Value) *node {
	from := x.Type
	switch {
	case from.Bits() == 64 && to == ir.Real32, from.Bits() == b.LaneBits && !from.IsSigned() && !b.wide():
		return nil
	case !b.lacks64() && from.IsSigned():
		return b.round(to, b.opOf(b.reals(), lir.IntToReal, x.node))
	case !b.lacks64() && b.wide():
		return b.round(to, b.opOf(b.reals(), lir.IntToReal, b.as(b.uints(), x.node)))
	case !b.lacks64():
		return b.opOf(b.reals(), lir.IntToReal, x.node)
	case from.Bits() < 64:
		return b.round(to, b.smallToReal(x.node, 1))
	}
	// Both halves convert exactly, so their sum is the only rounding.
	high := b.smallToReal(b.shiftRight(x.node, 32, true), 1<<32)
	return b.op(lir.Add, high, b.smallToReal(b.op(lir.And, x.node, b.bits(1<<32-1)), 1))
}

// smallToReal returns x times a power of two, for x below 2^51 in magnitude. It adds x to the last digits of a real
// whose last place has that value, and subtracts that real again.
func (b *Builder) smallToReal(x *node, scale float64) *node {
	carrier := b.bits(int64(math.Float64bits(0x1.8p52 * scale)))
	return b.op(lir.Sub, b.as(b.reals(), b.op(lir.Add, x, carrier)), b.as(b.reals(), carrier))
}
