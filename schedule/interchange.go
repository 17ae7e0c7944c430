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
	if k, ok := n.contracted(component, seed, order); ok {
		order = append(slices.DeleteFunc(order, func(index int) bool { return index == k }), k)
	}
	return order
}

// contracted returns the index along which a temporary accumulates a product of arrays, as in a matrix product. That
// goes innermost even so: a gang then keeps a tile of sums in registers, and its lanes run through memory in order.
func (n *nester) contracted(component *ir.Graph, seed *ir.Node, order []int) (int, bool) {
	v := seed.Variable
	if n.schedule.Options.NoAcross || n.schedule.Options.NoFuse || v.Role != ir.Local || v.Domain.Dims() < 3 || len(order) < 2 {
		return 0, false
	}
	for _, branch := range v.Branches {
		r := branch.Recurrence
		if r == nil || len(r.Directions) > 1 || branch.Value.CanFault() || len(component.Nodes) > len(r.Variables()) {
			continue
		}
		var along []int
		for k, step := range r.Directions[0] {
			if !step.Equal(poly.Const(0)) {
				along = append(along, k)
			}
		}
		// Each array that it reads must serve several of its lines.
		reads := ir.Reads(r.Step...)
		if len(along) == 1 && slices.Contains(order, along[0]) && len(reads) > 1 && !slices.ContainsFunc(reads, func(read *ir.Expr) bool {
			return read.Name == v.Name || len(read.Args) >= v.Domain.Dims()
		}) {
			return along[0], true
		}
	}
	return 0, false
}
