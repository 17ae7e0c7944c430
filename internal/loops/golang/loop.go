package golang

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"slices"

	"github.com/scandetect/scandetect/internal/loops"
	"github.com/scandetect/scandetect/lang/ir"
)

// enclosingLoop is a loop that is being lowered.
type enclosingLoop struct {
	before    []loops.Statement // hoisted from its body
	invariant []*ir.Expr        // what those statements evaluate
}

// hoist moves some code that evaluates e to just before a loop, which must not change e.
func (l *lowering) hoist(loop *enclosingLoop, e *ir.Expr, build func()) {
	code, _ := l.apart(build)
	loop.before, loop.invariant = append(loop.before, code...), append(loop.invariant, e)
}

// repeat emits a loop. Its body is built first, and may set its condition.
func (l *lowering) repeat(name string, body, post func(*loops.Loop)) {
	t := &target{name: name, label: l.newLabel(), isLoop: true}
	loop, enclosing, written := &loops.Loop{Pos: l.pos(), Label: t.label}, &enclosingLoop{}, len(l.written)
	l.nest = append(l.nest, enclosing)
	loop.Body, _ = l.apart(func() { l.within(t, func() { body(loop) }) })
	loop.Post, _ = l.apart(func() { post(loop) })
	l.nest = l.nest[:len(l.nest)-1]
	if firstRead(l.written[written:], enclosing.invariant...) != nil {
		l.refuse(nil, codeSlice, "the length of the rows that this loop makes must be known before it")
	}
	for _, s := range enclosing.before {
		l.emit(s)
	}
	l.emit(loop)
}

func (l *lowering) forStatement(s *ast.ForStmt, name string) {
	if l.unrollFor(s) {
		return
	}
	l.begin(s, s.Init)
	if l.startsTrue(s) {
		l.doWhile(s, name)
		return
	}
	l.repeat(name, func(loop *loops.Loop) {
		// The first tests that need no statements are the loop's condition. The others open its body.
		for _, e := range conjuncts(s.Cond) {
			test := l.number(e)[0]
			if len(l.code) > 0 {
				l.leaveUnless(test, loop)
			} else if loop.Condition == nil {
				loop.Condition = test
			} else {
				loop.Condition = allOf(loop.Condition, test)
			}
		}
		l.list(s.Body.List)
	}, func(*loops.Loop) { l.optional(s.Post) })
}

func (l *lowering) leaveUnless(test *ir.Expr, loop *loops.Loop) {
	l.fork(not(test), func() { l.emit(&loops.Break{Pos: l.pos(), Label: loop.Label}) }, func() {})
}

// startsTrue reports whether the condition of a loop is a variable that the loop itself declares as true.
func (l *lowering) startsTrue(s *ast.ForStmt) bool {
	flag, isName := s.Cond.(*ast.Ident)
	init, declares := s.Init.(*ast.AssignStmt)
	if !isName || !declares || len(init.Lhs) != len(init.Rhs) {
		return false
	}
	k := slices.IndexFunc(init.Lhs, func(e ast.Expr) bool { return l.declaredBy(e) == l.pkg.Info.Uses[flag] })
	return k >= 0 && l.pkg.Info.Types[init.Rhs[k]].Value == constant.MakeBool(true)
}

// doWhile lowers `for ok := true; ok; { … ok = i < n }` with its test at the end, where the value of ok is known.
func (l *lowering) doWhile(s *ast.ForStmt, name string) {
	l.repeat(name, func(*loops.Loop) { l.list(s.Body.List) }, func(loop *loops.Loop) {
		l.optional(s.Post)
		l.leaveUnless(l.number(s.Cond)[0], loop)
	})
}

func conjuncts(e ast.Expr) []ast.Expr {
	if both, ok := ast.Unparen(e).(*ast.BinaryExpr); ok && both.Op == token.LAND {
		return append(conjuncts(both.X), conjuncts(both.Y)...)
	}
	if e == nil {
		return nil
	}
	return []ast.Expr{e}
}

func (l *lowering) rangeStatement(s *ast.RangeStmt, name string) {
	if l.unrollRange(s) {
		return
	}
	l.begin(s, nil)
	holders := len(l.holders)
	var limit *ir.Expr
	var elements view
	visits := func(*ir.Expr) *ir.Expr { return ir.Truth(true) }
	if l.isString(l.typeOf(s.X)) {
		elements, visits = l.decode(l.sequence(s.X))
		limit = elements.len()
	} else {
		limit, elements = l.rangeOver(s)
	}
	limit = l.keep(limit)

	counterName := "i"
	if key := l.declaredBy(s.Key); key != nil && !isBlank(s.Key) {
		counterName = key.Name()
	}
	counter := l.define(counterName, number{ir.Number(limit.Type, 0)}).(cell)
	k := counter.parts[0].Read()
	l.repeat(name, func(loop *loops.Loop) {
		loop.Condition = binary(ir.OpLt, k, limit)
		l.fork(visits(k), func() { l.rangeBody(s, counter, elements) }, func() {})
	}, func(*loops.Loop) { l.store(counter, number{binary(ir.OpAdd, k, ir.Number(k.Type, 1))}) })
	l.holders = l.holders[:holders]
}

func (l *lowering) rangeBody(s *ast.RangeStmt, counter cell, elements view) {
	key, k := l.declaredBy(s.Key), counter.parts[0].Read()
	keyStorage, valueStorage := l.storageOf(s.Key), l.anchor(l.storageOf(s.Value))
	if key != nil && !l.modified[key] {
		l.frame.variables[key] = counter
	} else if !isBlank(s.Key) {
		l.put(s.Key, keyStorage, l.assignable(number{k}, l.typeOf(s.Key)))
	}
	if !isBlank(s.Value) {
		l.use(elements)
		l.put(s.Value, valueStorage, l.assignable(load(elements.at(k)), l.typeOf(s.Value)))
	}
	l.list(s.Body.List)
}

// rangeOver evaluates the operand of a range, and returns the number of turns and the elements, if they are used.
func (l *lowering) rangeOver(s *ast.RangeStmt) (*ir.Expr, view) {
	t := l.typeOf(s.X)
	if _, isBasic := l.underlying(t).(*types.Basic); isBasic {
		if value := l.pkg.Info.Types[s.X].Value; value != nil && !isBlank(s.Key) {
			return constantNumber(value, l.layoutFor(s.Key))[0], view{}
		}
		return l.number(s.X)[0], view{}
	}
	elements := l.settle(l.sequence(s.X))
	if isBlank(s.Value) {
		return elements.len(), view{}
	}
	_, isArray := l.underlying(t).(*types.Array)
	if isArray && !slices.Contains(elements.array.extents[len(elements.row):], anyLength) {
		elements = l.clone("", elements) // the loop sees the array as it was
	} else {
		elements = l.hold(elements).(view)
	}
	return elements.len(), elements
}
