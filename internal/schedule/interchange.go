package schedule

import (
	"cmp"
	"slices"

	"github.com/scandetect/scandetect/internal/depend"
	"github.com/scandetect/scandetect/lang/ir"
	"github.com/scandetect/scandetect/lang/poly"
)

// preferredOrder returns the seed's free indices, outermost first. An index goes further out the more arrays it
// crosses row by row, so that the innermost loop runs through memory in order.
func (n *nester) preferredOrder(component *depend.Graph, seed *depend.Node) []int {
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
		if !slices.ContainsFunc(component.Nodes,
			func(node *depend.Node) bool { return node.Variable.Name == read.Name }) {
			point, _ := depend.Reach(read, v.Domain.Dims())
			count(point)
		}
	}
	summed, kept := contractionOf(v)
	count(kept)
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(min(crossings[b], 2), min(crossings[a], 2)) })

	innermost := -1
	switch options := n.schedule.Options; {
	case len(kept) < 2:
	case len(summed) == 1 && !options.NoAcross && !options.NoFuse:
		innermost = summed[0] // a gang then keeps a tile of sums in registers, and its lanes run through memory in order
	case len(summed) > 1 && crossings[kept[len(kept)-1].Depth()-1] == 0:
		innermost = kept[len(kept)-1].Depth() - 1 // a row of results is longer than one of a convolution's weights
	}
	if k := slices.Index(order, innermost); k >= 0 {
		order = append(slices.Delete(order, k, k+1), innermost)
	}
	return order
}

// contractionOf recognises a temporary that accumulates several arrays of fewer indices than its own, as a matrix
// product or a convolution does. It returns the indices that it runs along, and the others as a point.
func contractionOf(v *ir.Variable) (summed []int, kept []poly.Expr) {
	for _, branch := range v.Branches {
		r := branch.Recurrence
		if r == nil || v.Role != ir.Local || branch.Value.CanFault() {
			continue
		}
		reads := ir.Reads(r.Step...)
		asLarge := func(read *ir.Expr) bool { return len(read.Args) >= v.Domain.Dims() }
		if len(reads) < 2 || slices.ContainsFunc(reads, asLarge) {
			continue
		}
		for k := range v.Domain.Dims() {
			if slices.ContainsFunc(ir.Reads(v.Values()...), func(read *ir.Expr) bool {
				return read.Name == v.Name && read.Args[k] != ir.Index(poly.Dim(k))
			}) {
				summed = append(summed, k)
			} else {
				kept = append(kept, poly.Dim(k))
			}
		}
		return summed, kept
	}
	return nil, nil
}
