package golang

import (
	"go/ast"
	"math"
	"slices"

	"github.com/scandetect/scandetect/lang/ir"
)

func (l *lowering) conversion(call *ast.CallExpr) operand {
	t, arg := l.typeOf(call), call.Args[0]
	if l.pkg.Info.Types[arg].IsNil() {
		return l.valueAs(arg, t)
	}
	shape := l.layoutFor(call)
	if value := l.pkg.Info.Types[arg].Value; value != nil && len(shape.extents) == 0 {
		return constantNumber(value, shape) // to a type parameter
	}
	if len(shape.extents) == 0 {
		return number(ir.Map(l.number(arg), func(x *ir.Expr) *ir.Expr { return l.convertPart(shape.part, x) }))
	}
	if from := l.layoutFor(arg); from.part != shape.part || !slices.Equal(from.extents, shape.extents) {
		l.refuse(call, codeType, "the conversion of %s to %s is not modelled",
			l.pkg.spell(l.typeOf(arg)), l.pkg.spell(t))
	}
	if l.isString(t) != l.isString(l.typeOf(arg)) {
		return l.cloneText(l.sequence(arg), shape)
	}
	return l.value(arg)
}

// convertPart converts a scalar. Go leaves a real that no integer of the type holds to the platform, so an exact model
// makes that a run-time error, after which the function itself has to run.
func (l *lowering) convertPart(t ir.Type, x *ir.Expr) *ir.Expr {
	if l.exactly && t.IsReal() && x.Type == t {
		return l.round(x)
	} else if !l.exactly || !x.Type.IsReal() || !t.IsInteger() {
		return convert(t, x)
	}
	low, high := 0.0, math.Ldexp(1, t.Bits())
	if t.IsSigned() {
		low, high = -high/2, high/2
	}
	bound := func(b float64) *ir.Expr { return ir.Const(x.Type, x.Type.Round(b)) }
	fits := allOf(binary(ir.OpGt, x, bound(low-1)), binary(ir.OpLt, x, bound(high)))
	return ir.Check(convert(t, x), fits, "the function converts a real that the integer type cannot hold")
}

// cloneText converts between a string and bytes. Even the empty string gives bytes that are not nil.
func (l *lowering) cloneText(v view, shape layout) view {
	if v.array == nil {
		return l.newArray("", shape, integer(0))
	}
	return l.clone("", v)
}
