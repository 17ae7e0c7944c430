package golang

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"

	"github.com/scandetect/scandetect/internal/loops"
	"github.com/scandetect/scandetect/lang/ir"
)

// value lowers an expression. What it emits comes before the statement that will evaluate the result.
func (l *lowering) value(e ast.Expr) operand { return load(l.operand(e)) }

func (l *lowering) number(e ast.Expr) number {
	n, ok := l.value(e).(number)
	if !ok {
		l.refuseOperand(e)
	}
	return n
}

func (l *lowering) refuseOperand(e ast.Expr) {
	if _, ok := l.layoutOf(l.typeOf(e)); ok {
		l.refuse(e, codeType, "of a %s, only the length and the elements can be used", l.pkg.spell(l.typeOf(e)))
	}
	l.refuseType(e, l.typeOf(e))
}

func (l *lowering) int(e ast.Expr) *ir.Expr { return convert(ir.Int, l.number(e)[0]) }

// valueAs lowers an expression that is assigned to a variable of some type.
func (l *lowering) valueAs(e ast.Expr, t types.Type) operand {
	_, stored := l.layoutOf(t)
	switch isNil := l.pkg.Info.Types[e].IsNil(); {
	case isError(t):
		if l.isNewError(e) {
			l.abandon("makes an error")
		} else if !isNil {
			return l.assignable(l.value(e), t)
		}
		return noError{}
	case isNil && stored:
		return view{}
	case isNil:
		return opaque{of: t}
	}
	return l.assignable(l.value(e), t)
}

// assignable returns a value as a variable of some type would hold it.
func (l *lowering) assignable(value operand, t types.Type) operand {
	_, isNoError := value.(noError)
	if _, isInterface := l.underlying(t).(*types.Interface); isInterface && !(isNoError && isError(t)) {
		l.refuse(nil, codeType, "this makes a value of the type %s, which is not modelled", l.pkg.spell(t))
	}
	return value
}

func (l *lowering) operand(e ast.Expr) operand {
	if value := l.pkg.Info.Types[e].Value; value != nil {
		return l.constant(e, value)
	}
	switch e := e.(type) {
	case *ast.ParenExpr:
		return l.operand(e.X)
	case *ast.Ident:
		return l.named(e)
	case *ast.SelectorExpr:
		return l.selector(e)
	case *ast.StarExpr:
		return l.dereference(e.X, l.value(e.X))
	case *ast.IndexExpr:
		if _, instantiates := l.typeOf(e.X).(*types.Signature); instantiates {
			return l.operand(e.X)
		}
		if gathered, ok := l.gathered(e.X); ok {
			return l.pick(gathered, e.Index)
		}
		return l.index(l.sequence(e.X), l.number(e.Index)[0])
	case *ast.IndexListExpr:
		return l.operand(e.X)
	case *ast.SliceExpr:
		return l.subslice(e)
	case *ast.UnaryExpr:
		return l.unary(e)
	case *ast.BinaryExpr:
		return l.binary(e)
	case *ast.CallExpr:
		return l.call(e)
	case *ast.CompositeLit:
		return l.literal(e)
	case *ast.FuncLit:
		return closure{literal: e, scope: l.frame}
	}
	l.refuse(e, codeType, "%s is not modelled", excerpt(e))
	return nil
}

func (l *lowering) constant(e ast.Expr, value constant.Value) operand {
	if value.Kind() == constant.Unknown {
		l.refuse(e, codeType, "the value of %s is not known", excerpt(e))
	} else if value.Kind() == constant.String {
		return l.stringLiteral(e, constant.StringVal(value))
	}
	return constantNumber(value, l.layoutFor(e))
}

func (l *lowering) named(e *ast.Ident) operand {
	switch object := l.pkg.Info.Uses[e].(type) {
	case *types.Var:
		return l.variable(e, object)
	case *types.Func:
		return closure{function: object, typeArgs: l.resolveAll(l.pkg.Info.Instances[e].TypeArgs)}
	}
	return opaque{of: l.typeOf(e)}
}

func (l *lowering) resolveAll(list *types.TypeList) []types.Type {
	var resolved []types.Type
	for t := range list.Types() {
		resolved = append(resolved, l.resolve(t))
	}
	return resolved
}

func (l *lowering) selector(e *ast.SelectorExpr) operand {
	selection := l.pkg.Info.Selections[e]
	if _, isFunction := l.pkg.Info.Uses[e.Sel].(*types.Func); selection == nil && isFunction {
		return l.named(e.Sel)
	}
	if selection == nil || selection.Kind() != types.FieldVal {
		l.refuse(e, codeType, "%s is not modelled", excerpt(e))
	}
	found := l.follow(e, selection.Index())
	if _, hidden := found.(opaque); hidden {
		l.refuseType(e, l.typeOf(e))
	}
	return found
}

// follow returns what a path of fields leads to from the operand of a selector.
func (l *lowering) follow(e *ast.SelectorExpr, path []int) operand {
	o := l.operand(e.X)
	for _, field := range path {
		if p, ok := o.(pointer); ok {
			o = p.target()
		}
		r, ok := o.(*record)
		if !ok {
			l.refuseType(e.X, l.typeOf(e.X))
		}
		o = r.field(field)
	}
	return o
}

func (l *lowering) dereference(e ast.Expr, o operand) operand {
	p, ok := o.(pointer)
	if !ok {
		l.refuse(e, codeType, "what %s points to is not known", excerpt(e))
	}
	return p.target()
}

// address returns a pointer to some storage.
func (l *lowering) address(o operand) pointer {
	switch o := o.(type) {
	case cell:
		view{array: o.array}.pin()
		if o.array != nil {
			l.discard(load(o)) // taking the address of an element checks its subscripts
		}
	case *slice:
		l.asField(o)
	case view:
		l.refuse(nil, codeSlice, "the address of a slice that is no variable is not modelled")
	}
	return pointerTo(l.anchor(o))
}

func (l *lowering) unary(e *ast.UnaryExpr) operand {
	switch e.Op {
	case token.AND:
		return l.address(l.operand(e.X))
	case token.NOT:
		return number{not(l.number(e.X)[0])}
	case token.XOR:
		return number{complement(l.number(e.X)[0])}
	case token.SUB:
		return number(ir.Map(l.number(e.X), func(x *ir.Expr) *ir.Expr { return fold(ir.Unary(ir.OpNeg, x)) }))
	}
	return l.number(e.X) // unary plus; a channel is refused
}

func (l *lowering) binary(e *ast.BinaryExpr) number {
	switch {
	case e.Op == token.LAND || e.Op == token.LOR:
		return number{l.shortCircuit(e.Op, l.number(e.X)[0], func() *ir.Expr { return l.number(e.Y)[0] })}
	case l.pkg.Info.Types[e.Y].IsNil():
		return number{ir.Truth(l.isNil(e.X) == (e.Op == token.EQL))}
	case l.pkg.Info.Types[e.X].IsNil():
		return number{ir.Truth(l.isNil(e.Y) == (e.Op == token.EQL))}
	}
	return l.operate(e.Op, l.number(e.X), l.number(e.Y))
}

// isNil decides a comparison with nil. The model knows only the length of a slice, so it assumes some elements.
func (l *lowering) isNil(e ast.Expr) bool {
	switch o := l.value(e).(type) {
	case noError:
		return true
	case view:
		if o.array == nil {
			return true
		}
		l.require(binary(ir.OpLt, integer(0), l.settle(o).len()), "tests whether an empty slice is nil")
	case pointer:
		o.target()
	case closure:
	default:
		l.refuseType(e, l.typeOf(e))
	}
	return false
}

// shortCircuit lowers && and ||, whose right side may need statements of its own.
func (l *lowering) shortCircuit(operator token.Token, left *ir.Expr, rightSide func() *ir.Expr) *ir.Expr {
	op, neutral := ir.OpAnd, ir.Truth(true)
	if operator == token.LOR {
		op, neutral = ir.OpOr, ir.Truth(false)
	}
	if left == neutral {
		return rightSide()
	} else if left.Op == ir.OpConst {
		return left
	}
	var right *ir.Expr
	code, _ := l.apart(func() { right = rightSide() })
	if needed := left; len(code) > 0 {
		if op == ir.OpOr {
			needed = not(left)
		}
		l.emit(&loops.If{Pos: l.pos(), Condition: needed, Then: code}, needed)
	}
	if right == neutral {
		return left
	}
	return ir.Binary(op, left, right)
}
