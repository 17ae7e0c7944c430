package golang

import (
	"go/ast"
	"go/types"
	"math"

	"github.com/scandetect/scandetect/internal/loops/internal/build"
	"github.com/scandetect/scandetect/lang/ir"
)

// library gives the functions of other packages that the IR's operations spell exactly, over the parts of their
// arguments.
var library = map[string]func(x ...*ir.Expr) number{
	"math.Abs":   unary(ir.OpAbs),
	"math.Sqrt":  unary(ir.OpSqrt),
	"math.Exp":   unary(ir.OpExp),
	"math.Log":   unary(ir.OpLog),
	"math.Sin":   unary(ir.OpSin),
	"math.Cos":   unary(ir.OpCos),
	"math.Tanh":  unary(ir.OpTanh),
	"math.Floor": unary(ir.OpFloor),
	"math.IsNaN": unary(ir.OpIsNaN),
	"math.Pow":   func(x ...*ir.Expr) number { return number{ir.Binary(ir.OpPow, x[0], x[1])} },
	"math.Max":   func(x ...*ir.Expr) number { return number{extreme(ir.OpMax, math.Inf(1), x[0], x[1])} },
	"math.Min":   func(x ...*ir.Expr) number { return number{extreme(ir.OpMin, math.Inf(-1), x[0], x[1])} },
	"math.Ceil":  func(x ...*ir.Expr) number { return number{build.Ceil(x[0])} },
	"math.Trunc": func(x ...*ir.Expr) number { return number{build.Trunc(x[0])} },
	"math.Round": func(x ...*ir.Expr) number { return number{build.Go.Round(x[0])} },
	"math.Dim":   func(x ...*ir.Expr) number { return number{ir.Binary(ir.OpMax, minus(x[0], x[1]), real64(0))} },
	"math.IsInf": func(x ...*ir.Expr) number { return number{isInf(x[0], x[1])} },
	"math.NaN":   func(...*ir.Expr) number { return number{real64(math.NaN())} },
	"math.Inf": func(x ...*ir.Expr) number {
		return number{choose(binary(ir.OpGe, x[0], integer(0)), real64(math.Inf(1)), real64(math.Inf(-1)))}
	},
	"math.Log10": func(x ...*ir.Expr) number {
		return number{ir.Binary(ir.OpMul, ir.Unary(ir.OpLog, x[0]), real64(math.Log10E))}
	},
	"math.Hypot":             hypot,
	"math/cmplx.Abs":         hypot,
	"math/bits.OnesCount":    onesCount,
	"math/bits.OnesCount8":   onesCount,
	"math/bits.OnesCount16":  onesCount,
	"math/bits.OnesCount32":  onesCount,
	"math/bits.OnesCount64":  onesCount,
	"math/cmplx.Conj":        func(x ...*ir.Expr) number { return complexNumber(number(x).complex().Conj()) },
	"math/bits.RotateLeft":   rotate,
	"math/bits.RotateLeft8":  rotate,
	"math/bits.RotateLeft16": rotate,
	"math/bits.RotateLeft32": rotate,
	"math/bits.RotateLeft64": rotate,
}

func unary(op ir.Op) func(...*ir.Expr) number {
	return func(x ...*ir.Expr) number { return number{ir.Unary(op, x[0])} }
}

// extreme is math.Max or math.Min. Unlike the builtins, they let the infinity that wins beat a NaN too.
func extreme(op ir.Op, winner float64, x, y *ir.Expr) *ir.Expr {
	builtin, inf := binary(op, x, y), real64(winner)
	ordinary := func(e *ir.Expr) bool { return e.Op == ir.OpConst && e != inf && !math.IsNaN(e.Value.Real()) }
	if ordinary(x) || ordinary(y) {
		return builtin
	}
	return ir.Select(ir.Binary(ir.OpOr, ir.Binary(ir.OpEq, x, inf), ir.Binary(ir.OpEq, y, inf)), inf, builtin)
}

func isInf(x, sign *ir.Expr) *ir.Expr {
	signed := choose(binary(ir.OpGt, sign, integer(0)), x,
		choose(binary(ir.OpLt, sign, integer(0)), ir.Unary(ir.OpNeg, x), ir.Unary(ir.OpAbs, x)))
	return ir.Binary(ir.OpEq, signed, real64(math.Inf(1)))
}

func hypot(x ...*ir.Expr) number { return number{build.Go.Hypot(x[0], x[1])} }

func onesCount(x ...*ir.Expr) number {
	return number{convert(ir.Int, fold(ir.Unary(ir.OpOnesCount, x[0])))}
}

func rotate(x ...*ir.Expr) number {
	width := int64(x[0].Type.Bits())
	left := binary(ir.OpBitAnd, convert(ir.Uint, x[1]), ir.Number(ir.Uint, width-1))
	right := minus(ir.Number(ir.Uint, width), left)
	return number{binary(ir.OpBitOr, binary(ir.OpShl, x[0], left), binary(ir.OpShr, x[0], right))}
}

// libraryCall lowers a call of a function whose body is not at hand.
func (l *lowering) libraryCall(call *ast.CallExpr, function *types.Func, args func() []operand) operand {
	switch function.FullName() {
	case "slices.Clone":
		return l.clone("", l.asView(args()[0]))
	case "slices.Max":
		return l.extremeElement(ir.OpMax, l.asView(args()[0]))
	case "slices.Min":
		return l.extremeElement(ir.OpMin, l.asView(args()[0]))
	}
	spelling, known := library[function.FullName()]
	if !known {
		l.refuse(call, codeCall, "the call of %s is not modelled", excerpt(call.Fun))
	}
	var parts []*ir.Expr
	for _, arg := range args() {
		parts = append(parts, arg.(number)...)
	}
	result := spelling(parts...)
	if !l.exactly {
		return number(ir.Map(result, ir.Rewriter((*ir.Expr).Spelt)))
	}
	l.doubtProducts(result, parts)
	return number(ir.Map(result, l.heldInMemory))
}

func (l *lowering) extremeElement(op ir.Op, v view) operand {
	v = l.keepView(v)
	best := l.define("", load(l.index(v, integer(0)))).(cell)
	l.count(v.len(), func(k *ir.Expr) {
		l.store(best, number{binary(op, best.parts[0].Read(), load(v.at(k)).(number)[0])})
	})
	return load(best)
}
