package golang

import (
	"go/ast"
	"go/token"
	"go/types"

	"github.com/scandetect/scandetect/lang/ir"
)

func (l *lowering) assignment(s *ast.AssignStmt) {
	if s.Tok == token.ASSIGN || s.Tok == token.DEFINE {
		l.assignAll(s.Lhs, s.Rhs)
		return
	}
	op := s.Tok - token.ADD_ASSIGN + token.ADD // the two lists of tokens are in one order
	l.update(s.Lhs[0], op, func(number) number { return l.number(s.Rhs[0]) })
}

func (l *lowering) step(s *ast.IncDecStmt) {
	op := token.ADD
	if s.Tok == token.DEC {
		op = token.SUB
	}
	l.update(s.X, op, func(old number) number {
		return number{ir.Number(old[0].Type, 1), ir.Number(old[0].Type, 0)}[:len(old)]
	})
}

// update lowers `target op= right`.
func (l *lowering) update(target ast.Expr, op token.Token, right func(old number) number) {
	storage := l.operand(target)
	old, ok := load(storage).(number)
	if !ok {
		l.refuseOperand(target)
	}
	l.store(storage, l.operate(op, old, right(old)))
}

func (l *lowering) declarationStatement(decl *ast.GenDecl) {
	if decl.Tok != token.VAR {
		return
	}
	for _, s := range decl.Specs {
		spec := s.(*ast.ValueSpec)
		var names []ast.Expr
		for _, name := range spec.Names {
			if names = append(names, name); len(spec.Values) == 0 {
				object := l.pkg.Info.Defs[name]
				l.frame.variables[object] = l.zero(sourceName(object), object.Type())
			}
		}
		if len(spec.Values) > 0 {
			l.assignAll(names, spec.Values)
		}
	}
}

func isBlank(e ast.Expr) bool {
	name, ok := ast.Unparen(e).(*ast.Ident)
	return e == nil || ok && name.Name == "_"
}

// declaredBy returns the variable that the left side of an assignment declares, or nil.
func (l *lowering) declaredBy(e ast.Expr) types.Object {
	name, _ := e.(*ast.Ident)
	return l.pkg.Info.Defs[name]
}

// storageOf returns the storage that the left side of an assignment denotes, or nil if it is blank or new.
func (l *lowering) storageOf(e ast.Expr) operand {
	if isBlank(e) || l.declaredBy(e) != nil {
		return nil
	}
	return l.operand(e)
}

// assignAll lowers an assignment or a declaration. All operands are evaluated before anything is stored.
func (l *lowering) assignAll(left, right []ast.Expr) {
	targets, wanted := make([]operand, len(left)), make([]types.Type, len(left))
	for k, e := range left {
		if targets[k] = l.storageOf(e); !isBlank(e) {
			wanted[k] = l.typeOf(e)
		}
	}
	if len(left) == 1 && l.assignMade(targets[0], right[0]) {
		return
	}
	values := l.valuesAs(right, wanted)
	if l.swap(targets, values) {
		return
	}
	holders := len(l.holders)
	for k, target := range targets {
		if len(left) > 1 && target != nil {
			for later := k + 1; later < len(left); later++ {
				targets[later], values[later] = l.anchor(targets[later]), l.hold(values[later])
			}
			break
		}
	}
	held := len(l.holders)
	for k, e := range left {
		l.put(e, targets[k], values[k])
	}
	l.holders = append(l.holders[:holders], l.holders[held:]...)
}

// put gives a value to the left side of an assignment, whose storage is known.
func (l *lowering) put(left ast.Expr, storage, value operand) {
	switch {
	case storage != nil:
		l.store(storage, value)
	case isBlank(left):
		l.discard(value)
	default:
		l.bind(l.declaredBy(left), value)
	}
}

// assignMade lowers `s = append(s, …)` and `grid[i] = make(…)`, and reports whether the assignment is either.
func (l *lowering) assignMade(target operand, right ast.Expr) bool {
	call, ok := ast.Unparen(right).(*ast.CallExpr)
	if !ok {
		return false
	}
	if s, ok := target.(*slice); ok && l.builtinName(call) == "append" {
		l.checkAssignable(s)
		l.storeSlice(s, l.appendTo(call, s))
		return true
	}
	if row, ok := target.(view); ok && l.builtinName(call) == "make" {
		length, capacity := l.madeSize(call)
		if l.makeRow(row, length); length != capacity {
			row.array.growth.unknown = true
		}
		return true
	}
	return false
}
