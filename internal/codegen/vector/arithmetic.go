package vector

import (
	"math"

	"github.com/scandetect/scandetect/internal/codegen/lir"
	"github.com/scandetect/scandetect/lang/ir"
)

// Apply returns e's own operation, which must not fault, on vectors. What the target lacks is done lane by lane.
func (b *Builder) Apply(e *ir.Expr, args ...Value) Value {
	result, ok := b.native(e, args)
	if !ok {
		holes := ir.Holes(ir.Later, e.Args)
		for k, arg := range e.Args {
			if _, constant := arg.Constant(); constant {
				holes[k] = arg
			}
		}
		result = b.Lanewise(e.WithArgs(holes...), args, nil)
	}
	result.Type = e.Type
	for _, arg := range args {
		result.loose, result.guessed = result.loose || arg.loose && e.Type.IsReal(), result.guessed || arg.guessed
	}
	return result
}

// Binary is Apply for an operation that has no expression of its own.
func (b *Builder) Binary(op ir.Op, x, y Value) Value {
	return b.Apply(ir.Binary(op, ir.Hole(ir.Later, 0, x.Type), ir.Hole(ir.Later, 1, y.Type)), x, y)
}

// Unary is Binary for one operand.
func (b *Builder) Unary(op ir.Op, x Value) Value {
	return b.Apply(ir.Unary(op, ir.Hole(ir.Later, 0, x.Type)), x)
}

func (b *Builder) native(e *ir.Expr, args []Value) (Value, bool) {
	x := args[0]
	switch {
	case e.Op == ir.OpPeak:
		return b.Peak(x, args[1]), true
	case b.portable():
		return b.scalarOperation(e, args), true
	case e.Op == ir.OpSelect:
		return b.choose(x, args[1], args[2]), true
	case e.Op == ir.OpConvert:
		return b.convert(e.Type, x)
	case e.Op.MayFuse() && (b.neon() || e.Op == ir.OpMulAdd):
		return Value{node: b.fusedAsGo(e.Op, args)}, true
	case e.Op == ir.OpOnesCount && b.wide():
		return Value{node: b.op(lir.OnesCount, x.node)}, true
	case e.Op.MayFuse() || e.Op == ir.OpOnesCount:
		return b.spelt(e, args), true
	case x.Type == ir.Bool:
		return b.logic(e.Op, args), true
	case e.Op.IsComparison():
		return b.comparison(e.Op, x, args[1]), true
	case e.Op == ir.OpIsNaN:
		return b.comparison(ir.OpNe, x, x), true
	case x.Type.IsReal():
		return b.realOperation(e.Op, args)
	}
	n := b.integerOperation(e, args)
	return Value{node: n}, n != nil
}

func (b *Builder) scalarOperation(e *ir.Expr, args []Value) Value {
	nodes := make([]*node, len(args))
	for k, arg := range args {
		nodes[k] = arg.node
	}
	return Value{node: b.add(node{Op: lir.Scalar, Type: lir.ScalarOf(e.Type), Args: nodes, Exprs: []*ir.Expr{e}, Splat: true})}
}

func (b *Builder) realOperation(op ir.Op, args []Value) (Value, bool) {
	x := args[0]
	sign := func() *node { return b.bits(math.MinInt64 >> (64 - b.LaneBits)) }
	var n *node
	switch op {
	case ir.OpNeg:
		return Value{node: b.as(b.reals(), b.op(lir.Xor, b.as(b.ints(), x.node), sign()))}, true
	case ir.OpAbs:
		return Value{node: b.magnitude(x.node)}, true
	case ir.OpMin, ir.OpMax:
		// NEON treats NaN and zeros as Go does.
		if x.guessed || args[1].guessed || b.neon() {
			return Value{node: b.op(extremes[op], x.node, args[1].node)}, true
		}
		return Value{node: b.realExtreme(op, x.node, args[1].node)}, true
	case ir.OpFloor:
		if b.wide() {
			// Go folds a later selection into an instruction with an immediate, and loses the immediate. Zeros that it
			// cannot see through keep the two apart.
			floor := b.as(b.ints(), b.op(lir.Floor, x.node))
			zeros := b.table(lir.Int, b.LaneBits, make([]int, b.Lanes))
			return Value{node: b.as(b.reals(), b.op(lir.Or, floor, zeros))}, true
		}
		return Value{node: b.op(lir.Floor, x.node)}, true
	case ir.OpSqrt:
		n = b.op(lir.Sqrt, x.node)
	case ir.OpDiv:
		n = b.op(lir.Div, x.node, args[1].node)
	case ir.OpMul:
		n = b.op(lir.Mul, x.node, args[1].node)
		return Value{node: b.round(x.Type, n), factors: &[2]Value{x, args[1]}}, true
	case ir.OpAdd, ir.OpSub:
		n = b.realSum(op, x, args[1])
	default:
		return Value{}, false
	}
	return Value{node: b.round(x.Type, n)}, true
}

// realSum fuses a product into the sum where that is allowed, preferring the one that the state waits for.
func (b *Builder) realSum(op ir.Op, x, y Value) *node {
	fused := func(p, q Value, addend *node) *node {
		// The instruction overwrites its first operand, which had better not be a constant.
		if p.node.Phase == lir.Before {
			p, q = q, p
		}
		return b.op(lir.MulAdd, p.node, q.node, addend)
	}
	if x.loose || y.loose {
		if op == ir.OpAdd && x.factors != nil && (x.loose || y.factors == nil) {
			return fused(x.factors[0], x.factors[1], y.node)
		}
		if op == ir.OpAdd && y.factors != nil {
			return fused(y.factors[0], y.factors[1], x.node)
		}
		if y.factors != nil {
			for k, factor := range y.factors {
				if factor.node.Phase == lir.Before {
					return fused(y.factors[1-k], b.Unary(ir.OpNeg, factor), x.node)
				}
			}
		}
	}
	return b.op(map[ir.Op]lir.Op{ir.OpAdd: lir.Add, ir.OpSub: lir.Sub}[op], x.node, y.node)
}

// round gives a result in wide lanes the precision of a real32. For the four operations and the square root, rounding
// twice in this way gives the same as rounding once.
func (b *Builder) round(t ir.Type, n *node) *node {
	if t.Bits() == b.LaneBits {
		return n
	}
	return b.op(lir.RoundToSingle, n)
}

func (b *Builder) magnitude(x *node) *node {
	return b.as(b.reals(), b.op(lir.And, b.as(b.ints(), x), b.bits(math.MaxInt64>>(64-b.LaneBits))))
}

// realExtreme mends what the instruction leaves open. A maximum is negative only if both sides are, and a minimum if
// either is, which settles the zeros; and all ones is a NaN.
func (b *Builder) realExtreme(op ir.Op, x, y *node) *node {
	picked := b.as(b.ints(), b.op(extremes[op], x, y))
	p, q := b.as(b.ints(), x), b.as(b.ints(), y)
	unordered := b.held(Value{Type: ir.Bool, form: mask, node: b.compare(lir.Unordered, x, y)})
	sign := int64(math.MinInt64) >> (64 - b.LaneBits)
	if op == ir.OpMax {
		picked = b.op(lir.And, picked, b.op(lir.Or, b.op(lir.And, p, q), b.bits(^sign)))
	} else {
		unordered = b.op(lir.Or, unordered, b.op(lir.And, b.op(lir.Or, p, q), b.bits(sign)))
	}
	return b.as(b.reals(), b.op(lir.Or, picked, unordered))
}

// Peak returns about the larger of peak, which is not negative, and the magnitude of x. In vectors a NaN wins.
func (b *Builder) Peak(peak, x Value) Value {
	if b.portable() {
		return like(peak, b.op(lir.Peak, peak.node, x.node))
	}
	// The upper 32 bits order magnitudes closely enough, and AVX2 has no wider integer maximum.
	words := b.Register(lir.Int, 32)
	return like(peak, b.as(b.reals(), b.op(lir.Max, b.as(words, peak.node), b.as(words, b.magnitude(x.node)))))
}
