package poly

import (
	"fmt"
	"slices"
)

// Set is a union of pieces in a number of dimensions. Parameters range over all integers unless they are constrained.
// The zero value is Empty(0).
type Set struct {
	dims   int
	pieces []Piece
}

// Where returns the points that satisfy all the constraints; with none, that is every point.
func Where(dims int, cs ...Constraint) Set { return Set{dims, []Piece{nil}}.With(cs...) }

// Empty returns the set of no points.
func Empty(dims int) Set { return Set{dims: dims} }

// Dims returns the number of indices of a point.
func (s Set) Dims() int { return s.dims }

// Pieces returns the pieces of s. They may overlap, and some may be empty.
func (s Set) Pieces() []Piece { return slices.Clip(s.pieces) }

// include adds p to a set under construction, unless it is there already.
func (sv *solver) include(s *Set, p Piece) {
	const comparisonsPerConstraint = 8 // that take as long as building one
	sv.spend((1+len(p))*(1+len(s.pieces)/comparisonsPerConstraint), constraintSteps)
	if !slices.ContainsFunc(s.pieces, p.equal) {
		s.pieces = append(s.pieces, p)
	}
}

func (s Set) mustMatch(other Set) {
	if s.dims != other.dims {
		panic(fmt.Sprintf("poly: sets of %d and %d dimensions", s.dims, other.dims))
	}
}

// With returns the points of s that satisfy all the constraints.
func (s Set) With(cs ...Constraint) Set { return s.Intersect(Set{s.dims, []Piece{cs}}) }

// Intersect returns the points that are in both sets.
func (s Set) Intersect(other Set) Set { return new(solver).intersect(s, other) }

func (sv *solver) intersect(s, other Set) Set {
	s.mustMatch(other)
	result := Empty(s.dims)
	for _, p := range s.pieces {
		sv.spend(len(other.pieces), constraintSteps)
		for _, q := range other.pieces {
			if both, ok := p.with(q...); ok {
				sv.include(&result, both)
			}
		}
	}
	return result
}

// Union returns the points that are in either set.
func (s Set) Union(other Set) Set { return new(solver).union(s, other) }

func (sv *solver) union(s, other Set) Set {
	s.mustMatch(other)
	s.pieces = slices.Clip(s.pieces)
	for _, p := range other.pieces {
		sv.include(&s, p)
	}
	return s
}

// Extend adds unconstrained trailing dimensions, up to dims in all.
func (s Set) Extend(dims int) Set {
	if dims < s.dims {
		panic(fmt.Sprintf("poly: extending %d dimensions to %d", s.dims, dims))
	}
	return Set{dims, s.pieces}
}

// Preimage returns the points z, of dims dimensions, for which point(z) is in s.
func (s Set) Preimage(dims int, point []Expr) Set { return new(solver).preimage(s, dims, point) }

// Image returns the values that a point takes over the set.
func (s Set) Image(point []Expr) Set {
	dims := len(point) + s.dims
	own := Identity(dims)[len(point):]
	graph := s.Preimage(dims, own)
	for k, e := range point {
		graph = graph.With(Eq(Dim(k), e.Subst(own)))
	}
	return graph.Project(len(point))
}

func (sv *solver) preimage(s Set, dims int, point []Expr) Set {
	result := Empty(dims)
	for _, p := range s.pieces {
		if moved, ok := p.rewrite(func(e Expr) Expr { return e.Subst(point) }); ok {
			sv.include(&result, moved)
		}
	}
	return result
}

// Contains reports whether a point is in s for the given parameters.
func (s Set) Contains(point []int64, params map[string]int64) bool {
	broken := func(c Constraint) bool { return !c.holds(c.Expr.Eval(point, params)) }
	return slices.ContainsFunc(s.pieces, func(p Piece) bool { return !slices.ContainsFunc(p, broken) })
}

// IsEmpty reports whether s has no integer point for any values of the parameters.
func (s Set) IsEmpty() bool {
	var sv solver
	return !slices.ContainsFunc(s.pieces, func(p Piece) bool { return sv.feasible(p) })
}

// SubsetOf reports whether every point of s is in other, for all values of the parameters.
func (s Set) SubsetOf(other Set) bool {
	s.mustMatch(other)
	return new(solver).subset(s.pieces, other.pieces)
}

// Equal reports whether the sets have the same points, for all values of the parameters.
func (s Set) Equal(other Set) bool {
	return s.dims == other.dims && s.SubsetOf(other) && other.SubsetOf(s)
}

// Subtract returns the points of s that are not in other. Its pieces are disjoint if those of s are.
func (s Set) Subtract(other Set) Set { return new(Budget).Subtract(s, other) }

// Disjoint returns the same set in pieces that do not overlap.
func (s Set) Disjoint() Set {
	var sv solver
	result := Empty(s.dims)
	for k := range s.pieces {
		result.pieces = append(result.pieces, sv.subtract(s.pieces[k:k+1], s.pieces[:k])...)
	}
	return result
}

func (sv *solver) subset(pieces, cover []Piece) bool {
	return sv.difference(pieces, cover, func(Piece) bool { return false })
}

func (sv *solver) subtract(pieces, holes []Piece) []Piece {
	var left []Piece
	sv.difference(pieces, holes, func(p Piece) bool {
		left = append(left, p)
		return true
	})
	return left
}

// difference yields the non-empty parts of the pieces that lie outside the holes. It reports false if yield stops it.
func (sv *solver) difference(pieces, holes []Piece, yield func(Piece) bool) bool {
	for _, p := range pieces {
		if !slices.ContainsFunc(holes, p.equal) && sv.feasible(p) && !sv.carve(p, holes, yield) {
			return false
		}
	}
	return true
}

// carve is difference for one piece that is not empty.
func (sv *solver) carve(p Piece, holes []Piece, yield func(Piece) bool) bool {
	for len(holes) > 0 && !sv.feasible(p, holes[0]) {
		holes = holes[1:]
	}
	if len(holes) == 0 {
		return yield(p)
	}
	for _, c := range holes[0] {
		if p.has(c) {
			continue
		}
		sv.spend(2, constraintSteps)
		cuts := false
		for _, violation := range c.violations() {
			if outside, ok := p.with(violation); ok && sv.feasible(outside) {
				if cuts = true; !sv.carve(outside, holes[1:], yield) {
					return false
				}
			}
		}
		if cuts {
			p, _ = p.with(c) // p meets the hole, so this cannot fail
		}
	}
	return true
}
