package poly

import (
	"cmp"
	"slices"
)

// Project returns the first keep indices of the points of s. It is exact: gaps are described by quotients.
func (s Set) Project(keep int) Set { return new(solver).project(s, keep) }

func (sv *solver) project(s Set, keep int) Set {
	result := Empty(keep)
	for _, p := range s.pieces {
		lifted, dims := p.lift(keep, s.dims)
		sv.eliminate(&result, dims, lifted)
	}
	return result
}

// eliminate adds to result the projection of constraints that are affine in the indices from result.dims up to dims. It
// is the Omega test with the other indices left free, which become quotients where the test would round.
func (sv *solver) eliminate(result *Set, dims int, cs []Constraint) {
	sv.spend(len(cs)*(1+len(cs)/32), constraintSteps)
	p, ok := Piece{}.with(cs...)
	if !ok || !sv.feasible(p) {
		return
	}
	keep := result.dims
	if k := slices.IndexFunc(p, func(c Constraint) bool { return c.Equality && c.Expr.Depth() > keep }); k >= 0 {
		sv.eliminate(result, dims, p.solveEquality(k, keep))
		return
	}
	p = sv.thin(p)
	var options []fence
	for k := keep; k < dims; k++ {
		if f := p.fence(k); len(f.others) < len(p) {
			options = append(options, f.rounded(keep))
		}
	}
	if len(options) == 0 {
		sv.include(result, p)
		return
	}
	best := slices.MinFunc(options, func(a, b fence) int {
		return cmp.Or(cmp.Compare(a.planes(), b.planes()), cmp.Compare(a.pairs(), b.pairs()))
	})
	sv.eliminate(result, dims, sv.pairBounds(best, true))
	for _, near := range best.splinters() {
		for offset := range near.thickness {
			sv.eliminate(result, dims, append(slices.Clip(p), Eq(near.bound, Const(offset))))
		}
	}
}

// thin drops redundant constraints once there are so many that pairing them would cost more.
func (sv *solver) thin(p Piece) Piece {
	const many = 24
	if len(p) < many {
		return p
	}
	return sv.irredundant(p)
}

// solveEquality takes one step towards removing the indices from keep on from the equality p[at].
func (p Piece) solveEquality(at, keep int) []Constraint {
	equality := p[at].Expr
	unknowns := slices.DeleteFunc(slices.Clone(equality.terms), func(t Term) bool {
		return t.Kind != DimTerm || t.Dim < keep
	})
	pivot := slices.MinFunc(unknowns, func(a, b Term) int { return cmp.Compare(abs(a.Coeff), abs(b.Coeff)) })
	k, size := pivot.Dim, abs(pivot.Coeff)
	equality = equality.Scale(sign(pivot.Coeff))
	result := slices.Clone(p)
	if size > 1 && len(unknowns) > 1 {
		// A step of Euclid's algorithm, as a change of variables.
		value := Dim(k)
		for _, t := range unknowns {
			if times, _ := roundDiv(equality.Coeff(t.Dim), size); t.Dim != k {
				value = value.addScaled(-times, t.Atom())
			}
		}
		for j, c := range p {
			result[j].Expr = c.Expr.substDim(k, value)
		}
		// The same equality goes first next time, so that the algorithm ends.
		result[0], result[at] = result[at], result[0]
		return result
	}
	for j, c := range p {
		if coeff := c.Expr.Coeff(k); coeff != 0 {
			result[j].Expr = c.Expr.Scale(size).addScaled(-coeff, equality)
		}
	}
	rest := equality.without(k)
	if len(rest.terms) > 0 && rest.terms[0].Coeff < 0 {
		rest = rest.Neg()
	}
	result[at] = Eq(Expr{terms: rest.terms}.Mod(size), Const(rest.constant).Neg().Mod(size))
	return result
}

// fence is a piece sorted by what it says of one index. Its bounds are expressions that are at least 0.
type fence struct {
	dim          int
	lower, upper []Expr
	others       Piece
}

// fence sorts p, which must be affine in Dim(k).
func (p Piece) fence(k int) fence {
	f := fence{dim: k, others: p.filter(func(c Constraint) bool { return c.Expr.Coeff(k) == 0 })}
	for _, c := range p.inequalities() {
		if coeff := c.Expr.Coeff(k); coeff > 0 {
			f.lower = append(f.lower, c.Expr)
		} else if coeff < 0 {
			f.upper = append(f.upper, c.Expr)
		}
	}
	return f
}

func (f fence) pairs() int { return len(f.lower) * len(f.upper) }

// limit returns the last value of Dim(k) that a bound on it allows.
func limit(bound Expr, k int) Expr {
	coeff, rest := bound.Coeff(k), bound.without(k)
	if coeff > 0 {
		return rest.Neg().Plus(coeff - 1).FloorDiv(coeff)
	}
	return rest.FloorDiv(-coeff)
}

// rounded gives the index a unit coefficient in the bounds that use no other index from keep on, until its real shadow
// is exact.
func (f fence) rounded(keep int) fence {
	round := func(bounds []Expr) []Expr {
		bounds = slices.Clone(bounds)
		for j, bound := range bounds {
			if bound.without(f.dim).Depth() <= keep {
				bounds[j] = Dim(f.dim).Sub(limit(bound, f.dim)).Scale(sign(bound.Coeff(f.dim)))
			}
		}
		return bounds
	}
	if f.planes() == 0 {
		return f
	}
	lower, upper := round(f.lower), round(f.upper)
	if half := (fence{f.dim, f.lower, upper, f.others}); half.planes() == 0 {
		return half
	}
	if half := (fence{f.dim, lower, f.upper, f.others}); half.planes() == 0 {
		return half
	}
	return fence{f.dim, lower, upper, f.others}
}

// pair eliminates the index from a lower and an upper bound. It also returns how much tighter the dark shadow is.
func (f fence) pair(lower, upper Expr) (shadow Expr, margin int64) {
	a, b := lower.Coeff(f.dim), -upper.Coeff(f.dim)
	return lower.Scale(b).addScaled(a, upper), mul(a-1, b-1)
}

// pairBounds returns the real or the dark shadow of a fence, as shadow does for a matrix.
func (sv *solver) pairBounds(f fence, dark bool) []Constraint {
	sv.spend(f.pairs(), 4*constraintSteps)
	cs := slices.Clone(f.others)
	for _, lower := range f.lower {
		for _, upper := range f.upper {
			shadow, margin := f.pair(lower, upper)
			if dark {
				shadow = shadow.Plus(-margin)
			}
			cs = append(cs, Constraint{Expr: shadow})
		}
	}
	return cs
}

// strip is the points at which a bound's value is less than thickness.
type strip struct {
	bound     Expr
	thickness int64
}

// splinters returns the strips that hold every point whose projection is outside the dark shadow.
func (f fence) splinters() []strip {
	var strips []strip
	for _, lower := range f.lower {
		var thickness int64
		for _, upper := range f.upper {
			count := splinterCount(lower.Coeff(f.dim), -upper.Coeff(f.dim))
			if count <= thickness {
				continue
			}
			// Two bounds that are always far enough apart, as those that define a quotient are, lose no point.
			if shadow, margin := f.pair(lower, upper); len(shadow.terms) > 0 || shadow.constant < margin {
				thickness = count
			}
		}
		strips = append(strips, strip{lower, thickness})
	}
	return strips
}

// planes counts the splinters; with none, the dark shadow is the projection.
func (f fence) planes() int64 {
	var count int64
	for _, s := range f.splinters() {
		count = add(count, s.thickness)
	}
	return count
}
