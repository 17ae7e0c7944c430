package c

import (
	"modernc.org/cc/v4"

	"github.com/scandetect/scandetect/internal/loops/internal/build"
	"github.com/scandetect/scandetect/lang/ir"
)

// bare strips what only wraps an expression.
func bare(n cc.ExpressionNode) cc.ExpressionNode {
	for {
		switch e := n.(type) {
		case *cc.ConstantExpression:
			n = e.ConditionalExpression
		case *cc.PrimaryExpression:
			if e.Case != cc.PrimaryExpressionExpr {
				return n
			}
			n = e.ExpressionList
		default:
			return n
		}
	}
}

// binary takes apart any expression with an operator between two operands, but for an assignment.
func binary(n cc.ExpressionNode) (left cc.ExpressionNode, op string, right cc.ExpressionNode) {
	switch e := n.(type) {
	case *cc.MultiplicativeExpression:
		return e.MultiplicativeExpression, e.Token.SrcStr(), e.CastExpression
	case *cc.AdditiveExpression:
		return e.AdditiveExpression, e.Token.SrcStr(), e.MultiplicativeExpression
	case *cc.ShiftExpression:
		return e.ShiftExpression, e.Token.SrcStr(), e.AdditiveExpression
	case *cc.RelationalExpression:
		return e.RelationalExpression, e.Token.SrcStr(), e.ShiftExpression
	case *cc.EqualityExpression:
		return e.EqualityExpression, e.Token.SrcStr(), e.RelationalExpression
	case *cc.AndExpression:
		return e.AndExpression, "&", e.EqualityExpression
	case *cc.ExclusiveOrExpression:
		return e.ExclusiveOrExpression, "^", e.AndExpression
	case *cc.InclusiveOrExpression:
		return e.InclusiveOrExpression, "|", e.ExclusiveOrExpression
	case *cc.LogicalAndExpression:
		return e.LogicalAndExpression, "&&", e.InclusiveOrExpression
	case *cc.LogicalOrExpression:
		return e.LogicalOrExpression, "||", e.LogicalAndExpression
	}
	return nil, "", nil
}

func (l *lowering) evaluate(n cc.ExpressionNode, isUsed bool) value {
	defer l.Descend()()
	switch e := bare(n).(type) {
	case *cc.ExpressionList:
		for ; e.ExpressionList != nil; e = e.ExpressionList {
			l.effect(e.AssignmentExpression)
		}
		return l.evaluate(e.AssignmentExpression, isUsed)
	case *cc.AssignmentExpression:
		return l.assignment(e, isUsed)
	case *cc.ConditionalExpression:
		return l.conditional(e, isUsed)
	case *cc.CastExpression:
		return l.cast(e)
	case *cc.UnaryExpression:
		return l.unary(e, isUsed)
	case *cc.PostfixExpression:
		switch e.Case {
		case cc.PostfixExpressionCall:
			return l.call(e)
		case cc.PostfixExpressionInc, cc.PostfixExpressionDec:
			if e == l.deferred {
				return l.value(e.PostfixExpression)
			}
			return l.step(e.PostfixExpression, e.Token, isUsed, true)
		}
		return l.load(l.object(e))
	case *cc.PrimaryExpression:
		if e.Case == cc.PrimaryExpressionIdent {
			return l.load(l.object(e))
		}
		return value{number: l.literal(e)}
	default:
		left, op, right := binary(e)
		switch op {
		case "":
			panic(l.refusal(build.Statement, "this kind of expression is not modelled"))
		case "&&", "||":
			return value{number: l.logical(left, op, right)}
		}
		both := l.operands(left, right)
		return l.operate(op, both[0], both[1])
	}
}

// object returns what an lvalue designates.
func (l *lowering) object(n cc.ExpressionNode) *object {
	defer l.Descend()()
	if p, isElement := l.elementAddress(n); isElement {
		return l.dereference(p)
	}
	switch e := bare(n).(type) {
	case *cc.PrimaryExpression:
		if e.Case == cc.PrimaryExpressionIdent {
			return l.named(e.Token.SrcStr())
		}
	case *cc.PostfixExpression:
		switch e.Case {
		case cc.PostfixExpressionSelect:
			if record := l.value(e.PostfixExpression).record; record != nil {
				return l.member(record, e.Token2.SrcStr())
			}
		case cc.PostfixExpressionPSelect:
			return l.member(l.dereference(l.value(e.PostfixExpression)), e.Token2.SrcStr())
		}
	}
	panic(l.refusal(build.Statement, "this is not a variable, an element or a member"))
}

// elementAddress returns p for *p, and p+i for p[i].
func (l *lowering) elementAddress(n cc.ExpressionNode) (p value, isElement bool) {
	switch e := bare(n).(type) {
	case *cc.UnaryExpression:
		if e.Case == cc.UnaryExpressionDeref {
			return l.value(e.CastExpression), true
		}
	case *cc.PostfixExpression:
		if e.Case == cc.PostfixExpressionIndex {
			both := l.operands(e.PostfixExpression, e.ExpressionList)
			return l.operate("+", both[0], both[1]), true
		}
	}
	return p, false
}

func (l *lowering) unary(e *cc.UnaryExpression, isUsed bool) value {
	switch e.Case {
	case cc.UnaryExpressionInc, cc.UnaryExpressionDec:
		return l.step(e.UnaryExpression, e.Token, isUsed, false)
	case cc.UnaryExpressionAddrof:
		return l.addressOf(e.CastExpression)
	case cc.UnaryExpressionDeref:
		return l.load(l.object(e))
	case cc.UnaryExpressionNot:
		return value{number: ir.Constants.Fold(ir.Unary(ir.OpNot, l.condition(e.CastExpression)))}
	case cc.UnaryExpressionPlus:
		return value{number: promote(l.number(e.CastExpression))}
	case cc.UnaryExpressionMinus:
		return value{number: ir.Constants.Fold(ir.Unary(ir.OpNeg, promote(l.number(e.CastExpression))))}
	case cc.UnaryExpressionCpl:
		return value{number: ir.Constants.Fold(build.Against(ir.OpXor, promote(l.integer(e.CastExpression)), -1))}
	case cc.UnaryExpressionSizeofType, cc.UnaryExpressionSizeofExpr:
		return value{number: convert(ir.Uint, l.sizeOf(l.measured(e)))}
	}
	panic(l.refusal(build.Statement, "the operator "+e.Token.SrcStr()+" is not modelled"))
}

// measured returns the type whose size sizeof gives.
func (l *lowering) measured(e *cc.UnaryExpression) (t *ctype) {
	if e.TypeName != nil {
		return l.typeName(e.TypeName)
	}
	if star, ok := bare(e.UnaryExpression).(*cc.UnaryExpression); ok && star.Case == cc.UnaryExpressionDeref {
		if t = l.object(star.CastExpression).typ.element; t != nil { // the pointer need not point anywhere yet
			return t
		}
	}
	l.pure(func() *ir.Expr { t = l.object(e.UnaryExpression).typ; return nil })
	return t
}

func (l *lowering) cast(e *cc.CastExpression) value {
	switch t := l.typeName(e.TypeName); t.kind {
	case voidKind:
		l.effect(e.CastExpression)
		return value{}
	case numberKind:
		return value{number: convert(t.number, l.number(e.CastExpression))}
	case pointerKind:
		v := l.retyped(l.value(e.CastExpression), t.element)
		if v.isNull() || v.storage != nil && v.element.same(t.element) {
			return v
		}
		panic(l.refusal(build.Pointer, "this cast gives memory another type"))
	default:
		panic(l.unusable(t))
	}
}

func (l *lowering) logical(left cc.ExpressionNode, op string, right cc.ExpressionNode) *ir.Expr {
	first := l.condition(left)
	var second *ir.Expr
	effects := l.Nested(func() { second = l.condition(right) })
	if len(effects) == 0 {
		return ir.Constants.Fold(ir.Binary(operators[op], first, second))
	}
	result := l.Local("", ir.Bool)
	rest := func() { l.Emit(effects...); l.Set(result, second) }
	if op == "&&" {
		l.If(first, rest, func() { l.Set(result, ir.Truth(false)) })
	} else {
		l.If(first, func() { l.Set(result, ir.Truth(true)) }, rest)
	}
	return result.Read()
}

func (l *lowering) conditional(e *cc.ConditionalExpression, isUsed bool) value {
	if e.ExpressionList == nil {
		panic(l.refusal(build.Statement, "?: without its middle operand is not modelled"))
	}
	test := l.condition(e.LogicalOrExpression)
	if !isUsed {
		l.If(test, func() { l.effect(e.ExpressionList) }, func() { l.effect(e.ConditionalExpression) })
		return value{}
	}
	var yes, no *ir.Expr
	then := l.Nested(func() { yes = l.number(e.ExpressionList) })
	otherwise := l.Nested(func() { no = l.number(e.ConditionalExpression) })
	if yes.Type != ir.Bool || no.Type != ir.Bool {
		yes, no = balance(yes, no)
	}
	if len(then)+len(otherwise) == 0 {
		return value{number: ir.Constants.Fold(ir.Select(test, yes, no))}
	}
	result := l.Local("", yes.Type)
	l.If(test, func() { l.Emit(then...); l.Set(result, yes) }, func() { l.Emit(otherwise...); l.Set(result, no) })
	return value{number: result.Read()}
}

// operate applies an operator to numbers or pointers.
func (l *lowering) operate(op string, x, y value) value {
	switch {
	case x.storage == nil && y.storage == nil:
		return value{number: l.arithmetic(op, l.numberOf(x), l.numberOf(y))}
	case x.storage == nil && (op == "+" || op == "==" || op == "!="):
		return l.operate(op, y, x)
	case y.storage == nil && op == "+":
		return l.move(x, l.integerOf(y))
	case y.storage == nil && op == "-":
		return l.move(x, build.Sub(build.Int(0), l.integerOf(y)))
	case y.isNull() && (op == "==" || op == "!="):
		return value{number: l.arithmetic(op, l.nonNull(x), ir.Truth(false))}
	case x.storage != y.storage || len(x.subscripts) > 1 || len(x.subscripts) != len(y.subscripts):
		panic(l.refusal(build.Pointer, "this relates pointers that are not into one array of one dimension"))
	case x.alone:
		l.move(x, build.Int(0))
		return value{number: l.arithmetic(op, build.Int(0), build.Int(0))}
	}
	return value{number: l.arithmetic(op, convert(ir.Int, x.subscripts[0]), convert(ir.Int, y.subscripts[0]))}
}
