package poly

import (
	"cmp"
	"slices"
)

// Simplify returns the same set without empty pieces or redundant constraints, with its implied equalities spelt out,
// and with pairs of pieces joined where some of their own constraints describe the union.
func (s Set) Simplify() Set { return Set{s.dims, new(solver).simplify(s.pieces)} }

// Gist returns a set with few constraints that has the same points as s inside context.
func (s Set) Gist(context Set) Set {
	s.mustMatch(context)
	var sv solver
	inContext := func(p Piece) []Piece { return sv.intersect(Set{s.dims, []Piece{p}}, context).pieces }
	pieces := slices.DeleteFunc(slices.Clone(s.pieces), func(p Piece) bool { return sv.subset(inContext(p), nil) })
	if len(pieces) > 1 {
		pieces = sv.simplify(pieces)
	}
	for k, p := range pieces {
		pieces[k] = p.prune(func(rest Piece, _ Constraint) bool { return sv.subset(inContext(rest), pieces) })
	}
	for k := len(pieces) - 1; k >= 0 && len(pieces) > 1; k-- {
		if others := slices.Concat(pieces[:k], pieces[k+1:]); sv.subset(inContext(pieces[k]), others) {
			pieces = others
		}
	}
	return Set{s.dims, pieces}
}

func (sv *solver) simplify(pieces []Piece) []Piece {
	var result []Piece
	for _, p := range sv.nonEmpty(pieces) {
		p = sv.irredundant(sv.findEqualities(p))
		place := len(result)
		for k := 0; k < len(result); k++ {
			if joined, ok := sv.coalesce(result[k], p); ok {
				p, result, place = joined, slices.Delete(result, k, k+1), min(place, k)
				k = -1 // the larger piece may now join one that was passed over
			}
		}
		result = slices.Insert(result, place, p)
	}
	return result
}

// implies reports whether c holds throughout p.
func (sv *solver) implies(p Piece, c Constraint) bool {
	return p.has(c) || !slices.ContainsFunc(c.violations(), func(v Constraint) bool { return sv.feasible(p, Piece{v}) })
}

// findEqualities turns each inequality that is tight throughout the non-empty piece p into an equality.
func (sv *solver) findEqualities(p Piece) Piece {
	result := make(Piece, 0, len(p))
	for _, c := range p {
		c.Equality = c.Equality || !sv.feasible(p, Piece{Gt(c.Expr, Expr{})})
		result.insert(c)
	}
	return result
}

// irredundant drops the constraints that the others imply.
func (sv *solver) irredundant(p Piece) Piece { return p.prune(sv.implies) }

// prune drops, one at a time, each constraint that is needless beside the rest. It tries inequalities before
// equalities, and long constraints before short ones.
func (p Piece) prune(needless func(rest Piece, c Constraint) bool) Piece {
	order := slices.Clone(p)
	slices.SortStableFunc(order, func(a, b Constraint) int {
		if a.Equality == b.Equality {
			return cmp.Compare(a.Expr.size(), b.Expr.size())
		} else if a.Equality {
			return -1
		}
		return 1
	})
	for _, c := range slices.Backward(order) {
		if rest := p.filter(func(other Constraint) bool { return !other.equal(c) }); needless(rest, c) {
			p = rest
		}
	}
	return slices.Clip(p)
}

// coalesce returns the union of two non-empty pieces as one, if the constraints that hold on both describe it.
func (sv *solver) coalesce(a, b Piece) (Piece, bool) {
	var hull Piece
	for _, pair := range [][2]Piece{{a, b}, {b, a}} {
		own := pair[0].inequalities()
		shared := own.filter(func(c Constraint) bool { return sv.implies(pair[1], c) })
		if len(shared) == len(own) {
			return pair[0], true
		}
		hull, _ = hull.with(shared...)
	}
	if !sv.subset([]Piece{hull}, []Piece{a, b}) {
		return nil, false
	}
	return sv.irredundant(hull), true
}
