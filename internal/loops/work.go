package loops

// A system runs every iteration that the source might, and may keep values that the source overwrites. This file tells
// whether that takes more than a constant times the source's time and memory, by comparing sets side by side.

import (
	"slices"

	"github.com/scandetect/scandetect/lang/ir"
	"github.com/scandetect/scandetect/lang/poly"
)

// pass is a loop of the source.
type pass struct {
	pos        ir.Pos
	iterations poly.Set
	guard      *ir.Expr // the conditions on data under which it starts
	searches   bool     // data can end it
}

func (p pass) isOptional() bool { return p.guard != yes || p.searches }

// slack is how much longer than another a side may be and still count as no longer. One that never passes it does not
// count at all.
const slack = 8

// sides holds, for each dimension of a set that counts, the distances between its points along that dimension.
type sides []poly.Set

// sidesOf measures the chosen dimensions, or all if that is nil. Iterations are compared within one row of the outer
// loops, and cells across the whole set.
func (m *Model) sidesOf(set poly.Set, inRows bool, chosen func(dim int) bool) (s sides) {
	n := set.Dims()
	from, to := poly.Identity(2*n + 1)[1:n+1], poly.Identity(2*n + 1)[n+1:]
	pairs := set.Preimage(2*n+1, from).Intersect(set.Preimage(2*n+1, to)).Intersect(m.Assumed.Extend(2*n + 1))
	for k := range n {
		apart := pairs.With(poly.Ge(poly.Dim(0), poly.Const(0)), poly.Le(poly.Dim(0), to[k].Sub(from[k])))
		if (chosen == nil || chosen(k)) && !apart.With(poly.Ge(poly.Dim(0), poly.Const(slack))).IsEmpty() {
			s = append(s, apart.Project(1))
		}
		if inRows {
			pairs = pairs.With(poly.Eq(from[k], to[k]))
		}
	}
	return s
}

// within reports whether each side can be paired with another's that is about as long.
func (s sides) within(other sides) bool {
	if len(s) == 0 {
		return true
	}
	shrunk := s[0].Preimage(1, []poly.Expr{poly.Dim(0).Scale(slack)}).With(poly.Ge(poly.Dim(0), poly.Const(1)))
	for k, side := range other {
		if shrunk.SubsetOf(side) && s[1:].within(slices.Delete(slices.Clone(other), k, k+1)) {
			return true
		}
	}
	return false
}

// withinAny is within for one of some sets. Which one may depend on which sides are long at the sizes of a call, and a
// line may be as long as the longest of them all.
func (s sides) withinAny(others []sides) bool {
	longest := poly.Empty(1)
	for _, side := range slices.Concat(others...) {
		longest = longest.Union(side)
	}
	others = append(slices.Clip(others), sides{longest})
	var fits func(undecided, long sides, sizes poly.Set) bool
	fits = func(undecided, long sides, sizes poly.Set) bool {
		if sizes.IsEmpty() {
			return true
		} else if len(undecided) > 0 {
			isLong := undecided[0].With(poly.Ge(poly.Dim(0), poly.Const(slack))).Project(0)
			return fits(undecided[1:], append(slices.Clip(long), undecided[0]), sizes.Intersect(isLong)) &&
				fits(undecided[1:], long, sizes.Subtract(isLong))
		}
		var here sides
		for _, side := range long {
			here = append(here, side.Intersect(sizes.Extend(1)))
		}
		return slices.ContainsFunc(others, here.within)
	}
	return slices.ContainsFunc(others, s.within) || fits(s, nil, poly.Where(0))
}

// certainWork returns the loops that run to their ends whatever the data, and the arrays that are made.
func (m *Model) certainWork() (work []sides) {
	for _, p := range m.passes {
		if !p.isOptional() {
			work = append(work, m.sidesOf(p.iterations, true, nil))
		}
	}
	for _, box := range m.made {
		work = append(work, m.sidesOf(box, true, nil))
	}
	return work
}

// Skipped returns the place of a loop that data lets the source leave early, or skip, and so save most of its time.
func (m *Model) Skipped() (at ir.Pos, leavesEarly, found bool) {
	if !slices.ContainsFunc(m.passes, pass.isOptional) {
		return at, false, false
	}
	certain, measured := m.certainWork(), make([]sides, len(m.passes))
	for k, p := range m.passes {
		measured[k] = m.sidesOf(p.iterations, true, nil)
	}
	// A loop's own record follows those of the loops within it, so the outermost are judged first.
	for k, p := range slices.Backward(m.passes) {
		if !p.isOptional() || measured[k].withinAny(certain) {
			continue
		}
		// Each arm of a choice may have a loop as long.
		someRuns := no
		for j, other := range m.passes {
			if !other.searches && measured[k].within(measured[j]) && isComparable(p, other) {
				someRuns = or(someRuns, other.guard)
			}
		}
		if !isTautology(someRuns) {
			return p.pos, p.searches, true
		}
	}
	return at, false, false
}

// isComparable reports whether the indices in the guards of two loops mean the same.
func isComparable(a, b pass) bool {
	return a.iterations.Dims() == b.iterations.Dims() || !usesIndices(b.guard, 0)
}

// Work returns the iterations of each loop of the source, and the elements of each array that it makes.
func (m *Model) Work() []poly.Set {
	work := slices.Clone(m.made)
	for _, p := range m.passes {
		work = append(work, p.iterations)
	}
	return work
}

// AffordsVisit reports whether going through a set's box takes no longer than the source's Work: at all sizes, and at any
// where the box is large.
func (m *Model) AffordsVisit(set poly.Set) (always, ever bool) {
	var work []sides
	box := m.sidesOf(set, false, nil)
	for _, iterations := range m.Work() {
		work = append(work, m.sidesOf(iterations, true, nil))
		ever = ever || len(work[len(work)-1]) >= len(box)
	}
	always = box.withinAny(work)
	return always, always || ever
}

// AffordsStorage reports whether the box of a set, in the chosen dimensions, is no larger than the source's arrays.
func (m *Model) AffordsStorage(set poly.Set, chosen func(dim int) bool) bool {
	var arrays []sides
	for _, box := range slices.Concat(m.arrays, m.made) {
		arrays = append(arrays, m.sidesOf(box, false, nil))
	}
	return m.sidesOf(set, false, chosen).withinAny(arrays)
}

// boxes returns those of the arguments and results.
func (t *translator) boxes() (boxes []poly.Set) {
	for _, a := range t.arraysInOrder() {
		if a.box.Dims() > 0 {
			boxes = append(boxes, a.box)
		}
	}
	return boxes
}

// noteMade records an array that is certain to be allocated, if its lengths are fixed for the call.
func (t *translator) noteMade(lengths []*ir.Expr) {
	box := t.now.domain.Project(0).Extend(len(lengths))
	for k, length := range lengths {
		form := closed(length)
		if len(t.now.path) > 0 || form == nil || form.Op != ir.OpIndex || form.Affine.Depth() > 0 {
			return
		}
		box = box.With(poly.Ge(poly.Dim(k), poly.Const(0)), poly.Lt(poly.Dim(k), form.Affine))
	}
	t.found.made = append(t.found.made, box)
}
