package c

import (
	"modernc.org/cc/v4"

	"github.com/scandetect/scandetect/internal/loops"
	"github.com/scandetect/scandetect/internal/loops/internal/build"
	"github.com/scandetect/scandetect/lang/ir"
)

// lowering turns one function, or one loop, into the shared form.
type lowering struct {
	*build.Builder
	file    *file
	frame   *frame
	names   *scope
	shared  map[*declaration]*object
	used    []*storage
	uses    pointerUses
	isFinal bool // it is no trial pass

	counters      map[string]bool // of a part; their last values are not among its results
	onlyConstants bool
	deferred      *cc.PostfixExpression // a ++ or -- that is only read for now
}

// frame is one call of a function.
type frame struct {
	function      *declaration
	caller        *frame
	objects       map[*declaration]*object
	result        *object
	labels        string // starts each of its labels
	leave, repeat func() // what break and continue do
}

func (l *lowering) refusal(code, message string) *loops.Refusal {
	return l.Refusal(l.Pos, code, message)
}

// at moves to a token, unless it comes from a header.
func (l *lowering) at(t cc.Token) {
	if pos, own := l.file.position(t); own {
		l.Pos = pos
	}
}

func (l *lowering) within(names *scope, work func()) {
	before := l.names
	defer func() { l.names = before }()
	l.names = names
	work()
}

func (l *lowering) function(d *declaration) {
	for _, p := range d.parameters {
		l.parameter(p)
	}
	if t := l.resultType(d); t.kind != voidKind {
		l.frame.result = l.newObject(&declaration{name: "result"}, t, loops.Result)
	}
	l.names = d.inner
	l.block(d.body)
}

func (l *lowering) resultType(d *declaration) *ctype {
	t := l.typeOf(d).element
	if t == nil || t.kind == opaqueKind {
		panic(l.refusal(build.Type, d.name+" returns a type that is not modelled"))
	}
	return t
}

func (l *lowering) block(n *cc.CompoundStatement) {
	l.within(l.names, func() {
		for items := n.BlockItemList; items != nil; items = items.BlockItemList {
			switch item := items.BlockItem; item.Case {
			case cc.BlockItemDecl:
				l.declare(item.Declaration)
			case cc.BlockItemStmt:
				l.statement(item.Statement)
			default:
				panic(l.refusal(build.Statement, "local labels and nested functions are not modelled"))
			}
		}
	})
}

func (l *lowering) statement(s *cc.Statement) {
	if s == nil {
		return
	}
	defer l.Descend()()
	if p := s.Position(); p.Filename == l.file.path {
		l.Pos = l.file.at(p.Line, p.Column)
	}
	switch s.Case {
	case cc.StatementCompound:
		l.block(s.CompoundStatement)
	case cc.StatementExpr:
		l.effect(s.ExpressionStatement.ExpressionList)
	case cc.StatementIteration:
		l.within(l.names, func() { l.loop(s.IterationStatement) })
	case cc.StatementJump:
		l.jump(s.JumpStatement)
	case cc.StatementLabeled:
		if s.LabeledStatement.Case != cc.LabeledStatementLabel {
			panic(l.refusal(build.Goto, "this case lies within another statement"))
		}
		l.Land(l.frame.labels + s.LabeledStatement.Token.SrcStr())
		l.statement(s.LabeledStatement.Statement)
	case cc.StatementSelection:
		if n := s.SelectionStatement; n.Case == cc.SelectionStatementSwitch {
			l.selection(n)
		} else {
			l.If(l.condition(n.ExpressionList), func() { l.branch(n.Statement) }, func() { l.branch(n.Statement2) })
		}
	default:
		panic(l.refusal(build.Statement, "assembly is not modelled"))
	}
}

func (l *lowering) branch(s *cc.Statement) {
	if s != nil && s.CompoundStatement != nil && onlyLeaves(s.CompoundStatement.BlockItemList) {
		l.ErrorPath(func() { l.statement(s) })
	} else {
		l.statement(s)
	}
}

// onlyLeaves reports whether a block is calls and then a return, or ends by calling exit or abort.
func onlyLeaves(items *cc.BlockItemList) bool {
	for ; items != nil && items.BlockItem.Statement != nil; items = items.BlockItemList {
		s := items.BlockItem.Statement
		if s.ExpressionStatement == nil {
			jump := s.JumpStatement
			return jump != nil && jump.Case == cc.JumpStatementReturn && items.BlockItemList == nil
		}
		call, ok := s.ExpressionStatement.ExpressionList.(*cc.PostfixExpression)
		if !ok || call.Case != cc.PostfixExpressionCall {
			return false
		}
		if items.BlockItemList == nil {
			return endsProgram(callee(call))
		}
	}
	return false
}

func (l *lowering) jump(n *cc.JumpStatement) {
	f := l.frame
	switch {
	case n.Case == cc.JumpStatementGoto:
		l.Jump(f.labels + n.Token2.SrcStr())
	case n.Case == cc.JumpStatementBreak && f.leave != nil:
		f.leave()
	case n.Case == cc.JumpStatementContinue && f.repeat != nil:
		f.repeat()
	case n.Case == cc.JumpStatementReturn:
		l.leaveFunction(n.ExpressionList)
	default:
		panic(l.refusal(build.Goto, "this jump is not modelled"))
	}
}

func (l *lowering) leaveFunction(result cc.ExpressionNode) {
	f := l.frame
	if f.result == nil && result != nil && l.IsPart && f.caller == nil {
		f.result = l.newObject(&declaration{name: "result"}, l.resultType(f.function), loops.Result)
	}
	switch {
	case f.result == nil || result == nil:
		l.effect(result)
	case f.result.typ.kind == pointerKind && f.caller == nil:
		l.returnArray(l.value(result))
	default:
		l.store(f.result, l.value(result), false)
	}
	if f.caller != nil {
		l.Jump(f.labels)
	} else {
		l.Emit(&loops.Return{Pos: l.Pos})
	}
}

// returnArray makes the result of the one array that the function allocates and returns.
func (l *lowering) returnArray(p value) {
	switch s, result := p.storage, l.frame.result; {
	case p.isNull():
		l.Require(ir.Truth(false), "returns NULL")
	case s == nil || !s.isAllocated || len(p.subscripts) != 1 || result.storage.isAllocated && result.storage != s:
		panic(l.refusal(build.Pointer, "a pointer can be returned only to one array from malloc or calloc"))
	default:
		l.Require(build.Against(ir.OpEq, p.subscripts[0], 0), "returns part of an array")
		s.declared.Kind, s.declared.Name, result.storage = loops.Result, "result", s
	}
}

// selection makes a switch a chain of choices. A case that falls through repeats the statements after it.
func (l *lowering) selection(n *cc.SelectionStatement) {
	if n.Statement.CompoundStatement == nil {
		panic(l.refusal(build.Statement, "the body of this switch is not a block"))
	}
	subject, end := l.Hold(l.integer(n.ExpressionList)), l.Fresh()
	var statements []*cc.Statement
	var tests []*ir.Expr
	var starts []int
	otherwise := -1
	for items := n.Statement.CompoundStatement.BlockItemList; items != nil; items = items.BlockItemList {
		s := items.BlockItem.Statement
		if s == nil {
			panic(l.refusal(build.Statement, "a declaration among the cases of a switch needs a block of its own"))
		}
		for ; s != nil && s.LabeledStatement != nil; s = s.LabeledStatement.Statement {
			switch label := s.LabeledStatement; label.Case {
			case cc.LabeledStatementDefault:
				otherwise = len(statements)
			case cc.LabeledStatementCaseLabel:
				choice := convert(promoted(subject.Type), l.integer(label.ConstantExpression))
				tests, starts = append(tests, l.arithmetic("==", subject, choice)), append(starts, len(statements))
			default:
				panic(l.refusal(build.Goto, "labels and ranges among the cases of a switch are not modelled"))
			}
		}
		statements = append(statements, s)
	}
	run := func(start int) {
		for ; 0 <= start && start < len(statements); start++ {
			s := statements[start]
			if s != nil && s.JumpStatement != nil && s.JumpStatement.Case == cc.JumpStatementBreak {
				return
			}
			if l.statement(s); s != nil && s.JumpStatement != nil {
				return
			}
		}
	}
	var chain func(k int)
	chain = func(k int) {
		defer l.Descend()()
		if k == len(tests) {
			run(otherwise)
			return
		}
		l.If(tests[k], func() { run(starts[k]) }, func() { chain(k + 1) })
	}
	l.breakable(func() { l.Jump(end) }, l.frame.repeat, func() { chain(0) })
	l.Land(end)
}
