package cost

import (
	"github.com/scandetect/scandetect/internal/codegen/lir"
	"github.com/scandetect/scandetect/lang/ir"
)

func demandOf(k *lir.Kernel, n *lir.Node) demand {
	isReal, wide := n.Type.Kind == lir.Float, k.Target == lir.AVX512
	switch op := n.Op; {
	case op == lir.Load && n.Straddles:
		return vector.straddlingLoad
	case op.Stores():
		return vector.store
	case op == lir.Scalar:
		return ofScalar(n.Exprs[0])
	case op == lir.Lanewise:
		return ofLanewise(k, n)
	case op == lir.Unordered, isReal && (op == lir.Min || op == lir.Max):
		return vector.selection
	case op.Compares() && (wide || n.Args[0].Type.Kind == lir.Float):
		return demand{arithmetic, vector.simple.ops, vector.realSum.latency}
	case isReal && (op == lir.Add || op == lir.Sub):
		return vector.realSum
	case op == lir.MaskToInts && !wide:
		return demand{}
	}
	switch n.Op {
	case lir.Broadcast, lir.Assemble, lir.Table, lir.Carry, lir.Copy, lir.Cast, lir.Keep, lir.Exit, lir.FromWord, lir.MulAddAsGo:
		return demand{}
	case lir.Load:
		return vector.load
	case lir.LoadSplat:
		return vector.loadSplat
	case lir.Peak:
		return scalar.peak
	case lir.Floor:
		return vector.realSum
	case lir.Mul, lir.MulAdd, lir.MulHigh, lir.MulEven, lir.IntToReal:
		return vector.product
	case lir.Div, lir.Sqrt:
		return vector.quotient
	case lir.RoundToSingle:
		return vector.rounding
	case lir.Widen, lir.Narrow, lir.Extend, lir.Permute, lir.ConcatPermute, lir.Halves:
		return vector.far
	case lir.ToWord, lir.MaskBits, lir.LowHalf, lir.Lookup, lir.Pick32, lir.Align, lir.InterleaveLo, lir.InterleaveHi,
		lir.InterleaveEven, lir.InterleaveOdd, lir.ConcatEven, lir.ConcatOdd:
		return vector.near
	}
	return vector.simple
}

func ofScalar(e *ir.Expr) demand {
	isReal := e.Args[len(e.Args)-1].Type.IsReal()
	either := func(ofReals, otherwise demand) demand {
		if isReal {
			return ofReals
		}
		return otherwise
	}
	switch e.Op {
	case ir.OpExp, ir.OpLog, ir.OpSin, ir.OpCos, ir.OpTanh, ir.OpPow:
		return scalar.function
	case ir.OpSqrt:
		return vector.quotient
	case ir.OpDiv, ir.OpRem:
		if _, constant := e.Args[1].Constant(); constant && !isReal {
			return scalar.quotientByConstant
		}
		return vector.quotient
	case ir.OpMul:
		return scalar.product
	case ir.OpOnesCount:
		return scalar.onesCount
	case ir.OpMulAdd, ir.OpMulSub, ir.OpSubMul:
		return scalar.productAndSum
	case ir.OpSelect:
		return either(scalar.branch, scalar.conditionalMove)
	case ir.OpMin, ir.OpMax:
		return either(scalar.realExtreme, scalar.integerExtreme)
	case ir.OpAdd, ir.OpSub:
		return either(vector.realSum, vector.simple)
	case ir.OpConvert:
		if isReal || e.Type.IsReal() {
			return scalar.conversion
		}
	}
	return vector.simple
}

func ofLanewise(k *lir.Kernel, n *lir.Node) (d demand) {
	const spilling = 20 // cycles for the lanes to go through memory
	if k.Target == lir.NEON {
		d = demand{arithmetic, core.leavingNEON, spilling}
	} else if k.Target != lir.Portable {
		d = demand{arithmetic, core.leavingAVX, spilling}
	}
	each := 3 + 2*float64(len(n.Args))
	for _, part := range ir.Nodes(n.Exprs[0]) {
		if len(part.Args) > 0 {
			each += ofScalar(part).ops
		}
	}
	d.ops += each * float64(max(n.Type.Lanes, 1))
	d.latency += d.ops / 3
	return d
}
