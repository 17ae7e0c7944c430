package ir

// Operations that the language lacks: those that processors have, and marks for the compiler.

import "math"

// Fused returns an operation that MayFuse.
func Fused(op Op, x, y, z *Expr) *Expr {
	return share(Expr{Op: op, Type: z.Type, Args: []*Expr{x, y, z}})
}

// Tie returns a value that depends on a read without making it.
func Tie(value, read *Expr) *Expr {
	if read.Op != OpRead || read.CanFault() {
		panic("ir: a tie needs an affine read")
	}
	return share(Expr{Op: OpTie, Type: value.Type, Args: []*Expr{value, read}})
}

// IsMark reports whether op only tells the compiler something, and has the value of its first argument.
func (op Op) IsMark() bool { return op == OpComputed || op == OpTie }

// Spelt returns e with its own operation in terms of those of the language, where it is not one of them already.
func (e *Expr) Spelt() *Expr {
	switch e.Op {
	case OpMulAdd:
		return Binary(OpAdd, Binary(OpMul, e.Args[0], e.Args[1]), e.Args[2])
	case OpMulSub:
		return Binary(OpSub, Binary(OpMul, e.Args[0], e.Args[1]), e.Args[2])
	case OpSubMul:
		return Binary(OpSub, e.Args[2], Binary(OpMul, e.Args[0], e.Args[1]))
	case OpComputed:
		return Binary(OpAdd, e.Args[0], Number(Int, 0)) // only an OpIndex counts as affine
	case OpTie:
		return e.Args[0]
	case OpOnesCount:
		// Neighbouring fields of 1, 2, 4 … bits are added.
		t, sums := e.Type, e.Args[0]
		for width := 1; width < t.Bits(); width *= 2 {
			mask := Const(t, t.Wrap(int64(math.MaxUint64/(uint64(1)<<width+1))))
			upper := Binary(OpShr, sums, Number(t, int64(width)))
			sums = Binary(OpAdd, Binary(OpBitAnd, sums, mask), Binary(OpBitAnd, upper, mask))
		}
		return sums
	}
	return e
}
