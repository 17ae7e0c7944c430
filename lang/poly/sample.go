package poly

import "slices"

// Witness is a point of a set, with values of the parameters that the set mentions.
type Witness struct {
	Point  []int64
	Params map[string]int64
}

// Sample returns a point of s, if it has one: that with the least parameters, in order of name, and then the least
// indices. Where there is no least value it takes the least that is not negative, or else the greatest.
func (s Set) Sample() (Witness, bool) {
	var sv solver
	pieces := sv.nonEmpty(s.pieces)
	if len(pieces) == 0 {
		return Witness{}, false
	}
	fix := func(e Expr) int64 {
		value := sv.smallValue(pieces, e)
		pieces = sv.restrict(pieces, Eq(e, Const(value)))
		return value
	}
	witness := Witness{Point: make([]int64, s.dims), Params: map[string]int64{}}
	for _, t := range slices.SortedFunc(slices.Values(atomsOf(s.pieces...)), compareAtoms) {
		if t.Kind == ParamTerm {
			witness.Params[t.Param] = fix(t.Atom())
		}
	}
	for k := range witness.Point {
		witness.Point[k] = fix(Dim(k))
	}
	return witness, true
}

// Range returns the least and greatest values of e over s and all values of the parameters, where they exist. An empty
// set has neither.
func (s Set) Range(e Expr) (lo, hi int64, hasLo, hasHi bool) {
	var sv solver
	pieces := sv.nonEmpty(s.pieces)
	if len(pieces) == 0 {
		return 0, 0, false, false
	}
	lo, hasLo = sv.minimum(pieces, e)
	hi, hasHi = sv.minimum(pieces, e.Neg())
	return lo, -hi, hasLo, hasHi
}

func (sv *solver) nonEmpty(pieces []Piece) []Piece {
	return slices.DeleteFunc(slices.Clone(pieces), func(p Piece) bool { return !sv.feasible(p) })
}

// restrict returns the non-empty parts of the pieces that satisfy c.
func (sv *solver) restrict(pieces []Piece, c Constraint) []Piece {
	var parts []Piece
	for _, p := range pieces {
		if part, ok := p.with(c); ok && sv.feasible(part) {
			parts = append(parts, part)
		}
	}
	return parts
}

// smallValue returns the value that Sample prefers among those that e takes on the non-empty pieces.
func (sv *solver) smallValue(pieces []Piece, e Expr) int64 {
	if least, ok := sv.minimum(pieces, e); ok {
		return least
	}
	if natural := sv.restrict(pieces, Constraint{Expr: e}); len(natural) > 0 {
		return sv.smallValue(natural, e)
	}
	return -sv.smallValue(pieces, e.Neg())
}

// minimum returns the least value of e on the non-empty pieces, if there is one, by doubling and then halving a step.
func (sv *solver) minimum(pieces []Piece, e Expr) (int64, bool) {
	if value, ok := e.AsConst(); ok {
		return value, true
	}
	if slices.ContainsFunc(pieces, func(p Piece) bool { return sv.fallsForever(p, e) }) {
		return 0, false
	}
	reaches := func(value int64) bool {
		limit := Piece{Le(e, Const(value))}
		return slices.ContainsFunc(pieces, func(p Piece) bool { return sv.feasible(p, limit) })
	}
	missed, reached := int64(-1), int64(0)
	for !reaches(reached) {
		missed, reached = reached, add(mul(reached, 2), 1)
	}
	for missed < 0 && reaches(missed) {
		missed, reached = add(mul(missed, 2), -1), missed
	}
	for reached-missed > 1 {
		if middle := missed + (reached-missed)/2; reaches(middle) {
			reached = middle
		} else {
			missed = middle
		}
	}
	return reached, true
}

// fallsForever reports whether the non-empty piece p holds a ray along which e decreases. Its rays are the solutions of
// its constraints without their constants.
func (sv *solver) fallsForever(p Piece, e Expr) bool {
	rays := newProblem(p, Piece{{Expr: e.Neg()}})
	for _, m := range []matrix{rays.equalities, rays.inequalities} {
		for k := range m.rows() {
			m.row(k)[0] = 0
		}
	}
	rays.inequalities.row(rays.inequalities.rows() - 1)[0] = -1
	return sv.solve(&rays)
}
