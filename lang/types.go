package lang

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/scandetect/scandetect/internal/syntax"
	"github.com/scandetect/scandetect/lang/ir"
)

// kind is what a scalar expression says of its own type. An open kind takes the type of its context; Type is then
// what it is without one: int, or real if it is written as one.
type kind struct {
	ir.Type
	open     bool
	wide     bool        // it is open, and holds an integer literal that only uint can hold
	division syntax.Node // it is open, and holds this /
}

func (k kind) isOpenInteger() bool { return k.open && k.Type == ir.Int }

// in returns the type that an expression of this kind has in a context, which is zero if there is none.
func (k kind) in(context ir.Type) ir.Type {
	if k.open && context != 0 && context != ir.Bool {
		return context
	}
	return k.Type
}

func fixedKinds(types ...ir.Type) []kind {
	kinds := make([]kind, len(types))
	for k, t := range types {
		kinds[k].Type = t
	}
	return kinds
}

// typesIn returns the type of each part of a tuple in its context.
func typesIn(kinds []kind, context []ir.Type) []ir.Type {
	types := make([]ir.Type, len(kinds))
	for k := range kinds {
		types[k] = kinds[k].in(context[k])
	}
	return types
}

func spellKinds(kinds []kind) string {
	names := make([]string, len(kinds))
	for k := range kinds {
		names[k] = kinds[k].String()
	}
	return strings.Join(names, " x ")
}

// join returns the kind of two values that must have one type.
func join(at syntax.Node, a, b kind) kind {
	switch {
	case a.open && b.open:
		return kind{max(a.Type, b.Type), true, a.wide || b.wide, cmp.Or(a.division, b.division)}
	case a.in(b.Type) == b.Type && !b.open:
		return b
	case b.in(a.Type) == a.Type && !a.open:
		return a
	case a.Type == ir.Bool || b.Type == ir.Bool:
		panic(refuse(at, "%v and %v do not mix; compare the number, or convert the bool, as in %v(...)",
			a.Type, b.Type, max(a.Type, b.Type)))
	}
	panic(refuse(at, "%v and %v do not mix; convert one of them, as in %v(...)", a.Type, b.Type, max(a.Type, b.Type)))
}

func joinParts(at syntax.Node, a, b []kind) []kind {
	if len(a) != len(b) {
		panic(refuse(at, "%s and %s do not mix: they differ in their number of parts", spellKinds(a), spellKinds(b)))
	}
	joined := make([]kind, len(a))
	for k := range a {
		joined[k] = join(at, a[k], b[k])
	}
	return joined
}

// kind returns the kind of an expression that must be a scalar.
func (s scope) kind(e syntax.Expr) kind {
	kinds := s.kinds(e)
	if len(kinds) > 1 {
		panic(refuse(e, "this is a tuple (%s) where one value is needed; take a part with proj", spellKinds(kinds)))
	}
	return kinds[0]
}

// kinds returns the kind of each part of an expression.
func (s scope) kinds(e syntax.Expr) []kind {
	kinds, known := s.inferred[e]
	if !known {
		kinds = s.infer(e)
		s.inferred[e] = kinds
	}
	return kinds
}

func (s scope) infer(e syntax.Expr) []kind {
	switch e := e.(type) {
	case *syntax.Number:
		if !e.IsWhole() {
			return []kind{{Type: ir.Real, open: true}}
		}
		_, narrow := literalValue(e, ir.Int)
		return []kind{{Type: ir.Int, open: true, wide: !narrow}}
	case *syntax.Ref:
		return s.inferName(e)
	case *syntax.Call:
		return []kind{s.inferCall(e)}
	case *syntax.Unary:
		if e.Op == ir.OpNeg {
			return []kind{s.kind(e.X)}
		}
	case *syntax.Binary:
		return []kind{s.inferBinary(e)}
	case *syntax.If:
		return joinParts(e, s.kinds(e.Yes), s.kinds(e.No))
	case *syntax.Tuple:
		var kinds []kind
		for _, part := range e.Parts {
			kinds = append(kinds, s.kinds(part)...)
			checkTupleSize(e, len(kinds))
		}
		return kinds
	case *syntax.Proj:
		return []kind{s.kinds(e.Tuple)[s.part(e)]}
	case *syntax.Scan:
		return s.accumulated(e.Operator, joinParts(e.Init, s.kinds(e.Data), s.kinds(e.Init)))
	case *syntax.Reduce:
		return s.accumulated(e.Operator, s.kinds(e.Data))
	}
	return fixedKinds(ir.Bool)
}

func (s scope) inferName(e *syntax.Ref) []kind {
	switch meaning := s.meaning(e).(type) {
	case *variable:
		if meaning.parts == nil {
			panic(refusal{})
		}
		return fixedKinds(meaning.types()...)
	case operand:
		if meaning.part == wholeSide {
			return fixedKinds(s.operands...)
		}
		return fixedKinds(s.operands[meaning.part])
	}
	return []kind{{Type: ir.Int, open: true}}
}

func (s scope) inferBinary(e *syntax.Binary) kind {
	switch e.Op {
	case ir.OpAnd, ir.OpOr:
		return kind{Type: ir.Bool}
	case ir.OpShl, ir.OpShr:
		return s.kind(e.X)
	case ir.OpXor:
		checkNoPower(e.Y)
	}
	k := join(e, s.kind(e.X), s.kind(e.Y))
	if k.open && e.Op == ir.OpDiv {
		k.division = e
	}
	return k
}

// checkNoPower refuses a right side of ^ that reads as an exponent, as in i^2 and i^2/4.
func checkNoPower(right syntax.Expr) {
	switch e := right.(type) {
	case *syntax.Number:
		if !e.IsHex() {
			panic(refuse(e, "^ is exclusive or, not a power: write pow(a, b) or a product for a power, "+
				"or the literal in hexadecimal, such as 0x2, for xor"))
		}
	case *syntax.Binary:
		if !e.Grouped && (e.Op == ir.OpMul || e.Op == ir.OpDiv || e.Op == ir.OpRem) {
			checkNoPower(e.X)
		}
	}
}

// functions are the builtin functions other than conversions.
var functions = func() map[string]ir.Op {
	ops := map[string]ir.Op{}
	for _, op := range []ir.Op{ir.OpMin, ir.OpMax, ir.OpAbs, ir.OpSqrt, ir.OpExp, ir.OpLog, ir.OpSin, ir.OpCos,
		ir.OpTanh, ir.OpPow, ir.OpFloor, ir.OpIsNaN, ir.OpCheck} {
		ops[op.String()] = op
	}
	return ops
}()

func (s scope) inferCall(e *syntax.Call) kind {
	op := s.function(e)
	switch {
	case op == ir.OpMin || op == ir.OpMax:
		if len(e.Args) < 2 {
			panic(refuse(e, "%s takes two or more arguments; use reduce for the %[1]s over a range", e.Text))
		}
	case op == ir.OpPow || op == ir.OpCheck:
		if len(e.Args) != 2 {
			panic(refuse(e, "%s takes 2 arguments, not %d", e.Text, len(e.Args)))
		}
	case len(e.Args) != 1:
		panic(refuse(e, "%s takes 1 argument, not %d", e.Text, len(e.Args)))
	}
	k := s.kind(e.Args[0])
	if op == ir.OpCheck {
		checkApplies(e, op, k.Type)
		return k
	}
	for _, arg := range e.Args[1:] {
		k = join(arg, k, s.kind(arg))
	}
	switch {
	case op == ir.OpConvert:
		t, _ := ir.TypeNamed(e.Text)
		return kind{Type: t}
	case op == ir.OpIsNaN:
		return kind{Type: ir.Bool}
	case k.open && needsReals(op):
		k.Type = ir.Real
	}
	checkApplies(e, op, k.Type)
	return k
}

func (s scope) function(e *syntax.Call) ir.Op {
	if op, ok := functions[e.Text]; ok {
		return op
	}
	t, isType := ir.TypeNamed(e.Text)
	_, isVariable := s.globals[e.Text].(*variable)
	switch {
	case t == ir.Bool:
		panic(refuse(e, "nothing converts to bool; write a comparison, such as x != 0"))
	case isType:
		return ir.OpConvert
	case isVariable:
		panic(refuse(e, "%s is a variable, not a function; subscripts go in square brackets", e.Text))
	case s.ops[e.Text] != nil:
		panic(refuse(e, "the operator %s cannot be called; it is for Scan and reduce", e.Text))
	}
	hint := s.suggest(e.Text, maps.Keys(functions), slices.Values([]string{"Scan", "proj", "reduce"}))
	panic(refuse(e, "unknown function %s%s", e.Text, cmp.Or(hint, s.suggestType(e.Text))))
}

// part returns the position, from 0, of the part that a proj takes.
func (s scope) part(e *syntax.Proj) int {
	parts := len(s.kinds(e.Tuple))
	if parts == 1 {
		panic(refuse(e.Tuple, "proj needs a tuple, but this is one %v", s.kind(e.Tuple).Type))
	}
	k, ok := literalValue(e.Part, ir.Uint)
	if !ok || k < 1 || k > ir.Value(parts) {
		panic(refuse(e.Part, "there is no part %s: this tuple's parts go from 1 to %d", e.Part.Text, parts))
	}
	return int(k) - 1
}

func needsReals(op ir.Op) bool { return ir.OpSqrt <= op && op <= ir.OpIsNaN || op == ir.OpPow }

// checkApplies refuses an operation on a type that does not have it.
func checkApplies(at syntax.Node, op ir.Op, t ir.Type) {
	applies, needed := t != ir.Bool, "numbers"
	switch {
	case needsReals(op):
		applies, needed = t.IsReal(), "reals"
	case op == ir.OpAnd || op == ir.OpOr:
		applies, needed = t == ir.Bool, "bools"
	case op == ir.OpXor:
		applies, needed = !t.IsReal(), "integers or bools, as it is exclusive or (a power is pow)"
	case op == ir.OpRem || op == ir.OpBitAnd || op == ir.OpBitOr || op == ir.OpShl || op == ir.OpShr ||
		op == ir.OpCheck:
		applies, needed = t.IsInteger(), "integers"
	case op == ir.OpEq || op == ir.OpNe:
		applies = true
	}
	if !applies {
		panic(refuse(at, "'%v' does not apply to %v: it needs %s", op, t, needed))
	}
}
