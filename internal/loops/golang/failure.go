package golang

// This file handles the paths that a model leaves out. Where the sizes and scalar arguments decide on one, the model
// assumes that it is not taken. Where data does, and the function fails there, the model has a run-time error.

import (
	"go/ast"
	"slices"
	"strings"

	"github.com/scandetect/scandetect/internal/loops"
	"github.com/scandetect/scandetect/lang/ir"
)

// The ways in which a function fails.
const (
	panics         = "panics"
	panicsWhenFull = "panics or uses spare capacity"
	returnsError   = "returns an error"
)

// mentionsFailure reports whether a reason says that the function fails.
func mentionsFailure(reason string) bool {
	return strings.Contains(reason, panics) || strings.Contains(reason, returnsError)
}

// require leaves the runs in which a condition fails out of the model.
func (l *lowering) require(condition *ir.Expr, otherwise string) {
	switch {
	case condition == ir.Truth(true):
	case slices.Contains(l.faulting, l.pos()) && mentionsFailure(otherwise):
		if otherwise == returnsError {
			l.translation.Rejects = new(l.pos())
		}
		l.discard(number{ir.Check(integer(0), condition, "the function "+otherwise)})
	default:
		l.emit(&loops.Require{Pos: l.pos(), Condition: condition, Otherwise: otherwise}, condition)
	}
}

// abandon leaves the runs that come here out of the model.
func (l *lowering) abandon(because string) {
	l.require(ir.Truth(false), because)
	l.ended = true
}

// fatal lists the functions of the standard library that never return.
var fatal = []string{"os.Exit", "log.Fatal", "log.Fatalf", "log.Fatalln", "log.Panic", "log.Panicf", "log.Panicln"}

// failure says how a statement surely ends a path that the model leaves out, or returns "".
func (l *lowering) failure(s ast.Stmt) string {
	switch s := s.(type) {
	case *ast.ExprStmt:
		if call, ok := ast.Unparen(s.X).(*ast.CallExpr); ok {
			if l.builtinName(call) == "panic" {
				return panics
			}
			if callee := l.staticCallee(call); callee != nil && slices.Contains(fatal, callee.FullName()) {
				return "calls " + callee.FullName()
			}
		}
	case *ast.ReturnStmt:
		results, last := l.frame.signature.Results(), len(s.Results)-1
		complete := last >= 0 && last == results.Len()-1 && !l.inLoneLoop()
		if complete && isError(results.At(last).Type()) && l.isNewError(s.Results[last]) {
			return returnsError
		}
	}
	return ""
}

// isNewError reports whether an expression is one of the usual ways to signal failure: a value of a concrete type, a
// variable of a package, or a new message.
func (l *lowering) isNewError(e ast.Expr) bool {
	if isNil := l.pkg.Info.Types[e].IsNil(); isNil || !isError(l.typeOf(e)) {
		return !isNil
	}
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		return l.pkg.Info.Uses[e].Parent() == l.pkg.Types.Scope()
	case *ast.SelectorExpr:
		return l.pkg.Info.Selections[e] == nil
	case *ast.CallExpr:
		callee := l.staticCallee(e)
		return callee != nil && slices.Contains([]string{"errors.New", "fmt.Errorf"}, callee.FullName())
	}
	return false
}
