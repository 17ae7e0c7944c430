package lang

import (
	"cmp"
	"maps"
	"slices"

	"github.com/scandetect/scandetect/internal/syntax"
	"github.com/scandetect/scandetect/lang/ir"
)

// partwise are the builtin operators that treat each part of a tuple alike.
var partwise = map[string]ir.Op{
	"+": ir.OpAdd, "*": ir.OpMul, "min": ir.OpMin, "max": ir.OpMax, "and": ir.OpAnd, "or": ir.OpOr, "^": ir.OpXor,
}

// accumulated returns the kinds of a Scan or reduce, given those of its values.
func (s scope) accumulated(operator *syntax.Name, kinds []kind) []kind {
	if operator.Text != "*" || len(kinds) == 1 {
		return kinds
	}
	if len(kinds) == 2 {
		if both := join(operator, kinds[0], kinds[1]); both.in(ir.Real).IsReal() {
			both.Type = both.in(ir.Real)
			return []kind{both, both}
		}
	}
	panic(refuse(operator, "* on a tuple is the complex product, which needs real x real, not %s", spellKinds(kinds)))
}

// operator returns the operator of a Scan or reduce whose values have these kinds, and their types.
func (s scope) operator(name *syntax.Name, kinds []kind, want []ir.Type) (ir.Operator, []ir.Type) {
	if s.ops[name.Text] != nil {
		return s.declaredOperator(name, kinds, want)
	}
	if name.Text == "*" && len(want) == 2 {
		want = slices.Repeat([]ir.Type{cmp.Or(want[0], want[1])}, 2)
	}
	types := typesIn(kinds, want)
	if name.Text == "*" && len(types) == 2 && (!types[0].IsReal() || types[0] != types[1]) {
		panic(refuse(name, "the complex product needs real x real, not %s", spellKinds(fixedKinds(types...))))
	}
	return ir.Operator{Name: name.Text, Combine: s.builtinOperator(name, types)}, types
}

func (s scope) builtinOperator(name *syntax.Name, types []ir.Type) []*ir.Expr {
	earlier, later := holes(ir.Earlier, types), holes(ir.Later, types)
	combine := make([]*ir.Expr, len(types))
	op, isPartwise := partwise[name.Text]
	switch {
	case op == ir.OpMul && len(types) == 2:
		product := func(j, k int) *ir.Expr { return ir.Binary(ir.OpMul, earlier[j], later[k]) }
		combine[0] = ir.Binary(ir.OpSub, product(0, 0), product(1, 1))
		combine[1] = ir.Binary(ir.OpAdd, product(0, 1), product(1, 0))
	case isPartwise:
		for k, t := range types {
			checkApplies(name, op, t)
			combine[k] = ir.Binary(op, earlier[k], later[k])
		}
	case name.Text != "search":
		hint := s.suggest(name.Text, maps.Keys(s.ops), slices.Values([]string{"min", "max", "search"}))
		panic(refuse(name, "%s is not an associative operator that is built in or declared%s", name.Text,
			cmp.Or(hint, "; use +, *, min, max, and, or, ^ or search, or declare one with op")))
	case len(types) < 2 || types[0] != ir.Bool:
		panic(refuse(name, "search works on (flag, value) pairs whose flag is a bool, not on %s",
			spellKinds(fixedKinds(types...))))
	default:
		combine[0] = ir.Binary(ir.OpOr, later[0], earlier[0])
		for k := 1; k < len(types); k++ {
			combine[k] = ir.Select(later[0], later[k], earlier[k])
		}
	}
	return combine
}

// declaredOperator types an operator's body for one use. A part that is only literals and indices, and has no context,
// takes its own type if the body allows, or else that of another part.
func (s scope) declaredOperator(use *syntax.Name, kinds []kind, want []ir.Type) (ir.Operator, []ir.Type) {
	op := s.ops[use.Text]
	for _, side := range [][]*syntax.Name{op.Earlier, op.Later} {
		if len(side) > 1 && len(side) != len(kinds) {
			panic(refuse(use, "%s takes tuples of %d parts, but is used here on %s",
				use.Text, len(side), spellKinds(kinds)))
		}
	}
	fallbacks := []ir.Type{0}
	for _, t := range typesIn(kinds, want) {
		if !slices.Contains(fallbacks, t) {
			fallbacks = append(fallbacks, t)
		}
	}
	var first *refusal
	for _, fallback := range fallbacks {
		body := s.newScope(s.owner, region{domain: s.domain.Project(0)})
		for k := range kinds {
			body.operands = append(body.operands, kinds[k].in(cmp.Or(want[k], fallback)))
		}
		operator := ir.Operator{Name: use.Text, Declared: true}
		failure := attempt(func() { operator.Combine = body.values(op.Body, body.operands) })
		if failure == nil {
			s.checkAssociative(op, operator.Combine, body.operands)
			return operator, body.operands
		}
		first = cmp.Or(first, failure)
	}
	panic(refuse(first.at, "%s (%s is used on %s on line %d)",
		first.message, use.Text, spellKinds(fixedKinds(typesIn(kinds, want)...)), use.Line))
}

func (s scope) checkOutsideOperator(at syntax.Node, what string) {
	if s.operands != nil {
		panic(refuse(at, "an operator can use its operands, parameters and scalar variables, but not %s", what))
	}
}

func holes(side ir.SlotKind, types []ir.Type) []*ir.Expr {
	parts := make([]*ir.Expr, len(types))
	for k, t := range types {
		parts[k] = ir.Hole(side, k, t)
	}
	return parts
}
