package lang

import (
	"maps"
	"slices"

	"github.com/scandetect/scandetect/internal/depend"
	"github.com/scandetect/scandetect/internal/expand"
	"github.com/scandetect/scandetect/internal/syntax"
	"github.com/scandetect/scandetect/lang/eval"
	"github.com/scandetect/scandetect/lang/poly"
)

// checkOrder refuses a system in which a point is seen to need itself. One that has no order, yet shows no such point
// at small sizes, is accepted: the evaluator can run it.
func (c *checker) checkOrder() {
	unordered := depend.NewGraph(expand.Reduces(c.system)).Unordered()
	if unordered == nil {
		return
	}
	for _, params := range c.smallSizes(unordered) {
		cycle, err := eval.FindCycle(c.system, params)
		if err != nil {
			panic(err) // a *poly.LimitError, for guard
		}
		if cycle == nil {
			continue
		}
		hint := ""
		if slices.ContainsFunc(unordered.Dependences, func(d *depend.Dependence) bool { return d.Read.Faults() }) {
			hint = "; a computed subscript counts as reading every point along its index"
		}
		panic(refuse(placeOf(cycle[0], params), "a point needs itself%s: %v%s",
			c.when(poly.Witness{Params: params}, nil), cycle, hint))
	}
}

// smallSizes returns allowed parameter values: the least, a few just above, and the least at which the first few
// dependences of a component arise.
func (c *checker) smallSizes(component *depend.Graph) []map[string]int64 {
	const floors, dependences = 7, 8
	var candidates []poly.Set
	for floor := range int64(floors) {
		set := c.system.Context
		for _, name := range c.system.Params {
			if raised := set.With(poly.Ge(poly.Param(name), poly.Const(floor))); !raised.IsEmpty() {
				set = raised
			}
		}
		candidates = append(candidates, set)
	}
	for _, d := range component.Dependences[:min(dependences, len(component.Dependences))] {
		candidates = append(candidates, c.system.Allowed(d.Where))
	}
	var sizes []map[string]int64
	for _, set := range candidates {
		w, ok := set.Sample()
		if ok && !slices.ContainsFunc(sizes, func(size map[string]int64) bool { return maps.Equal(size, w.Params) }) {
			sizes = append(sizes, w.Params)
		}
	}
	return sizes
}

// placeOf returns the place of the branch that defines a point.
func placeOf(p eval.Point, params map[string]int64) syntax.Place {
	for _, branch := range p.Variable.Branches {
		if branch.Domain.Contains(p.Indices, params) {
			return syntax.Place(branch.Pos)
		}
	}
	return syntax.Place(p.Variable.Pos)
}
