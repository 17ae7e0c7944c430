package vector

import (
	"cmp"
	"fmt"
	"math/bits"

	"github.com/scandetect/scandetect/lang/ir"
)

var (
	bitwise      = map[ir.Op]string{ir.OpBitAnd: "And", ir.OpBitOr: "Or", ir.OpXor: "Xor"}
	extremeNames = map[ir.Op]string{ir.OpMin: "Min", ir.OpMax: "Max"}
)

// integerOperation returns nil if the target cannot do the operation.
func (b *Builder) integerOperation(e *ir.Expr, args []Value) *node {
	t, x := e.Type, args[0].node
	switch e.Op {
	case ir.OpNeg:
		return b.wrap(t, b.method(b.bits(0), "Sub", simple, x))
	case ir.OpAbs:
		return b.absolute(t, x)
	}
	y := args[1].node
	constant, isConstant := e.Args[1].Constant()
	switch e.Op {
	case ir.OpAdd:
		return b.wrap(t, b.method(b.lowBits(args[0]), "Add", simple, b.lowBits(args[1])))
	case ir.OpSub:
		return b.wrap(t, b.method(b.lowBits(args[0]), "Sub", simple, b.lowBits(args[1])))
	case ir.OpMul:
		return b.wrap(t, b.multiply(t, b.lowBits(args[0]), b.lowBits(args[1])))
	case ir.OpBitAnd, ir.OpBitOr, ir.OpXor:
		return b.method(x, bitwise[e.Op], simple, y)
	case ir.OpMin, ir.OpMax:
		return b.integerExtreme(e.Op, t, x, y)
	case ir.OpShl, ir.OpShr:
		if !isConstant {
			return b.shiftBy(e.Op, t, x, y)
		}
		count := int(min(uint64(constant), uint64(b.laneBits)))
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
	return b.wrap(t, b.method(x, "Sub", simple, b.multiply(t, q, y)))
}

// wrap extends the low bits that a type has over the rest of each lane.
func (b *Builder) wrap(t ir.Type, x *node) *node {
	if t.Bits() == b.laneBits {
		return x
	}
	wrapped := b.method(x, "And", simple, b.bits(1<<t.Bits()-1))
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
	return b.method(b.method(x, "Xor", simple, sign), "Sub", simple, sign)
}

// lacks64 reports whether the lanes are 64 bits wide on AVX2 or NEON, which have few instructions for those.
func (b *Builder) lacks64() bool { return b.laneBits == 64 && !b.wide() }

func (b *Builder) absolute(t ir.Type, x *node) *node {
	switch {
	case !t.IsSigned():
		return x
	case b.lacks64():
		return b.wrap(t, b.merge(b.greater(t, b.bits(0), x), b.method(b.bits(0), "Sub", simple, x), x))
	}
	return b.wrap(t, b.method(x, "Abs", simple))
}

func (b *Builder) integerExtreme(op ir.Op, t ir.Type, x, y *node) *node {
	name := extremeNames[op]
	on := b.uints()
	switch {
	case b.lacks64() && t.Bits() == 64 && op == ir.OpMax:
		return b.merge(b.greater(t, x, y), x, y)
	case b.lacks64() && t.Bits() == 64:
		return b.merge(b.greater(t, x, y), y, x)
	case b.lacks64() && t.IsSigned():
		// The upper half of each lane is the extension of the lower, so the halves can choose on their own.
		on = b.register("Int", 32)
	case b.lacks64():
		on = b.register("Uint", 32)
	case t.IsSigned():
		on = b.ints()
	}
	return b.as(b.ints(), b.method(b.as(on, x), name, simple, b.as(on, y)))
}

// multiply returns a product whose low bits, as many as t has, are right.
func (b *Builder) multiply(t ir.Type, x, y *node) *node {
	if v, ok := y.constant(); ok && v.Int() > 0 && v&(v-1) == 0 {
		return b.shiftLeft(x, bits.TrailingZeros64(uint64(v)))
	}
	switch {
	case b.laneBits == 8 && !b.neon():
		pairs := b.register("Uint", 16)
		p, q := b.as(pairs, x), b.as(pairs, y)
		low := b.broadcast(pairs, ir.Number(ir.Uint16, 0xFF))
		even := b.method(b.method(p, "Mul", product, q), "And", simple, low)
		odd := b.method(b.shiftInZeros(p, 8), "Mul", product, b.method(q, "AndNot", simple, low))
		return b.as(b.ints(), b.method(even, "Or", simple, odd))
	case b.lacks64() && t.Bits() == 64:
		highX, highY := b.shiftRight(x, 32, false), b.shiftRight(y, 32, false)
		cross := b.method(b.lowProduct(highX, y), "Add", simple, b.lowProduct(x, highY))
		return b.method(b.lowProduct(x, y), "Add", simple, b.shiftLeft(cross, 32))
	case b.lacks64():
		return b.lowProduct(x, y)
	}
	return b.method(x, "Mul", product, y)
}

// lowProduct multiplies the low 32 bits of 64-bit lanes in full.
func (b *Builder) lowProduct(x, y *node) *node {
	if b.wide() {
		low := b.bits(1<<32 - 1)
		return b.method(b.method(x, "And", simple, low), "Mul", product, b.method(y, "And", simple, low))
	}
	words := b.register("Uint", 32)
	return b.as(b.ints(), b.op(b.uints(), "vec.MulEven(%s, %s)", product, b.as(words, x), b.as(words, y)))
}

func (b *Builder) shiftLeft(x *node, count int) *node {
	switch {
	case count == 0:
		return x
	case count >= b.laneBits:
		return b.bits(0)
	}
	return b.shiftAll(x, "Left", count, -1<<count)
}

func (b *Builder) shiftRight(x *node, count int, arithmetic bool) *node {
	if arithmetic {
		count = min(count, b.laneBits-1)
	}
	switch {
	case count == 0:
		return x
	case count >= b.laneBits:
		return b.bits(0)
	case !arithmetic:
		return b.shiftAll(x, "Right", count, 0xFF>>count)
	case b.laneBits == 8 || b.laneBits == 64 || b.wide():
		return b.extendSign(b.shiftRight(x, count, false), b.laneBits-count)
	}
	return b.op(b.ints(), fmt.Sprintf("%%s.ShiftAllRight(%d)", count), simple, x)
}

// shiftAll shifts in zeros. Bytes have no shift, so they move in pairs and then keep the bits that are their own.
func (b *Builder) shiftAll(x *node, way string, count int, ownBits int64) *node {
	on := b.register("Uint", max(b.laneBits, 16))
	shifted := b.as(on, x)
	switch {
	case way == "Right":
		shifted = b.shiftInZeros(shifted, count)
	case b.wide():
		// Go folds a selection into a 512-bit shift by a literal, and makes no valid instruction of it.
		counts := b.broadcast(vectorType("Int", max(b.laneBits, 16), 512), ir.Number(signed(max(b.laneBits, 16)), int64(count)))
		shifted = b.method(shifted, "ShiftLeft", simple, b.as(on, counts))
	default:
		shifted = b.op(on, fmt.Sprintf("%%s.ShiftAllLeft(%d)", count), simple, shifted)
	}
	shifted = b.as(b.ints(), shifted)
	if b.laneBits == 8 {
		return b.method(shifted, "And", simple, b.bits(ownBits))
	}
	return shifted
}

// shiftInZeros shifts unsigned lanes right. For ShiftAllRight, Go 1.26 moves the count in with an instruction from
// before AVX, which stalls, and can overwrite a live register as it does so.
func (b *Builder) shiftInZeros(x *node, count int) *node {
	if b.neon() {
		return b.op(x.goType, fmt.Sprintf("%%s.ShiftAllRight(%d)", count), simple, x)
	} else if x.goType == b.register("Uint", 16) {
		return b.method(x, "MulHigh", product, b.broadcast(x.goType, ir.Number(ir.Uint16, 1<<(16-count))))
	}
	return b.method(x, "ShiftRight", simple, b.as(x.goType, b.bits(int64(count))))
}

// shiftBy shifts each lane by its own count, which is not negative, or returns nil.
func (b *Builder) shiftBy(op ir.Op, t ir.Type, x, count *node) *node {
	if b.laneBits < 32 || op == ir.OpShr && t.IsSigned() {
		return nil
	}
	var shifted *node
	if b.neon() {
		// Its one shift goes right for a negative count, and looks at only the low byte of that.
		inRange := b.compare(b.bits(int64(b.laneBits)), "Greater", count)
		if inRange = b.method(inRange, "And", simple, b.compare(count, "GreaterEqual", b.bits(0))); op == ir.OpShr {
			count = b.method(b.bits(0), "Sub", simple, count)
		}
		shifted = b.merge(inRange, b.as(b.ints(), b.method(b.as(b.uints(), x), "Shift", simple, count)), b.bits(0))
	} else {
		name := map[ir.Op]string{ir.OpShl: "ShiftLeft", ir.OpShr: "ShiftRight"}[op]
		shifted = b.as(b.ints(), b.method(b.as(b.uints(), x), name, simple, b.as(b.uints(), count)))
	}
	if op == ir.OpShr {
		return shifted
	}
	return b.wrap(t, shifted)
}
