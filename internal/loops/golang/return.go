package golang

import (
	"go/ast"
	"go/token"
	"slices"

	"github.com/scandetect/scandetect/internal/loops"
	"github.com/scandetect/scandetect/lang/ir"
)

// exit is a return. Numbers are stored in the results at once, but which array a slice result is can be settled only
// when all the exits are known, so each leaves room for more code.
type exit struct {
	at       token.Pos
	values   []operand
	room     *loops.Block
	declared int // how many variables there were
	inLoop   bool
}

// functionBody lowers the body of the present frame, whose parameters are bound, and returns its results.
func (l *lowering) functionBody() []operand {
	f := l.frame
	for result := range f.signature.Results().Variables() {
		storage := l.zero(sourceName(result), result.Type())
		f.variables[result], f.results = storage, append(f.results, storage)
	}
	l.list(f.body.List)
	if !l.ended && len(f.results) == 0 {
		f.exits = append(f.exits, &exit{})
	}
	values := make([]operand, len(f.results))
	for k, storage := range f.results {
		if values[k] = load(storage); !isCopied(storage) && len(f.exits) > 0 {
			values[k] = l.reconcile(k)
		}
	}
	return values
}

// isCopied reports whether a result is stored by each return.
func isCopied(storage operand) bool {
	switch storage.(type) {
	case cell, *record, noError:
		return true
	}
	return false
}

func (l *lowering) returnStatement(s *ast.ReturnStmt) {
	f := l.frame
	if l.inLoneLoop() {
		l.leaveLoneLoop(s.Results)
		return
	}
	values := make([]operand, len(f.results))
	if len(s.Results) == 0 {
		for k, storage := range f.results {
			values[k] = load(storage)
		}
	} else {
		values = l.returned(s.Results)
		if len(values) > 1 {
			l.holdAll(values, f.results)
		}
		for k, storage := range f.results {
			if isCopied(storage) && !l.ended && !sameNumber(load(storage), values[k]) {
				l.store(storage, values[k])
			}
		}
	}
	if l.ended {
		return
	}
	for k, value := range values {
		if v, ok := value.(view); ok {
			values[k] = l.keepView(v)
		}
	}
	room := &loops.Block{Pos: l.pos()}
	f.exits = append(f.exits, &exit{s.Pos(), values, room, len(l.function.Variables), len(l.nest) > 0})
	if slices.ContainsFunc(f.results, func(storage operand) bool { return !isCopied(storage) }) {
		l.emit(room)
	}
	switch {
	case s == f.body.List[len(f.body.List)-1]:
	case f.caller == nil:
		l.emit(&loops.Return{Pos: l.pos()})
	default:
		if f.label == "" {
			f.label = l.newLabel()
		}
		l.emit(&loops.Break{Pos: l.pos(), Label: f.label})
	}
	l.ended = true
}

// returned lowers the operands of a return. In `return append(y, v)` nothing can look at y again.
func (l *lowering) returned(results []ast.Expr) []operand {
	wanted := typesOf(l.frame.signature.Results())
	if call, ok := results[0].(*ast.CallExpr); ok && len(results) == 1 && l.builtinName(call) == "append" {
		name, _ := call.Args[0].(*ast.Ident)
		if s, ok := l.frame.variables[l.pkg.Info.Uses[name]].(*slice); ok {
			return []operand{l.assignable(l.appendTo(call, s), wanted[0])}
		}
	}
	return l.valuesAs(results, wanted)
}

func sameNumber(a, b operand) bool {
	x, isNumber := a.(number)
	y, alsoNumber := b.(number)
	return isNumber && alsoNumber && slices.Equal(x, y)
}

// holdAll holds the values of a parallel assignment, but for those that stay where they are.
func (l *lowering) holdAll(values, targets []operand) {
	for k, value := range values {
		if !sameNumber(load(targets[k]), value) {
			values[k] = l.hold(value)
		}
	}
}

func (l *lowering) inLoneLoop() bool { return l.source.Loop != nil && l.frame.caller == nil }

// leaveLoneLoop lowers a return, or a jump out, in a loop that is modelled alone. Numbers that it returns are results.
func (l *lowering) leaveLoneLoop(results []ast.Expr) {
	for _, e := range results {
		if t := l.typeOf(e); !l.pkg.Info.Types[e].IsNil() {
			if shape, ok := l.layoutOf(t); ok && len(shape.extents) == 0 {
				value := l.number(e)
				l.store(cell{parts: l.declareParts(l.publicName("result", "result"), loops.Result, shape)}, value)
			}
		}
	}
	l.emit(&loops.Return{Pos: l.pos()})
	l.ended = true
}

// before adds code to an exit.
func (l *lowering) before(e *exit, build func()) {
	at := l.at
	l.at = e.at
	code, _ := l.apart(build)
	e.room.Body, l.at = append(e.room.Body, code...), at
}

func viewOf(value operand) (view, bool) {
	if array, ok := value.(fixed); ok {
		return array.view, true
	}
	v, ok := value.(view)
	return v, ok
}

// reconcile returns the one value that result k has at all exits. For a slice, the last return that is not nil decides
// on the array. The others are taken for special cases, which the model may leave out.
func (l *lowering) reconcile(k int) operand {
	exits := l.frame.exits
	if _, isClosure := exits[0].values[k].(closure); isClosure {
		l.refuse(nil, codeType, "a function as a result is not modelled")
	}
	if len(exits) == 1 {
		return exits[0].values[k]
	}
	var main view
	for _, e := range exits {
		v, ok := viewOf(e.values[k])
		if !ok || len(v.row) > 0 {
			l.at = e.at
			l.refuse(nil, codeType, "a result of the type %s can be returned from only one place",
				l.pkg.spell(l.frame.signature.Results().At(k).Type()))
		}
		if v.array != nil {
			main = view{array: v.array}
		}
	}
	var same []*exit
	partial := false
	for _, e := range exits {
		if v, _ := viewOf(e.values[k]); v.array == main.array {
			same, partial = append(same, e), partial || v.length != nil
		} else {
			l.before(e, func() { l.returnOther(e, v, main) })
		}
	}
	if partial {
		offset, length := l.temporary(ir.Int), l.temporary(ir.Int)
		main.offset, main.length = offset.Read(), length.Read()
		for _, e := range same {
			v, _ := viewOf(e.values[k])
			l.before(e, func() {
				l.assign(offset, v.start())
				l.assign(length, v.len())
			})
		}
	}
	if _, isArray := exits[0].values[k].(fixed); isArray {
		return fixed{main}
	}
	return main
}

// returnOther handles an exit that returns another slice than the main one. While that is not yet made, it can stand
// for any empty slice.
func (l *lowering) returnOther(e *exit, other, main view) {
	unmade := main.isMade() && main.array.rows == nil && !main.array.pinned &&
		slices.Index(l.function.Variables, main.array.parts[0]) >= e.declared
	switch {
	case unmade && !e.inLoop:
		l.require(binary(ir.OpEq, other.len(), integer(0)), "returns another slice")
	case other.array == nil:
		l.abandon("returns nil")
	default:
		l.abandon("returns another slice")
	}
}
