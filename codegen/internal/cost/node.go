package cost

import (
	"github.com/scandetect/scandetect/codegen/internal/lir"
	"github.com/scandetect/scandetect/lang/ir"
)

func demandOf(k *lir.Kernel, n *lir.Node) demand {
	isReal, wide := n.Type.Kind == lir.Float, k.Target == lir.AVX512
	switch op := n.Op; {
	case op == lir.Load && n.Straddles:
		return demand{loading, machine.straddlingLoad, machine.load.latency}
	case op.Stores():
		return machine.store
	case op == lir.Scalar:
		return ofScalar(n.Exprs[0])
	case op == lir.Lanewise:
		return ofLanewise(k, n)
	case op == lir.Unordered, isReal && (op == lir.Min || op == lir.Max):
		return machine.selection
	case op.Compares() && (wide || n.Args[0].Type.Kind == lir.Float):
		return demand{arithmetic, machine.simple.ops, machine.realSum.latency}
	case isReal && (op == lir.Add || op == lir.Sub):
		return machine.realSum
	case op == lir.MaskToInts && !wide:
		return demand{}
	}
	switch n.Op {
	case lir.Broadcast, lir.Assemble, lir.Table, lir.Carry, lir.Copy, lir.Cast, lir.Keep, lir.FromWord, lir.MulAddAsGo:
		return demand{}
	case lir.Load:
		return machine.load
	case lir.LoadSplat:
		return machine.loadSplat
	case lir.Peak:
		return machine.peak
	case lir.Floor:
		return machine.realSum
	case lir.Mul, lir.MulAdd, lir.MulHigh, lir.MulEven, lir.IntToReal:
		return machine.product
	case lir.Div, lir.Sqrt:
		return machine.quotient
	case lir.RoundToSingle:
		return machine.rounding
	case lir.Widen, lir.Narrow, lir.Extend, lir.Permute, lir.ConcatPermute, lir.Halves:
		return machine.far
	case lir.ToWord, lir.LowHalf, lir.Lookup, lir.Pick32, lir.Align, lir.InterleaveLo, lir.InterleaveHi,
		lir.InterleaveEven, lir.InterleaveOdd, lir.ConcatEven, lir.ConcatOdd:
		return machine.near
	}
	return machine.simple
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
		return machine.function
	case ir.OpSqrt:
		return machine.quotient
	case ir.OpDiv, ir.OpRem:
		if _, constant := e.Args[1].Constant(); constant && !isReal {
			return machine.quotientByConstant
		}
		return machine.quotient
	case ir.OpMul:
		return machine.scalarProduct
	case ir.OpOnesCount:
		return machine.onesCount
	case ir.OpMulAdd, ir.OpMulSub, ir.OpSubMul:
		return machine.productAndSum
	case ir.OpSelect:
		return either(machine.branch, machine.conditionalMove)
	case ir.OpMin, ir.OpMax:
		return either(machine.realExtreme, machine.integerExtreme)
	case ir.OpAdd, ir.OpSub:
		return either(machine.realSum, machine.simple)
	case ir.OpConvert:
		if isReal || e.Type.IsReal() {
			return machine.conversion
		}
	}
	return machine.simple
}

func ofLanewise(k *lir.Kernel, n *lir.Node) (d demand) {
	const spilling = 20 // cycles for the lanes to go through memory
	if k.Target == lir.NEON {
		d = demand{arithmetic, machine.leavingNEON, spilling}
	} else if k.Target != lir.Portable {
		d = demand{arithmetic, machine.leavingAVX, spilling}
	}
	each := 3 + 2*float64(len(n.Args))
	for _, part := range ir.Nodes(n.Exprs[0]) {
		if len(part.Args) > 0 {
			each += ofScalar(part).ops
		}
	}
	d.ops += each * float64(k.Lanes)
	d.latency += d.ops / 3
	return d
}
