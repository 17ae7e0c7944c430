package ir

// Operations that processors have and the language lacks.

import "math"

// Fused returns an operation that MayFuse.
func Fused(op Op, x, y, z *Expr) *Expr {
	return share(Expr{Op: op, Type: z.Type, Args: []*Expr{x, y, z}})
}

// Spelt returns e with its own operation in terms of those of the language, where it is not one of them already.
func (e *Expr) Spelt() *Expr {
	switch e.Op {
	case OpMulAdd:
		return Binary(OpAdd, Binary(OpMul, e.Args[0], e.Args[1]), e.Args[2])
	case OpMulSub:
		return Binary(OpSub, Binary(OpMul, e.Args[0], e.Args[1]), e.Args[2])
	case OpSubMul:
		return Binary(OpSub, e.Args[2], Binary(OpMul, e.Args[0], e.Args[1]))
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
