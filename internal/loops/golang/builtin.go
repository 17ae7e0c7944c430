package golang

import (
	"go/ast"
	"go/types"

	"github.com/scandetect/scandetect/lang/ir"
)

// builtinName returns the name of the builtin function that is called, or "".
func (l *lowering) builtinName(call *ast.CallExpr) string {
	if name, ok := ast.Unparen(call.Fun).(*ast.Ident); ok {
		if builtin, ok := l.pkg.Info.Uses[name].(*types.Builtin); ok {
			return builtin.Name()
		}
	}
	return ""
}

func (l *lowering) builtin(call *ast.CallExpr, name string) operand {
	args := call.Args
	if len(args) > 0 && l.givesSeveral(args[0]) {
		l.refuse(call, codeCall, "passing several results at once to %s is not modelled", name)
	}
	switch name {
	case "len":
		if gathered, ok := l.gathered(args[0]); ok {
			return number{integer(int64(len(gathered)))}
		}
		return number{l.settle(l.sequence(args[0])).len()}
	case "min":
		return l.extremeOf(ir.OpMin, args)
	case "max":
		return l.extremeOf(ir.OpMax, args)
	case "real":
		return l.partOf(args[0], 0)
	case "imag":
		return l.partOf(args[0], 1)
	case "complex":
		return number{l.number(args[0])[0], l.number(args[1])[0]}
	case "make":
		return l.make(call)
	case "append":
		return l.appendTo(call, nil)
	case "new":
		if l.pkg.Info.Types[args[0]].IsType() {
			return l.address(l.zero("", l.typeOf(args[0])))
		}
		return l.address(l.define("", l.value(args[0])))
	case "copy":
		to, from := l.keepView(l.sequence(args[0])), l.keepView(l.sequence(args[1]))
		n := l.keep(binary(ir.OpMin, to.len(), from.len()))
		l.copyElements(to, from, n)
		return number{n}
	case "clear":
		if v := l.keepView(l.sequence(args[0])); v.array != nil && len(v.row)+1 == len(v.array.extents) {
			l.count(v.len(), func(k *ir.Expr) { l.store(v.at(k), zeroNumber(v.array.layout)) })
			return tuple{}
		}
	}
	l.refuse(call, codeCall, "this call of %s is not modelled", name)
	return nil
}

func (l *lowering) extremeOf(op ir.Op, args []ast.Expr) number {
	result := l.number(args[0])[0]
	for _, arg := range args[1:] {
		result = binary(op, result, l.number(arg)[0])
	}
	return number{result}
}

// partOf returns one part of a complex number. The other is evaluated too.
func (l *lowering) partOf(e ast.Expr, part int) number {
	z := l.number(e)
	l.discard(number{z[1-part]})
	return number{z[part]}
}
