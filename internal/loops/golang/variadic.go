package golang

// This file lowers variadic calls. Numbers are gathered in a new array. Slices, which no array can hold, are kept as a
// tuple, and the loops over them are unrolled.

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/scandetect/scandetect/lang/ir"
)

// variadicArguments returns a value for each parameter, of which the last gathers the remaining arguments.
func (l *lowering) variadicArguments(call *ast.CallExpr, wanted []types.Type) []operand {
	last := len(wanted) - 1
	shape, stored := l.layoutOf(wanted[last])
	if !stored || len(call.Args) < len(wanted) || l.givesSeveral(call.Args[0]) {
		l.refuse(call, codeCall, "this call of the variadic function %s is not modelled", excerpt(call.Fun))
	}
	element := l.underlying(wanted[last]).(*types.Slice).Elem()
	wanted = append(wanted[:last], slices.Repeat([]types.Type{element}, len(call.Args)-last)...)
	values := l.valuesAs(call.Args, wanted)
	rest := slices.Clone(values[last:])
	if slices.Contains(shape.extents[1:], anyLength) {
		for k, value := range rest {
			rest[k] = l.hold(value)
		}
		return append(values[:last], tuple(rest))
	}
	gathered := l.newArray("", shape, integer(int64(len(rest))))
	for k, value := range rest {
		l.store(gathered.at(integer(int64(k))), value)
	}
	return append(values[:last], gathered)
}

func (l *lowering) givesSeveral(e ast.Expr) bool {
	_, several := l.pkg.Info.TypeOf(e).(*types.Tuple)
	return several
}

// gathered returns the slices of the variadic parameter that e names, if it is one.
func (l *lowering) gathered(e ast.Expr) (tuple, bool) {
	name, _ := ast.Unparen(e).(*ast.Ident)
	list, ok := l.frame.variables[l.pkg.Info.Uses[name]].(tuple)
	return list, ok
}

func (l *lowering) pick(gathered tuple, index ast.Expr) operand {
	k := l.int(index)
	if k.Op != ir.OpConst || k.Value.Int() < 0 || k.Value.Int() >= int64(len(gathered)) {
		l.refuse(index, codeCall, "which of the variadic slices this is, is not known")
	}
	return gathered[k.Value.Int()]
}

// unrollRange lowers a range over variadic slices, and reports whether the loop is one.
func (l *lowering) unrollRange(s *ast.RangeStmt) bool {
	gathered, ok := l.gathered(s.X)
	if !ok || s.Tok == token.ASSIGN || jumps(s.Body) {
		return false
	}
	for k, value := range gathered {
		if !isBlank(s.Key) {
			l.bind(l.declaredBy(s.Key), number{integer(int64(k))})
		}
		if !isBlank(s.Value) {
			l.bind(l.declaredBy(s.Value), value)
		}
		l.list(s.Body.List)
	}
	return true
}

// unrollFor lowers `for i := c; i < len(variadic); i++`, and reports whether the loop has that form.
func (l *lowering) unrollFor(s *ast.ForStmt) bool {
	init, declares := s.Init.(*ast.AssignStmt)
	test, compares := s.Cond.(*ast.BinaryExpr)
	step, steps := s.Post.(*ast.IncDecStmt)
	if !declares || !compares || !steps || len(init.Lhs) > 1 || test.Op != token.LSS || step.Tok != token.INC {
		return false
	}
	limit, isCall := test.Y.(*ast.CallExpr)
	if !isCall || l.builtinName(limit) != "len" || l.pkg.Info.Types[init.Rhs[0]].Value == nil || jumps(s.Body) {
		return false
	}
	counter := l.declaredBy(init.Lhs[0])
	isCounter := func(e ast.Expr) bool {
		name, ok := e.(*ast.Ident)
		return ok && l.pkg.Info.Uses[name] == counter
	}
	gathered, ok := l.gathered(limit.Args[0])
	eachModified(l.pkg.Info, s.Body, func(object types.Object) { ok = ok && object != counter })
	if !ok || !isCounter(test.X) || !isCounter(step.X) {
		return false
	}
	for k := l.int(init.Rhs[0]).Value.Int(); k < int64(len(gathered)) && !l.ended; k++ {
		l.frame.variables[counter] = number{integer(k)}
		l.countStatement()
		l.list(s.Body.List)
	}
	return true
}

// jumps reports whether a block has any break, continue, goto or fallthrough.
func jumps(body *ast.BlockStmt) bool {
	for n := range ast.Preorder(body) {
		if _, ok := n.(*ast.BranchStmt); ok {
			return true
		}
	}
	return false
}
