package golang

import (
	"go/ast"
	"go/types"
	"slices"

	"golang.org/x/tools/go/types/typeutil"

	"github.com/scandetect/scandetect/internal/loops"
)

// frame is one activation of a function: the one being modelled, or one that is inlined.
type frame struct {
	body      *ast.BlockStmt
	signature *types.Signature // as declared
	region    *region
	variables map[types.Object]operand
	scope     *frame // around a function literal

	caller *frame
	call   *ast.CallExpr
	label  string // of the block that a return leaves, once one does

	targets []*target // of break and continue, innermost last
	results []operand
	exits   []*exit
}

func (f *frame) outermost() *frame {
	for f.caller != nil {
		f = f.caller
	}
	return f
}

// outermostCall returns the call in the modelled function that led to f, or nil.
func (f *frame) outermostCall() (call *ast.CallExpr) {
	for ; f.caller != nil; f = f.caller {
		call = f.call
	}
	return call
}

func (l *lowering) staticCallee(call *ast.CallExpr) *types.Func {
	return typeutil.StaticCallee(l.pkg.Info, call)
}

func (l *lowering) call(call *ast.CallExpr) operand {
	if l.pkg.Info.Types[call.Fun].IsType() {
		return l.conversion(call)
	}
	if name := l.builtinName(call); name != "" {
		return l.builtin(call, name)
	}
	callee, receiver := l.callee(call)
	args := func() []operand { return l.arguments(call) }
	if callee.literal != nil {
		signature := l.typeOf(callee.literal).(*types.Signature)
		return l.inline(call, &frame{body: callee.literal.Body, signature: signature, scope: callee.scope}, nil, args())
	}
	decl := l.pkg.declaration(callee.function)
	if decl == nil {
		return l.libraryCall(call, callee.function, args)
	}
	l.enter(decl)
	signature := l.pkg.Info.Defs[decl.Name].(*types.Func).Signature()
	return l.inline(call, &frame{body: decl.Body, signature: signature}, callee.typeArgs, append(receiver, args()...))
}

// callee returns the function that is called and, for a method, its receiver.
func (l *lowering) callee(call *ast.CallExpr) (closure, []operand) {
	selector, _ := ast.Unparen(call.Fun).(*ast.SelectorExpr)
	selection := l.pkg.Info.Selections[selector]
	if selection == nil || selection.Kind() == types.FieldVal {
		callee, known := l.value(call.Fun).(closure)
		if !known {
			l.refuse(call, codeCall, "which function %s is, is not known", excerpt(call.Fun))
		}
		return callee, nil
	}
	method := selection.Obj().(*types.Func)
	if selection.Kind() != types.MethodVal || l.pkg.declaration(method) == nil {
		l.refuse(call, codeCall, "the call of %s is not modelled", excerpt(call.Fun))
	}
	path := selection.Index()
	receiver := l.follow(selector, path[:len(path)-1])
	_, isPointer := receiver.(pointer)
	_, wantsPointer := types.Unalias(method.Signature().Recv().Type()).(*types.Pointer)
	switch _, unknown := receiver.(opaque); {
	case unknown:
		l.refuseType(selector.X, l.typeOf(selector.X))
	case wantsPointer && !isPointer:
		receiver = l.address(receiver)
	case isPointer && !wantsPointer:
		receiver = l.dereference(selector.X, receiver)
	}
	typeArgs := l.resolveAll(namedReceiver(method.Signature()).TypeArgs())
	return closure{function: method, typeArgs: typeArgs}, []operand{load(receiver)}
}

// arguments returns a value for each parameter.
func (l *lowering) arguments(call *ast.CallExpr) []operand {
	signature := l.underlying(l.typeOf(call.Fun)).(*types.Signature)
	wanted := typesOf(signature.Params())
	if signature.Variadic() && !call.Ellipsis.IsValid() {
		return l.variadicArguments(call, wanted)
	}
	return l.valuesAs(call.Args, wanted)
}

func typesOf(variables *types.Tuple) []types.Type {
	list := make([]types.Type, variables.Len())
	for k := range list {
		list[k] = variables.At(k).Type()
	}
	return list
}

// valuesAs lowers the expressions, or the one call, that give values to variables of some types. A nil type is that
// of the blank identifier.
func (l *lowering) valuesAs(exprs []ast.Expr, wanted []types.Type) []operand {
	values := make([]operand, len(wanted))
	if len(exprs) != len(wanted) {
		results, ok := l.value(exprs[0]).(tuple)
		if !ok {
			l.refuse(exprs[0], codeType, "%s is not modelled", excerpt(exprs[0]))
		}
		copy(values, results)
	}
	for k, t := range wanted {
		switch {
		case values[k] == nil && t == nil:
			values[k] = l.value(exprs[k])
		case values[k] == nil:
			values[k] = l.valueAs(exprs[k], t)
		case t != nil:
			values[k] = l.assignable(values[k], t)
		}
	}
	return values
}

// inline lowers the body of a callee in place, and returns its results.
func (l *lowering) inline(call *ast.CallExpr, f *frame, typeArgs []types.Type, args []operand) operand {
	for active := l.frame; active != nil; active = active.caller {
		if active.body == f.body {
			l.refuse(call, codeCall, "%s is recursive", excerpt(call.Fun))
		}
	}
	l.countStatement()
	f.caller, f.call, f.region, f.variables = l.frame, call, l.region, map[types.Object]operand{}
	outerCode, outerEnded, at := l.code, l.ended, l.at
	declared, written, holders := len(l.function.Variables), len(l.written), len(l.holders)
	l.code, l.ended, l.frame = nil, false, f
	l.bindTypes(f.signature, typeArgs)
	for k, parameter := range parameters(f.signature) {
		l.bind(parameter, args[k])
	}
	results := l.functionBody()
	body, returns := l.code, len(f.exits) > 0
	l.code, l.ended, l.frame, l.at, l.holders = outerCode, outerEnded, f.caller, at, l.holders[:holders]
	if f.label != "" {
		l.emit(&loops.Block{Pos: l.pos(), Label: f.label, Body: body})
	} else if !l.ended {
		l.code = append(l.code, body...)
	}
	l.ended = l.ended || !returns

	for _, v := range l.written[written:] {
		own := !v.IsArgument() && slices.Contains(l.function.Variables[declared:], v)
		if !own && !slices.Contains(l.disturbed, v) {
			l.disturbed = append(l.disturbed, v)
		}
	}
	if len(results) == 1 {
		return results[0]
	}
	return tuple(results)
}

// parameters returns those of a function, after any receiver.
func parameters(signature *types.Signature) []*types.Var {
	list := slices.Collect(signature.Params().Variables())
	if signature.Recv() != nil {
		return append([]*types.Var{signature.Recv()}, list...)
	}
	return list
}

// bind declares a variable with a value. A constant that never changes needs no storage.
func (l *lowering) bind(object types.Object, value operand) {
	if n, ok := value.(number); !ok || l.modified[object] || !n.isConstant() {
		value = l.define(sourceName(object), value)
	}
	l.frame.variables[object] = value
}

func sourceName(object types.Object) string {
	if object.Name() == "_" {
		return ""
	}
	return object.Name()
}
