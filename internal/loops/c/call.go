package c

import (
	"strings"

	"modernc.org/cc/v4"

	"github.com/scandetect/scandetect/internal/loops"
	"github.com/scandetect/scandetect/internal/loops/internal/build"
	"github.com/scandetect/scandetect/lang/ir"
)

// callee returns the name that a call uses, or "".
func callee(call *cc.PostfixExpression) string {
	if name, ok := bare(call.PostfixExpression).(*cc.PrimaryExpression); ok && name.Case == cc.PrimaryExpressionIdent {
		return name.Token.SrcStr()
	}
	return ""
}

func arguments(call *cc.PostfixExpression) (nodes []cc.ExpressionNode) {
	for list := call.ArgumentExpressionList; list != nil; list = list.ArgumentExpressionList {
		nodes = append(nodes, list.AssignmentExpression)
	}
	return nodes
}

// isLibrary reports whether a call is of a function that the file does not define.
func (l *lowering) isLibrary(call *cc.PostfixExpression) bool {
	d := l.names.lookup(callee(call))
	if d == nil || d.declarator == nil || d.body != nil || d.isParameter {
		return d == nil
	}
	direct := d.declarator.DirectDeclarator
	isPrototype := direct.Case == cc.DirectDeclaratorFuncParam || direct.Case == cc.DirectDeclaratorFuncIdent
	global := l.file.globals.lookup(d.name)
	isNamed := direct.DirectDeclarator != nil && direct.DirectDeclarator.Case == cc.DirectDeclaratorIdent
	return isPrototype && isNamed && (global == nil || global.body == nil)
}

func (l *lowering) call(call *cc.PostfixExpression) value {
	name, before := callee(call), l.Pos
	defer func() { l.Pos = before }()
	if p := call.Position(); p.Filename == l.file.path && p.Line >= l.Pos.Line {
		l.Pos = l.file.at(p.Line, p.Column)
	}
	switch d := l.names.lookup(name); {
	case name != "" && l.isLibrary(call):
		return l.library(name, arguments(call))
	case d == nil || d.body == nil:
		panic(l.refusal(build.Call, "a call through a pointer is not modelled"))
	default:
		return l.inline(d, arguments(call))
	}
}

func (l *lowering) inline(d *declaration, nodes []cc.ExpressionNode) value {
	for f := l.frame; f != nil; f = f.caller {
		if f.function == d {
			panic(l.refusal(build.Call, d.name+" is recursive"))
		}
	}
	if len(nodes) != len(d.parameters) {
		panic(l.refusal(build.Call, "this call does not give "+d.name+" one argument for each parameter"))
	}
	values, caller, pos := l.operands(nodes...), l.frame, l.Pos
	l.frame = &frame{function: d, caller: caller, objects: map[*declaration]*object{}, labels: l.Fresh()}
	defer func() { l.frame = caller }()
	for k, p := range d.parameters {
		l.store(l.newLocal(p, l.parameterType(p, values[k])), values[k], false)
	}
	if t := l.resultType(d); t.kind != voidKind {
		l.frame.result = l.newLocal(&declaration{name: d.name}, t)
	}
	l.within(d.inner, func() { l.block(d.body) })
	l.Land(l.frame.labels)
	if l.Pos = pos; l.frame.result == nil {
		return value{}
	}
	return l.load(l.frame.result)
}

// parameterType lets a parameter such as a[n][m] take the rows of its argument, which must be as long.
func (l *lowering) parameterType(p *declaration, argument value) *ctype {
	t := l.typeOf(p)
	if t.kind != pointerKind || argument.storage == nil {
		return t
	}
	mine, theirs := t.element, argument.element
	for ; mine.kind == arrayKind && theirs.kind == arrayKind; mine, theirs = mine.element, theirs.element {
		if mine.length == nil || theirs.length == nil {
			return t
		}
		l.Require(ir.Binary(ir.OpEq, mine.length, theirs.length),
			"gives rows of one length to a function that takes another")
	}
	if !mine.same(theirs) {
		return t
	}
	return &ctype{kind: pointerKind, element: argument.element}
}

// plainName returns the function of the library that a builtin of gcc stands for, or else the name as it is.
func plainName(name string) string {
	switch plain := strings.TrimPrefix(name, "__builtin_"); plain {
	case "trap":
		return "abort"
	case "abort", "abs", "labs", "llabs", "memcpy", "memset":
		return plain
	}
	return name
}

// isBuiltin answers __has_builtin. It denies what is not modelled, so that a file falls back on plain C.
func isBuiltin(name string) bool {
	plain, isPrefixed := strings.CutPrefix(name, "__builtin_")
	_, isMathematical := build.Library[plain]
	isHint := plain == "expect" || plain == "unreachable" || plain == "prefetch"
	return isPrefixed && (isMathematical || isHint || plainName(name) != name)
}

func (l *lowering) library(name string, nodes []cc.ExpressionNode) value {
	switch name, count := plainName(name), len(nodes); {
	case name == "assert" && count == 1:
		l.Require(l.condition(nodes[0]), "fails an assertion")
	case endsProgram(name):
		l.Require(ir.Truth(false), "ends the program")
	case name == "__builtin_unreachable": // the program promises not to come here
	case name == "free" && count == 1, name == "__builtin_prefetch" && count > 0:
		l.effect(nodes[0])
	case (name == "memset" || name == "memcpy") && count == 3:
		l.copyMemory(name, nodes)
	case name == "__builtin_expect" && count == 2:
		return value{number: convert(ir.Int, l.number(nodes[0]))}
	case name == "abs" && count == 1:
		return value{number: ir.Unary(ir.OpAbs, convert(ir.Int32, l.number(nodes[0])))}
	case (name == "labs" || name == "llabs") && count == 1:
		return value{number: ir.Unary(ir.OpAbs, convert(ir.Int, l.number(nodes[0])))}
	default:
		return value{number: l.mathematical(name, nodes)}
	}
	return value{}
}

// mathematical models the functions of math.h.
func (l *lowering) mathematical(name string, nodes []cc.ExpressionNode) *ir.Expr {
	t, base := ir.Real, strings.TrimPrefix(name, "__builtin_")
	f, known := build.Library[base]
	if single, isSingle := strings.CutSuffix(base, "f"); !known && isSingle {
		t = ir.Real32
		f, known = build.Library[single]
	}
	var result *ir.Expr
	if known && f.Arity == len(nodes) {
		values := l.operands(nodes...)
		x, y := l.numberOf(values[0]), l.numberOf(values[f.Arity-1])
		isGeneric := strings.HasPrefix(base, "is") || l.file.globals.lookup("__type_generic_math") != nil
		if isGeneric && x.Type == ir.Real32 && y.Type == ir.Real32 {
			t = ir.Real32
		}
		result = f.Apply(convert(t, x), convert(t, y))
	}
	switch {
	case result == nil:
		panic(l.UnknownCall(l.Pos, name))
	case base == "isinf": // it gives the sign
		sign := build.Library["copysign"].Apply(ir.Number(t, 1), result.Args[0].Args[0])
		return ir.Select(result, convert(ir.Int32, sign), ir.Number(ir.Int32, 0))
	}
	return result
}

func endsProgram(name string) bool { return plainName(name) == "abort" || name == "exit" }

func isAllocator(name string) bool { return name == "malloc" || name == "calloc" }

// allocation returns the call of malloc or calloc that an expression is, under any cast.
func allocation(n cc.ExpressionNode) *cc.PostfixExpression {
	switch e := bare(n).(type) {
	case *cc.CastExpression:
		return allocation(e.CastExpression)
	case *cc.PostfixExpression:
		if e.Case == cc.PostfixExpressionCall && isAllocator(callee(e)) {
			return e
		}
	}
	return nil
}

// newMemory allocates an array for a pointer.
func (l *lowering) newMemory(pointer *object, call *cc.PostfixExpression) value {
	if pointer.typ.kind != pointerKind {
		panic(l.unusable(pointer.typ))
	}
	element := pointer.typ.element
	t := &ctype{kind: arrayKind, element: element, length: l.elementCount(element, arguments(call)...)}
	array := l.newObject(&declaration{name: pointer.storage.Name}, t, loops.Local)
	l.allocate(array.storage, t)
	array.storage.isAllocated = true
	return l.load(array)
}

// elementCount divides a product of sizes by the size of an element, which must be one of its factors.
func (l *lowering) elementCount(element *ctype, factors ...cc.ExpressionNode) *ir.Expr {
	size, count := l.sizeOf(element), build.Int(1)
	for len(factors) > 0 {
		n := bare(factors[0])
		factors = factors[1:]
		if left, op, right := binary(n); op == "*" {
			factors = append(factors, left, right)
		} else if factor := l.pureInteger(n); size != build.Int(1) && divides(size, factor) {
			size, count = build.Int(1), build.Mul(count, build.Div(factor, size))
		} else {
			count = build.Mul(factor, count)
		}
	}
	if size != build.Int(1) {
		panic(l.refusal(build.Pointer, "this size is not written as a multiple of the size of an element"))
	}
	return count
}

func divides(size, n *ir.Expr) bool {
	return size.Op == ir.OpConst && n.Op == ir.OpConst && size.Value > 0 && n.Value%size.Value == 0
}

// copyMemory models memcpy, and memset with zero, along one row of numbers.
func (l *lowering) copyMemory(name string, nodes []cc.ExpressionNode) {
	both := l.operands(nodes[0], nodes[1])
	to, from := l.hold(both[0]), l.hold(both[1])
	fits := name == "memset" && from.isNull() ||
		name == "memcpy" && from.storage != nil && to.storage != nil && from.element.same(to.element)
	if to.storage == nil || to.element.kind != numberKind || !fits {
		panic(l.refusal(build.Call, name+" is modelled only to clear or to copy a row of numbers"))
	}
	l.Count(l.elementCount(to.element, nodes[2]), func(k *ir.Expr) {
		source := from
		if from.storage != nil {
			source = l.load(l.dereference(l.move(from, k)))
		}
		l.store(l.dereference(l.move(to, k)), source, false)
	})
}
