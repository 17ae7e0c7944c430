package lang

import (
	"slices"

	"github.com/scandetect/scandetect/internal/syntax"
	"github.com/scandetect/scandetect/lang/ir"
	"github.com/scandetect/scandetect/lang/poly"
)

// reduce lowers a reduce within an expression to a read of new variables over the region.
func (s scope) reduce(e *syntax.Reduce, want []ir.Type) []*ir.Expr {
	reduce, types := s.reduction(e, want)
	s.owner.reduces++
	parts := s.newLocals("reduce", s.owner.reduces, s.region, types)
	attachReduce(reduce, parts)
	return ir.ReadAll(parts, poly.Identity(s.domain.Dims()))
}

func attachReduce(reduce *ir.Reduce, parts []*ir.Variable) {
	for _, part := range parts {
		reduce.Parts = append(reduce.Parts, part.Name)
		part.Reduce = reduce
	}
}

// reduction returns all of a Reduce but its parts, and their types.
func (s scope) reduction(e *syntax.Reduce, want []ir.Type) (*ir.Reduce, []ir.Type) {
	s.checkOutsideOperator(e, "a reduce")
	if len(e.Range.Indices) == 0 {
		panic(refuse(e.Range, "a reduce needs an index of its own, as in { k | 0 <= k < n }"))
	}
	indices := slices.Clone(s.indices)
	for _, name := range syntax.Texts(e.Range.Indices) {
		for slices.Contains(indices, name) {
			name += "'"
		}
		indices = append(indices, name)
	}
	outer := s.domain.Dims()
	points := s.domain.Extend(len(indices)).Intersect(s.constraints(len(indices), e.Range.Constraints))
	checkBounded(points, e.Range)

	operator, types := s.operator(e.Operator, s.kinds(e), want)
	reduce := &ir.Reduce{Indices: indices[outer:], Range: points, Operator: operator}
	if _, when, found := s.witness(s.domain.Subtract(points.Project(outer)), s.indices); found {
		if reduce.Empty = identity(operator, types); reduce.Empty == nil {
			s.report(e.Range, "this range is empty%s, and %s has no value for an empty range", when, operator.Name)
		}
	}
	s.roundsDown = false
	reduce.Data = s.over(region{points, indices}).values(e.Data, types)
	for k, data := range reduce.Data {
		// The new variables exist at every point, but only those that are used may fault.
		if s.condition != nil && data.CanFault() {
			reduce.Data[k] = ir.Select(s.condition, data, ir.Const(data.Type, 0))
		}
	}
	return reduce, types
}

// identity returns the result of an empty reduce, or nil if its operator has none.
func identity(operator ir.Operator, types []ir.Type) []*ir.Expr {
	if operator.Declared || !slices.Contains([]string{"+", "*", "and", "or", "^"}, operator.Name) {
		return nil
	}
	parts := make([]*ir.Expr, len(types))
	for k, t := range types {
		switch {
		case t == ir.Bool:
			parts[k] = ir.Truth(operator.Name == "and")
		case operator.Name == "*" && k == 0:
			parts[k] = ir.Number(t, 1)
		default:
			parts[k] = ir.Number(t, 0)
		}
	}
	return parts
}
