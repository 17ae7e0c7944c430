package schedule

import (
	"cmp"
	"slices"

	"github.com/scandetect/scandetect/lang/ir"
	"github.com/scandetect/scandetect/lang/poly"
)

// preferredOrder returns the seed's free indices, outermost first. An index goes further out the more arrays it
// crosses row by row, so that the innermost loop runs through memory in order.
func (n *nester) preferredOrder(component *ir.Graph, seed *ir.Node) []int {
	order := n.units[seed].free()
	if n.schedule.Options.NoInterchange {
		return order
	}
	crossings := map[int]int{}
	count := func(point []poly.Expr) {
		for _, k := range order {
			if slices.ContainsFunc(point[:max(len(point)-1, 0)], func(e poly.Expr) bool { return e.Uses(k) }) {
				crossings[k]++
			}
		}
	}
	v := seed.Variable
	if v.Role == ir.Output {
		count(poly.Identity(v.Domain.Dims()))
	}
	for _, read := range ir.Reads(v.Values()...) {
		// What the cycle reads of itself is mostly not in memory at all.
		if !slices.ContainsFunc(component.Nodes, func(node *ir.Node) bool { return node.Variable.Name == read.Name }) {
			point, _ := ir.Reach(read, v.Domain.Dims())
			count(point)
		}
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(min(crossings[b], 2), min(crossings[a], 2)) })
	return order
}
