package lang

import (
	"slices"

	"github.com/scandetect/scandetect/internal/syntax"
	"github.com/scandetect/scandetect/lang/ir"
	"github.com/scandetect/scandetect/lang/poly"
)

// region is the set of points at which an expression is evaluated.
type region struct {
	domain  poly.Set
	indices []string
}

// scope is all that surrounds an expression. It is passed by value, so a change lasts for one subexpression.
type scope struct {
	*checker
	region
	owner      *variable // whose equation this is
	operands   []ir.Type // within a declared operator: the parts of each side
	condition  *ir.Expr  // under which the expression is evaluated; nil for always
	roundsDown bool      // whether this is a subscript of indices, parameters and literals

	inferred map[syntax.Expr][]kind
	compared map[*syntax.Comparison]*ir.Expr // the middle of a chain is lowered twice, but not what it holds
	checked  map[*ir.Expr]bool               // the reads known to be safe in the region
}

func (c *checker) newScope(owner *variable, where region) scope {
	s := scope{checker: c, owner: owner}
	s.inferred, s.compared = map[syntax.Expr][]kind{}, map[*syntax.Comparison]*ir.Expr{}
	return s.over(where)
}

func (s scope) over(where region) scope {
	s.region, s.checked = where, map[*ir.Expr]bool{}
	return s
}

// given returns the scope of what is evaluated only if test holds.
func (s scope) given(test *ir.Expr) scope {
	if s.condition != nil {
		test = ir.Binary(ir.OpAnd, s.condition, test)
	}
	s.condition = test
	return s
}

// checkContext refuses an expression that cannot have the wanted types. A zero type wants nothing.
func (s scope) checkContext(e syntax.Expr, want []ir.Type) {
	if len(want) == 1 {
		s.kind(e)
	}
	kinds := s.kinds(e)
	if slices.EqualFunc(kinds, want, func(k kind, t ir.Type) bool { return t == 0 || k.in(t) == t }) {
		return
	}
	hint := ""
	if len(want) == 1 && want[0] != ir.Bool {
		hint = "; convert it with " + want[0].String() + "(...)"
	}
	panic(refuse(e, "this is %s, but %s is needed here%s", spellKinds(kinds), spellKinds(fixedKinds(want...)), hint))
}

// value lowers a scalar expression of type t.
func (s scope) value(e syntax.Expr, t ir.Type) *ir.Expr { return s.values(e, []ir.Type{t})[0] }

// values lowers each part of an expression, in the context that want gives it.
func (s scope) values(e syntax.Expr, want []ir.Type) []*ir.Expr {
	s.checkContext(e, want)
	kinds := s.kinds(e)
	s.roundsDown = s.roundsDown && len(kinds) == 1 && kinds[0].open
	switch e := e.(type) {
	case *syntax.Ref:
		return s.name(e, kinds[0].in(want[0]))
	case *syntax.If:
		test, types := s.value(e.Test, ir.Bool), typesIn(kinds, want)
		yes, no := s.given(test).values(e.Yes, types), s.given(ir.Unary(ir.OpNot, test)).values(e.No, types)
		for k := range yes {
			yes[k] = ir.Select(test, yes[k], no[k])
		}
		return yes
	case *syntax.Tuple:
		var parts []*ir.Expr
		for _, part := range e.Parts {
			parts = append(parts, s.values(part, want[len(parts):][:len(s.kinds(part))])...)
		}
		return parts
	case *syntax.Proj:
		context, k := make([]ir.Type, len(s.kinds(e.Tuple))), s.part(e)
		context[k] = kinds[0].in(want[0])
		return []*ir.Expr{s.values(e.Tuple, context)[k]}
	case *syntax.Scan:
		return s.scan(e, want)
	case *syntax.Reduce:
		return s.reduce(e, want)
	}
	return []*ir.Expr{s.scalar(e, kinds[0], kinds[0].in(want[0]))}
}

func (s scope) scalar(e syntax.Expr, k kind, t ir.Type) *ir.Expr {
	switch e := e.(type) {
	case *syntax.Number:
		return literal(e, t)
	case *syntax.Truth:
		return ir.Truth(e.Value)
	case *syntax.Comparison:
		return s.comparison(e)
	case *syntax.Unary:
		if t.IsReal() { // so that -i can be -0
			return ir.Unary(ir.OpNeg, s.value(e.X, t))
		}
	}
	switch {
	case k.isOpenInteger() && t.IsReal() && k.division != nil:
		panic(refuse(k.division, "this is an integer division, which drops the remainder, where a real is needed; "+
			"write a real such as 2.0 or real(n) on one side, or real(a / b) to truncate"))
	case k.open && k.Type == ir.Real && t.IsInteger() && k.division != nil:
		panic(refuse(k.division, "this division is written with reals, but %v is needed here; "+
			"convert it with %[1]v(...)", t))
	case k.isOpenInteger() && !(k.wide && t == ir.Uint):
		return convert(t, foldInteger(s.operation(e, ir.Int)))
	}
	return s.operation(e, t)
}

// operation lowers a unary or binary operation or a call, whose result has type t.
func (s scope) operation(e syntax.Expr, t ir.Type) *ir.Expr {
	switch e := e.(type) {
	case *syntax.Unary:
		if e.Op == ir.OpNeg {
			checkApplies(e, e.Op, t)
		}
		return ir.Unary(e.Op, s.value(e.X, t))
	case *syntax.Binary:
		return s.binary(e, t)
	}
	return s.call(e.(*syntax.Call), t)
}

func (s scope) binary(e *syntax.Binary, t ir.Type) *ir.Expr {
	checkApplies(e, e.Op, t)
	x := s.value(e.X, t)
	switch e.Op {
	case ir.OpAnd:
		s = s.given(x)
	case ir.OpOr:
		s = s.given(ir.Unary(ir.OpNot, x))
	case ir.OpShl, ir.OpShr:
		t = s.integerType(e.Y, "a shift count")
	}
	y := s.value(e.Y, t)
	if s.roundsDown && (e.Op == ir.OpDiv || e.Op == ir.OpRem) {
		return floorDivision(e.Op, x, y, s.owner.name.Text)
	}
	return ir.Binary(e.Op, x, y).At(s.owner.name.Text)
}

// integerType returns the type of an expression that may be any integer.
func (s scope) integerType(e syntax.Expr, role string) ir.Type {
	t := s.kind(e).Type
	if !t.IsInteger() {
		panic(refuse(e, "%s must be an integer, but this is %v; convert it with int(...)", role, t))
	}
	return t
}

func (s scope) call(e *syntax.Call, t ir.Type) *ir.Expr {
	op, argument := s.function(e), s.kind(e.Args[0])
	switch {
	case op == ir.OpConvert && argument.wide && (t == ir.Uint || t.IsReal()):
		return s.value(e.Args[0], t)
	case op == ir.OpConvert:
		return convert(t, s.value(e.Args[0], argument.Type))
	case op == ir.OpIsNaN:
		t = argument.in(ir.Real)
	}
	checkApplies(e, op, t)
	result := s.value(e.Args[0], t)
	if len(e.Args) == 1 {
		return ir.Unary(op, result)
	} else if op == ir.OpCheck {
		return ir.Check(result, s.value(e.Args[1], ir.Bool), "a check fails").At(s.owner.name.Text)
	}
	for _, arg := range e.Args[1:] {
		result = ir.Binary(op, result, s.value(arg, t))
	}
	return result
}

func (s scope) comparison(e *syntax.Comparison) *ir.Expr {
	if known := s.compared[e]; known != nil {
		return known
	}
	var all, right *ir.Expr
	for k, link := range e.Links {
		t := join(link, s.kind(e.Terms[k]), s.kind(e.Terms[k+1])).Type
		checkApplies(link, link.Op, t)
		inner, left := s, right
		if all != nil {
			inner = s.given(all)
		}
		if left == nil || left.Type != t {
			left = inner.value(e.Terms[k], t)
		}
		right = inner.value(e.Terms[k+1], t)
		if test := ir.Binary(link.Op, left, right); all == nil {
			all = test
		} else {
			all = ir.Binary(ir.OpAnd, all, test)
		}
	}
	s.compared[e] = all
	return all
}

// name lowers a name, with its subscripts. An index or a parameter takes the type t.
func (s scope) name(e *syntax.Ref, t ir.Type) []*ir.Expr {
	switch meaning := s.meaning(e).(type) {
	case *variable:
		return s.read(e, meaning)
	case operand:
		if meaning.part == wholeSide {
			return holes(meaning.side, s.operands)
		}
		return []*ir.Expr{ir.Hole(meaning.side, meaning.part, t)}
	}
	a, _ := s.affine(e)
	return []*ir.Expr{ir.Convert(t, ir.Index(a))}
}
