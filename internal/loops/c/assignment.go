package c

import (
	"strings"

	"modernc.org/cc/v4"

	"github.com/scandetect/scandetect/lang/ir"
)

func (l *lowering) assignment(e *cc.AssignmentExpression, isUsed bool) value {
	target, op := func() *object { return l.object(e.UnaryExpression) }, strings.TrimSuffix(e.Token.SrcStr(), "=")
	if op == "" {
		return l.assign(target, e.AssignmentExpression, isUsed)
	}
	o, right := l.sides(target, e.AssignmentExpression)
	return l.store(o, l.operate(op, l.load(o), right), isUsed)
}

// sides evaluates the right side of an assignment and then its target.
func (l *lowering) sides(target func() *object, source cc.ExpressionNode) (o *object, v value) {
	v = l.value(source)
	if effects := l.Nested(func() { o = target() }); len(effects) > 0 {
		v = l.hold(v)
		l.Emit(effects...)
	}
	return o, v
}

func (l *lowering) assign(target func() *object, source cc.ExpressionNode, isUsed bool) value {
	if call := allocation(source); call != nil && l.isLibrary(call) {
		o := target()
		return l.store(o, l.newMemory(o, call), isUsed)
	}
	o, v := l.sides(target, source)
	return l.store(o, v, isUsed)
}

// step is ++ or --.
func (l *lowering) step(operand cc.ExpressionNode, op cc.Token, isUsed, isPostfix bool) value {
	o := l.object(operand)
	before := l.load(o)
	after := l.operate(op.SrcStr()[:1], before, value{number: ir.Number(ir.Int32, 1)})
	if !isUsed || !isPostfix {
		return l.store(o, after, isUsed)
	}
	before = l.hold(before)
	l.store(o, after, false)
	return before
}
