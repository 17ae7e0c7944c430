package golang

import (
	"go/ast"
	"go/token"
	"slices"

	"github.com/scandetect/scandetect/internal/loops"
	"github.com/scandetect/scandetect/lang/ir"
)

// target is a loop or a switch, which break can leave.
type target struct {
	name   string // its label in the source
	label  string
	isLoop bool
	left   bool // by a break
}

// list lowers statements as far as they can be reached. If they end in failure, what leads up to that does not matter.
func (l *lowering) list(statements []ast.Stmt) {
	last := len(statements) - 1
	if last > 0 && !slices.ContainsFunc(statements[:last], isCompound) && l.failure(statements[last]) != "" {
		statements = statements[last:]
	}
	for _, s := range statements {
		if !l.ended {
			l.statement(s)
		}
	}
}

func isCompound(s ast.Stmt) bool {
	switch s.(type) {
	case *ast.AssignStmt, *ast.DeclStmt, *ast.ExprStmt, *ast.IncDecStmt:
		return false
	}
	return true
}

func (l *lowering) statement(s ast.Stmt) { l.labelled(s, "") }

func (l *lowering) optional(s ast.Stmt) {
	if s != nil {
		l.statement(s)
	}
}

func (l *lowering) labelled(s ast.Stmt, name string) {
	at, disturbed := l.at, l.disturbed
	l.at, l.disturbed = s.Pos(), nil
	defer func() { l.at, l.disturbed = at, disturbed }()

	if because := l.failure(s); because != "" {
		l.abandon(because)
		return
	}
	switch s := s.(type) {
	case *ast.EmptyStmt:
	case *ast.LabeledStmt:
		l.labelled(s.Stmt, s.Label.Name)
	case *ast.BlockStmt:
		l.list(s.List)
	case *ast.DeclStmt:
		l.declarationStatement(s.Decl.(*ast.GenDecl))
	case *ast.AssignStmt:
		l.assignment(s)
	case *ast.IncDecStmt:
		l.step(s)
	case *ast.ExprStmt:
		l.discard(l.value(s.X))
	case *ast.IfStmt:
		l.ifStatement(s)
	case *ast.SwitchStmt:
		l.switchStatement(s, name)
	case *ast.ForStmt:
		l.forStatement(s, name)
	case *ast.RangeStmt:
		l.rangeStatement(s, name)
	case *ast.BranchStmt:
		l.branch(s)
	case *ast.ReturnStmt:
		l.returnStatement(s)
	case *ast.DeferStmt:
		l.refuse(s, codeStatement, "defer is not modelled")
	case *ast.TypeSwitchStmt:
		l.refuse(s, codeStatement, "a switch on types is not modelled")
	default:
		l.refuse(s, codeStatement, "goroutines and channels are not modelled")
	}
}

// begin lowers the statement that may open a compound one, and readies the slices that the rest assigns.
func (l *lowering) begin(compound, init ast.Stmt) {
	l.optional(init)
	l.prepareSlices(compound)
}

// fork emits a choice between two pieces of code. One that a constant condition rules out is not lowered.
func (l *lowering) fork(condition *ir.Expr, then, otherwise func()) {
	switch condition {
	case ir.Truth(true):
		then()
	case ir.Truth(false):
		otherwise()
	default:
		choice := &loops.If{Pos: l.pos(), Condition: condition}
		l.emit(choice, condition)
		var thenEnded, elseEnded bool
		choice.Then, thenEnded = l.apart(then)
		choice.Else, elseEnded = l.apart(otherwise)
		l.ended = l.ended || thenEnded && elseEnded
	}
}

func (l *lowering) ifStatement(s *ast.IfStmt) {
	l.begin(s, s.Init)
	l.fork(l.number(s.Cond)[0], func() { l.list(s.Body.List) }, func() { l.optional(s.Else) })
}

// within runs build with one more target for break.
func (l *lowering) within(t *target, build func()) {
	f := l.frame
	f.targets = append(f.targets, t)
	build()
	f.targets = f.targets[:len(f.targets)-1]
}

func (l *lowering) switchStatement(s *ast.SwitchStmt, name string) {
	l.begin(s, s.Init)
	var tag number
	if s.Tag != nil {
		tag = l.keepAll(l.number(s.Tag))
	}
	t := &target{name: name, label: l.newLabel()}
	code, ended := l.apart(func() { l.within(t, func() { l.cases(s.Body.List, 0, tag) }) })
	if t.left {
		l.emit(&loops.Block{Pos: l.pos(), Label: t.label, Body: code})
	} else if !l.ended {
		l.code, l.ended = append(l.code, code...), ended
	}
}

// cases lowers the clauses of a switch from the given one on, as a chain of ifs that ends with the default.
func (l *lowering) cases(clauses []ast.Stmt, from int, tag number) {
	if from == len(clauses) {
		if k := slices.IndexFunc(clauses, func(s ast.Stmt) bool { return s.(*ast.CaseClause).List == nil }); k >= 0 {
			l.clause(clauses[k:])
		}
		return
	}
	l.fork(l.matches(clauses[from].(*ast.CaseClause).List, tag),
		func() { l.clause(clauses[from:]) }, func() { l.cases(clauses, from+1, tag) })
}

// matches returns whether any of the expressions of a case equals the tag or, if there is none, is true.
func (l *lowering) matches(list []ast.Expr, tag number) *ir.Expr {
	found := ir.Truth(false)
	for _, e := range list {
		found = l.shortCircuit(token.LOR, found, func() *ir.Expr {
			if tag == nil {
				return l.number(e)[0]
			}
			return l.operate(token.EQL, tag, l.number(e))[0]
		})
	}
	return found
}

// clause lowers the first of some clauses, and those that it falls through to.
func (l *lowering) clause(clauses []ast.Stmt) {
	body := clauses[0].(*ast.CaseClause).Body
	l.list(body)
	for _, s := range body {
		for labelled, ok := s.(*ast.LabeledStmt); ok; labelled, ok = s.(*ast.LabeledStmt) {
			s = labelled.Stmt
		}
		if branch, ok := s.(*ast.BranchStmt); ok && branch.Tok == token.FALLTHROUGH {
			l.clause(clauses[1:])
		}
	}
}

func (l *lowering) branch(s *ast.BranchStmt) {
	if s.Tok == token.FALLTHROUGH {
		return
	}
	if s.Tok == token.GOTO {
		l.refuse(s, codeStatement, "goto is not modelled")
	}
	for _, t := range slices.Backward(l.frame.targets) {
		if s.Label != nil && s.Label.Name != t.name || s.Tok == token.CONTINUE && !t.isLoop {
			continue
		}
		if s.Tok == token.BREAK {
			t.left = true
			l.emit(&loops.Break{Pos: l.pos(), Label: t.label})
		} else {
			l.emit(&loops.Continue{Pos: l.pos(), Label: t.label})
		}
		l.ended = true
		return
	}
	l.leaveLoneLoop(nil)
}
