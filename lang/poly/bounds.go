package poly

import (
	"math"
	"slices"
)

// Interval is inclusive bounds on an index, with a row for each piece of a set. The lower bound is the least over
// Lower's rows of the greatest within a row, and the upper bound is the greatest over Upper's rows of the least within
// a row. An empty row means no bound, and no rows mean an empty set.
type Interval struct{ Lower, Upper [][]Expr }

// Bounded reports whether the interval has both ends.
func (v Interval) Bounded() bool {
	open := func(row []Expr) bool { return len(row) == 0 }
	return !slices.ContainsFunc(v.Lower, open) && !slices.ContainsFunc(v.Upper, open)
}

// Uses reports whether either end depends on Dim(k).
func (v Interval) Uses(k int) bool {
	return slices.ContainsFunc(slices.Concat(slices.Concat(v.Lower...), slices.Concat(v.Upper...)), func(e Expr) bool {
		return e.Uses(k)
	})
}

// Eval returns the ends of the interval: 0 and -1 for an empty set, and the limit of int64 for an end that is missing.
func (v Interval) Eval(point []int64, params map[string]int64) (lo, hi int64) {
	if len(v.Lower) == 0 {
		return 0, -1
	}
	lo, hi = math.MaxInt64, math.MinInt64
	for _, row := range v.Lower {
		greatest := int64(math.MinInt64)
		for _, e := range row {
			greatest = max(greatest, e.Eval(point, params))
		}
		lo = min(lo, greatest)
	}
	for _, row := range v.Upper {
		least := int64(math.MaxInt64)
		for _, e := range row {
			least = min(least, e.Eval(point, params))
		}
		hi = max(hi, least)
	}
	return lo, hi
}

// Bounds returns loop bounds for Dim(k), over the indices before it and the parameters. They are never too tight, but
// may be loose: they ignore strides and constraints that do not reach Dim(k), and let later indices be fractions.
func (s Set) Bounds(k int) Interval {
	var sv solver
	var interval Interval
	for _, p := range sv.nonEmpty(s.pieces) {
		sv.widen(&interval, sv.bounds(p.withoutStrides(), k, k, s.dims))
	}
	return interval
}

// Box returns bounds on each index over the parameters alone: the box that an array over s is stored in.
//
// Strides such as i % 2 = 0 and constraints on parameters alone are ignored. So the extent of one index does not
// collapse when that of another is empty, and a piece counts even for parameters that leave it without points.
func (s Set) Box() []Interval {
	var sv solver
	box := make([]Interval, s.dims)
	for _, p := range sv.nonEmpty(s.pieces) {
		for k, side := range sv.box(p.withoutStrides(), s.dims) {
			sv.widen(&box[k], side)
		}
	}
	return box
}

// box returns the limits of each index in a non-empty piece. They do not depend on the order of its constraints.
func (sv *solver) box(p Piece, dims int) []limits {
	slices.SortFunc(p, func(a, b Constraint) int { return compareExprs(a.Expr, b.Expr) })
	sides := make([]limits, dims)
	var rounded []Constraint
	for k := range sides {
		sides[k] = sv.bounds(p, k, 0, dims)
		rounded = append(rounded, sides[k].rounded(k)...)
	}
	// A limit that was rounded, as j <= n/2 is, can tighten another, as in i <= 2*j. Many would only breed more.
	const fewRounded = 4
	if tighter, _ := p.with(rounded...); len(rounded) <= fewRounded && !tighter.equal(p) {
		for k := range sides {
			sides[k] = sv.bounds(tighter, k, 0, dims)
		}
	}
	return sides
}

func (p Piece) withoutStrides() Piece {
	return p.filter(func(c Constraint) bool { return !c.isStride() })
}

// limits is the bounds of one index in one piece.
type limits struct{ lower, upper []Expr }

// rounded returns the limits that hold a quotient, as constraints on Dim(k).
func (l limits) rounded(k int) []Constraint {
	var cs []Constraint
	for _, e := range l.lower {
		cs = append(cs, Ge(Dim(k), e))
	}
	for _, e := range l.upper {
		cs = append(cs, Le(Dim(k), e))
	}
	return Piece(cs).filter(func(c Constraint) bool { return len(c.Expr.quotients()) > 0 })
}

// bounds returns the limits of Dim(k) in the non-empty piece p, after eliminating the other indices from first on.
func (sv *solver) bounds(p Piece, k, first, dims int) limits {
	cs, lifted := p.lift(first, dims)
	for other := lifted - 1; other >= first; other-- {
		if other != k {
			sv.spend(len(cs)*(1+len(cs)/32), constraintSteps)
			p, _ = Piece{}.with(cs...) // a shadow of a piece that has points is never false
			p = p.filter(func(c Constraint) bool { return c.Expr.Depth() > first })
			cs = sv.pairBounds(sv.thin(p).fence(other), false)
		}
	}
	f := Piece(cs).fence(k)
	ends := func(bounds []Expr, direction int64) []Expr {
		var kept []Expr
		for _, bound := range bounds {
			kept = admit(kept, limit(bound, k), func(a, b Expr) bool { return sv.asTight(a, b, direction) })
		}
		return kept
	}
	return limits{ends(f.lower, 1), ends(f.upper, -1)}
}

// asTight reports whether a is always as tight as b, as a lower limit if direction is 1 and an upper one if it is -1.
func (sv *solver) asTight(a, b Expr, direction int64) bool {
	return sv.implies(nil, Constraint{Expr: a.Sub(b).Scale(direction)})
}

// widen makes an interval cover one more piece.
func (sv *solver) widen(v *Interval, l limits) {
	cover := func(rows [][]Expr, row []Expr, direction int64) [][]Expr {
		return admit(rows, row, func(wide, narrow []Expr) bool {
			return !slices.ContainsFunc(wide, func(w Expr) bool {
				return !slices.ContainsFunc(narrow, func(n Expr) bool { return sv.asTight(n, w, direction) })
			})
		})
	}
	v.Lower, v.Upper = cover(v.Lower, l.lower, 1), cover(v.Upper, l.upper, -1)
}

// admit adds an item to a list unless one there dominates it, and removes those that it dominates.
func admit[T Expr | []Expr](list []T, item T, dominates func(a, b T) bool) []T {
	if slices.ContainsFunc(list, func(old T) bool { return dominates(old, item) }) {
		return list
	}
	return append(slices.DeleteFunc(list, func(old T) bool { return dominates(item, old) }), item)
}
