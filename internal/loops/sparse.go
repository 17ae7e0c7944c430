package loops

// This file finds the arrays in which data decides whether an element is assigned at all.

import (
	"slices"

	"github.com/scandetect/scandetect/lang/poly"
)

// isSparse reports whether an array has an element that a store may reach, and none is certain to.
func (t *translator) isSparse(a *array) bool {
	stores := slices.DeleteFunc(slices.Clone(t.found.accesses),
		func(x *access) bool { return x.array != a || !x.stores })
	if all(stores, func(x *access) bool { return x.guard == yes }) {
		return false
	}
	possible, certain := poly.Empty(a.box.Dims()), poly.Empty(a.box.Dims())
	for _, x := range stores {
		// The arms of a choice may all assign one element.
		somehow := no
		for _, y := range stores {
			sameElement := slices.Equal(x.nest, y.nest) && slices.Equal(x.subscripts, y.subscripts)
			if x == y || sameElement && t.covers(y.equation.domain, x.equation.domain) {
				somehow = or(somehow, y.guard)
			}
		}
		reached := &possible
		if isTautology(somehow) {
			reached = &certain
		}
		for _, p := range x.places {
			*reached = reached.Union(p.domain.Image(p.point))
		}
	}
	return !t.covers(certain, possible)
}
