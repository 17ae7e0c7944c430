package c

import (
	"modernc.org/cc/v4"

	"github.com/scandetect/scandetect/internal/loops"
	"github.com/scandetect/scandetect/lang/ir"
)

// breakable runs work with new meanings for break and continue.
func (l *lowering) breakable(leave, repeat func(), work func()) {
	f := l.frame
	defer func(leave, repeat func()) { f.leave, f.repeat = leave, repeat }(f.leave, f.repeat)
	f.leave, f.repeat = leave, repeat
	work()
}

func (l *lowering) loop(n *cc.IterationStatement) {
	loop := &loops.Loop{Pos: l.Pos, Label: l.Fresh()}
	test, post := n.ExpressionList, n.ExpressionList2
	if n.Case == cc.IterationStatementFor {
		l.effect(n.ExpressionList)
		test, post = n.ExpressionList2, n.ExpressionList3
	}
	l.declare(n.Declaration)
	leave := func() { l.Emit(&loops.Break{Pos: l.Pos, Label: loop.Label}) }
	repeat := func() { l.Emit(&loops.Continue{Pos: l.Pos, Label: loop.Label}) }
	body := func() { l.breakable(leave, repeat, func() { l.statement(n.Statement) }) }
	switch l.Pos = loop.Pos; {
	case runsOnce(n):
		leave = func() { l.Jump(loop.Label) }
		repeat = leave
		body()
		l.Land(loop.Label)
		return
	case n.Case == cc.IterationStatementDo:
		next := l.Fresh()
		repeat = func() { l.Jump(next) }
		loop.Body = l.Nested(func() {
			body()
			l.Land(next)
			l.If(l.condition(test), nil, leave)
		})
	case steppedOperand(test) != nil:
		// In `i-- > 0` the test comes first and the step starts the body, so that the loop is seen to be counted.
		step, end := steppedOperand(test), l.Fresh()
		leave = func() { l.Jump(end) }
		l.deferred = step
		loop.Condition = l.pure(func() *ir.Expr { return l.condition(test) })
		l.deferred = nil
		loop.Post = l.Nested(func() { l.effect(post) })
		loop.Body = l.Nested(func() { l.effect(step); body() })
		l.Emit(loop)
		l.effect(step)
		l.Land(end)
		return
	default:
		loop.Post = l.Nested(func() { l.effect(post) })
		loop.Body = l.Nested(func() {
			if test != nil {
				l.Test(loop, func() *ir.Expr { return l.condition(test) })
			}
			body()
		})
	}
	l.Emit(loop)
}

// steppedOperand returns the i-- or i++ of a test that is just that, or compares it with a literal.
func steppedOperand(test cc.ExpressionNode) *cc.PostfixExpression {
	left, op, right := binary(bare(test))
	if operators[op].IsComparison() && wholeNumber.MatchString(cc.NodeSource(right)) {
		test = left
	}
	step, ok := bare(test).(*cc.PostfixExpression)
	if ok && (step.Case == cc.PostfixExpressionInc || step.Case == cc.PostfixExpressionDec) {
		if _, isName := bare(step.PostfixExpression).(*cc.PrimaryExpression); isName {
			return step
		}
	}
	return nil
}
