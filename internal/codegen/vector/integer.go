package vector

import (
	"cmp"
	"math/bits"

	"github.com/scandetect/scandetect/internal/codegen/lir"
	"github.com/scandetect/scandetect/lang/ir"
)

var (
	bitwise  = map[ir.Op]lir.Op{ir.OpBitAnd: lir.And, ir.OpBitOr: lir.Or, ir.OpXor: lir.Xor}
	extremes = map[ir.Op]lir.Op{ir.OpMin: lir.Min, ir.OpMax: lir.Max}
	shifts   = map[ir.Op]lir.Op{ir.OpShl: lir.ShiftLeft, ir.OpShr: lir.ShiftRight}
)

// integerOperation returns nil if the target cannot do the operation.
func (b *Builder) integerOperation(e *ir.Expr, args []Value) *node {
	t, x := e.Type, args[0].node
	switch e.Op {
	case ir.OpNeg:
		return b.wrap(t, b.op(lir.Sub, b.bits(0), x))
	case ir.OpAbs:
		return b.absolute(t, x)
	}
	y := args[1].node
	constant, isConstant := e.Args[1].Constant()
	switch e.Op {
	case ir.OpAdd:
		return b.wrap(t, b.op(lir.Add, b.lowBits(args[0]), b.lowBits(args[1])))
	case ir.OpSub:
		return b.wrap(t, b.op(lir.Sub, b.lowBits(args[0]), b.lowBits(args[1])))
	case ir.OpMul:
		return b.wrap(t, b.multiply(t, b.lowBits(args[0]), b.lowBits(args[1])))
	case ir.OpBitAnd, ir.OpBitOr, ir.OpXor:
		return b.op(bitwise[e.Op], x, y)
	case ir.OpMin, ir.OpMax:
		return b.integerExtreme(e.Op, t, x, y)
	case ir.OpShl, ir.OpShr:
		if !isConstant {
			return b.shiftBy(e.Op, t, x, y)
		}
		count := int(min(uint64(constant), uint64(b.LaneBits)))
		if e.Op == ir.OpShl {
			return b.wrap(t, b.shiftLeft(x, count))
		}
		return b.shiftRight(x, count, t.IsSigned())
	}
	if !isConstant || constant.Int() <= 0 {
		return nil
	}
	q := b.divide(t, x, uint64(constant))
	if q == nil || e.Op == ir.OpDiv {
		return q
	}
	return b.wrap(t, b.op(lir.Sub, x, b.multiply(t, q, y)))
}

// wrap extends the low bits that a type has over the rest of each lane.
func (b *Builder) wrap(t ir.Type, x *node) *node {
	if t.Bits() == b.LaneBits {
		return x
	}
	wrapped := b.op(lir.And, x, b.bits(1<<t.Bits()-1))
	if t.IsSigned() {
		wrapped = b.extendSign(wrapped, t.Bits())
	}
	b.unwrapped[typedNode{wrapped, t}] = x
	return wrapped
}

type typedNode struct {
	*node
	ir.Type
}

// lowBits returns a register in which the bits that v's type has are right, and the others perhaps not. Sums and
// products need no more, so a chain of them wraps only once.
func (b *Builder) lowBits(v Value) *node {
	return cmp.Or(b.unwrapped[typedNode{v.node, v.Type}], v.node)
}

// extendSign takes lanes that hold a signed number in their low bits, and zeros above.
func (b *Builder) extendSign(x *node, size int) *node {
	sign := b.bits(1 << (size - 1))
	return b.op(lir.Sub, b.op(lir.Xor, x, sign), sign)
}

// lacks64 reports whether the lanes are 64 bits wide on AVX2 or NEON, which have few instructions for those.
func (b *Builder) lacks64() bool { return b.LaneBits == 64 && !b.wide() }

func (b *Builder) absolute(t ir.Type, x *node) *node {
	switch {
	case !t.IsSigned():
		return x
	case b.lacks64():
		return b.wrap(t, b.merge(b.greater(t, b.bits(0), x), b.op(lir.Sub, b.bits(0), x), x))
	}
	return b.wrap(t, b.op(lir.Abs, x))
}

func (b *Builder) integerExtreme(op ir.Op, t ir.Type, x, y *node) *node {
	on := b.uints()
	switch {
	case b.lacks64() && t.Bits() == 64 && op == ir.OpMax:
		return b.merge(b.greater(t, x, y), x, y)
	case b.lacks64() && t.Bits() == 64:
		return b.merge(b.greater(t, x, y), y, x)
	case b.lacks64() && t.IsSigned():
		// The upper half of each lane is the extension of the lower, so the halves can choose on their own.
		on = b.Register(lir.Int, 32)
	case b.lacks64():
		on = b.Register(lir.Uint, 32)
	case t.IsSigned():
		on = b.ints()
	}
	return b.as(b.ints(), b.op(extremes[op], b.as(on, x), b.as(on, y)))
}

// multiply returns a product whose low bits, as many as t has, are right.
func (b *Builder) multiply(t ir.Type, x, y *node) *node {
	if v, ok := y.Constant(); ok && v.Int() > 0 && v&(v-1) == 0 {
		return b.shiftLeft(x, bits.TrailingZeros64(uint64(v)))
	}
	switch {
	case b.LaneBits == 8 && !b.neon():
		pairs := b.Register(lir.Uint, 16)
		p, q := b.as(pairs, x), b.as(pairs, y)
		low := b.broadcast(pairs, ir.Number(ir.Uint16, 0xFF))
		even := b.op(lir.And, b.op(lir.Mul, p, q), low)
		odd := b.op(lir.Mul, b.shiftInZeros(p, 8), b.op(lir.AndNot, q, low))
		return b.as(b.ints(), b.op(lir.Or, even, odd))
	case b.lacks64() && t.Bits() == 64:
		highX, highY := b.shiftRight(x, 32, false), b.shiftRight(y, 32, false)
		cross := b.op(lir.Add, b.lowProduct(highX, y), b.lowProduct(x, highY))
		return b.op(lir.Add, b.lowProduct(x, y), b.shiftLeft(cross, 32))
	case b.lacks64():
		return b.lowProduct(x, y)
	}
	return b.op(lir.Mul, x, y)
}

// lowProduct multiplies the low 32 bits of 64-bit lanes in full.
func (b *Builder) lowProduct(x, y *node) *node {
	if b.wide() {
		low := b.bits(1<<32 - 1)
		return b.op(lir.Mul, b.op(lir.And, x, low), b.op(lir.And, y, low))
	}
	words := b.Register(lir.Uint, 32)
	return b.as(b.ints(), b.opOf(b.uints(), lir.MulEven, b.as(words, x), b.as(words, y)))
}

func (b *Builder) shiftLeft(x *node, count int) *node {
	switch {
	case count == 0:
		return x
	case count >= b.LaneBits:
		return b.bits(0)
	}
	return b.shiftAll(x, lir.ShiftLeft, count, -1<<count)
}

func (b *Builder) shiftRight(x *node, count int, arithmetic bool) *node {
	if arithmetic {
		count = min(count, b.LaneBits-1)
	}
	switch {
	case count == 0:
		return x
	case count >= b.LaneBits:
		return b.bits(0)
	case !arithmetic:
		return b.shiftAll(x, lir.ShiftRight, count, 0xFF>>count)
	case b.LaneBits == 8 || b.LaneBits == 64 || b.wide():
		return b.extendSign(b.shiftRight(x, count, false), b.LaneBits-count)
	}
	return b.opBy(lir.ShiftAllRight, x, count)
}

// shiftAll shifts in zeros. Bytes have no shift, so they move in pairs and then keep the bits that are their own.
func (b *Builder) shiftAll(x *node, way lir.Op, count int, ownBits int64) *node {
	on := b.Register(lir.Uint, max(b.LaneBits, 16))
	shifted := b.as(on, x)
	switch {
	case way == lir.ShiftRight:
		shifted = b.shiftInZeros(shifted, count)
	case b.wide():
		// Go folds a selection into a 512-bit shift by a literal, and makes no valid instruction of it.
		counts := b.broadcast(lir.Vector(lir.Int, max(b.LaneBits, 16), 512), ir.Number(lir.Signed(max(b.LaneBits, 16)), int64(count)))
		shifted = b.op(lir.ShiftLeft, shifted, b.as(on, counts))
	default:
		shifted = b.opBy(lir.ShiftAllLeft, shifted, count)
	}
	shifted = b.as(b.ints(), shifted)
	if b.LaneBits == 8 {
		return b.op(lir.And, shifted, b.bits(ownBits))
	}
	return shifted
}

// shiftInZeros shifts unsigned lanes right. For ShiftAllRight, Go 1.26 moves the count in with an instruction from
// before AVX, which stalls, and can overwrite a live register as it does so.
func (b *Builder) shiftInZeros(x *node, count int) *node {
	if b.neon() {
		return b.opBy(lir.ShiftAllRight, x, count)
	} else if x.Type == b.Register(lir.Uint, 16) {
		return b.op(lir.MulHigh, x, b.broadcast(x.Type, ir.Number(ir.Uint16, 1<<(16-count))))
	}
	return b.op(lir.ShiftRight, x, b.as(x.Type, b.bits(int64(count))))
}

// shiftBy shifts each lane by its own count, which is not negative, or returns nil.
func (b *Builder) shiftBy(op ir.Op, t ir.Type, x, count *node) *node {
	if b.LaneBits < 32 || op == ir.OpShr && t.IsSigned() {
		return nil
	}
	var shifted *node
	if b.neon() {
		// Its one shift goes right for a negative count, and looks at only the low byte of that.
		inRange := b.compare(lir.Greater, b.bits(int64(b.LaneBits)), count)
		if inRange = b.op(lir.And, inRange, b.compare(lir.GreaterEqual, count, b.bits(0))); op == ir.OpShr {
			count = b.op(lir.Sub, b.bits(0), count)
		}
		shifted = b.merge(inRange, b.as(b.ints(), b.op(lir.Shift, b.as(b.uints(), x), count)), b.bits(0))
	} else {
		shifted = b.as(b.ints(), b.op(shifts[op], b.as(b.uints(), x), b.as(b.uints(), count)))
	}
	if op == ir.OpShr {
		return shifted
	}
	return b.wrap(t, shifted)
}
