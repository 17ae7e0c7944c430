package poly

import "slices"

// solveInexact decides a problem of inequalities in which eliminating v may admit points that are not integers.
func (sv *solver) solveInexact(p *problem, v int) bool {
	shadowed := func(dark bool) bool {
		shadow := p.clone()
		sv.shadow(&shadow.inequalities, v, dark)
		return sv.solve(shadow)
	}
	return shadowed(true) || shadowed(false) && sv.solveWithin(p, p.inequalities.splinters(v)...)
}

// slab is the points at which a row's value is at least 0 and less than thickness.
type slab struct {
	row       []int64
	thickness int64
}

// solveWithin reports whether p has a solution on any plane of the slabs.
func (sv *solver) solveWithin(p *problem, slabs ...slab) bool {
	for _, s := range slabs {
		for offset := range s.thickness {
			sv.spend(1, constraintSteps)
			plane := p.clone()
			equality := plane.equalities.grow()
			copy(equality, s.row)
			equality[0] = add(equality[0], -offset)
			if sv.solve(plane) {
				return true
			}
		}
	}
	return false
}

// narrowestSlab returns the thinnest slab between two opposite rows, if there are any.
func (m *matrix) narrowestSlab() (narrowest slab, found bool) {
	for k := range m.rows() {
		row := m.row(k)
		for other := range slices.Chunk(m.cells[:k*m.width], m.width) {
			if !opposite(row, other) {
				continue
			}
			if between := add(add(row[0], other[0]), 1); !found || between < narrowest.thickness {
				narrowest, found = slab{row, between}, true
			}
		}
	}
	return narrowest, found
}

// splinters returns slabs that hold every solution outside the dark shadow of v: those along its lower bounds, those
// along its upper bounds, or the narrowest of all, whichever have the fewest planes.
func (m *matrix) splinters(v int) []slab {
	lower, upper := m.sides(v)
	var best, alongUpper []slab
	for row := range slices.Chunk(m.cells, m.width) {
		if c := row[v]; c > 0 {
			best = append(best, slab{row, splinterCount(c, upper.largest)})
		} else if c < 0 {
			alongUpper = append(alongUpper, slab{row, splinterCount(-c, lower.largest)})
		}
	}
	if planes(alongUpper) < planes(best) {
		best = alongUpper
	}
	if narrow, ok := m.narrowestSlab(); ok && narrow.thickness <= planes(best) {
		return []slab{narrow}
	}
	return best
}

// splinterCount returns how many planes along a bound with coefficient a can hold points outside the dark shadow, if no
// bound on the other side has a coefficient above b. It is floor((a*b - a - b) / b) + 1.
func splinterCount(a, b int64) int64 { return a - 1 - (a-1)/b }

func planes(slabs []slab) int64 {
	var count int64
	for _, s := range slabs {
		count = add(count, s.thickness)
	}
	return count
}
