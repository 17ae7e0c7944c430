package c

import (
	"modernc.org/cc/v4"

	"github.com/scandetect/scandetect/internal/loops"
	"github.com/scandetect/scandetect/internal/loops/internal/build"
	"github.com/scandetect/scandetect/lang/ir"
)

// value is a number, a structure, a pointer, or none for void. A comparison stays a bool until it is used as an int.
type value struct {
	number  *ir.Expr
	record  *object
	element *ctype
	address
}

func (v value) isNull() bool {
	return v.number != nil && v.number.Op == ir.OpConst && v.number.Value == 0
}

// value emits the effects of an expression, and returns its value just after them.
func (l *lowering) value(n cc.ExpressionNode) value { return l.evaluate(n, true) }

// effect emits the effects of an expression, which may be nil.
func (l *lowering) effect(n cc.ExpressionNode) {
	if n != nil {
		l.evaluate(n, false)
	}
}

func (l *lowering) number(n cc.ExpressionNode) *ir.Expr { return l.numberOf(l.value(n)) }

func (l *lowering) numberOf(v value) *ir.Expr {
	if v.number == nil {
		panic(l.refusal(build.Pointer, "this is not a number"))
	}
	return v.number
}

func (l *lowering) integer(n cc.ExpressionNode) *ir.Expr { return l.integerOf(l.value(n)) }

func (l *lowering) integerOf(v value) *ir.Expr {
	switch number := l.numberOf(v); {
	case number.Type.IsReal():
		panic(l.refusal(build.Type, "a real is used where an integer is needed"))
	case number.Type == ir.Bool:
		return convert(ir.Int32, number)
	default:
		return number
	}
}

// condition takes every pointer as true: one that is modelled points to an array.
func (l *lowering) condition(n cc.ExpressionNode) *ir.Expr {
	v := l.value(n)
	if v.storage != nil {
		return l.nonNull(v)
	}
	return convert(ir.Bool, l.numberOf(v))
}

func (l *lowering) nonNull(p value) *ir.Expr {
	if p.mayBeNull || p.storage.IsArgument() && (len(p.subscripts) > 1 || p.alone && len(p.subscripts) > 0) {
		panic(l.refusal(build.Pointer, "this tests a pointer that may be NULL, or that is an element of an array"))
	}
	return ir.Truth(true)
}

// pure returns the result of work, which must have no effects.
func (l *lowering) pure(work func() *ir.Expr) (result *ir.Expr) {
	if len(l.Nested(func() { result = work() })) > 0 {
		panic(l.refusal(build.Statement, "an expression with effects or calls is not modelled here"))
	}
	return result
}

func (l *lowering) pureInteger(n cc.ExpressionNode) *ir.Expr {
	return l.pure(func() *ir.Expr { return l.integer(n) })
}

func (l *lowering) hold(v value) value {
	if v.number != nil {
		v.number = l.Hold(v.number)
	}
	if v.record != nil {
		copied := l.newObject(&declaration{}, v.record.typ, loops.Local)
		v = l.store(copied, v, true)
	}
	v.subscripts = ir.Map(v.subscripts, l.Hold)
	return v
}

// operands evaluates expressions from left to right, keeping each value safe from the effects of the later ones.
func (l *lowering) operands(nodes ...cc.ExpressionNode) []value {
	values := make([]value, len(nodes))
	for k, n := range nodes {
		if effects := l.Nested(func() { values[k] = l.value(n) }); len(effects) > 0 {
			for earlier := range k {
				values[earlier] = l.hold(values[earlier])
			}
			l.Emit(effects...)
		}
	}
	return values
}
