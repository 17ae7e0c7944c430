package poly

import "slices"

// Choice is one case of a parametric optimum: for the leading indices in Where, the remaining ones are Point.
type Choice struct {
	Where Set
	Point []Expr
}

// LexMax returns the lexicographically greatest indices from keep on, as a function of the earlier ones and the
// parameters. The choices are disjoint and cover s.Project(keep). An unbounded index is a *LimitError.
func (s Set) LexMax(keep int) []Choice { return new(solver).lexMax(s, keep) }

// LexMin is LexMax for the least indices.
func (s Set) LexMin(keep int) []Choice {
	mirror := Identity(s.dims)
	for k := keep; k < s.dims; k++ {
		mirror[k] = mirror[k].Neg()
	}
	choices := s.Preimage(s.dims, mirror).LexMax(keep)
	for _, choice := range choices {
		for k, e := range choice.Point {
			choice.Point[k] = e.Neg()
		}
	}
	return choices
}

// lexMax maximises Dim(keep) over its projection, then fixes it to each result in turn and goes on with the next.
func (sv *solver) lexMax(s Set, keep int) []Choice {
	if s.pieces = sv.simplify(s.pieces); len(s.pieces) == 0 {
		return nil
	}
	if keep == s.dims {
		return []Choice{{Where: s}}
	}
	var choices []Choice
	for _, first := range sv.maximise(sv.project(s, keep+1)) {
		rest := sv.preimage(s, s.dims-1, slices.Insert(Identity(s.dims-1), keep, first.Point...))
		for _, choice := range sv.lexMax(sv.intersect(rest, first.Where.Extend(rest.dims)), keep) {
			choices = append(choices, Choice{choice.Where, slices.Concat(first.Point, choice.Point)})
		}
	}
	return choices
}

// maximise returns the greatest value of the last index: the greatest of the candidates that lie in s.
func (sv *solver) maximise(s Set) []Choice {
	last := s.dims - 1
	var candidates []Choice
	for _, p := range sv.simplify(s.pieces) {
		for _, e := range sv.candidates(p, last) {
			where := sv.preimage(Set{s.dims, []Piece{p}}, last, append(Identity(last), e))
			same := slices.IndexFunc(candidates, func(c Choice) bool { return c.Point[0].Equal(e) })
			if same < 0 {
				same, candidates = len(candidates), append(candidates, Choice{Empty(last), []Expr{e}})
			}
			candidates[same].Where = candidates[same].Where.Union(where)
		}
	}
	var choices []Choice
	for k, candidate := range candidates {
		var beaten []Piece
		for j, rival := range candidates {
			if j < k {
				beaten = append(beaten, sv.restrict(rival.Where.pieces, Ge(rival.Point[0], candidate.Point[0]))...)
			} else if j > k {
				beaten = append(beaten, sv.restrict(rival.Where.pieces, Gt(rival.Point[0], candidate.Point[0]))...)
			}
		}
		if wins := sv.simplify(sv.subtract(candidate.Where.pieces, beaten)); len(wins) > 0 {
			choices = append(choices, Choice{Set{last, wins}, candidate.Point})
		}
	}
	return choices
}

// candidates returns expressions among which is always the greatest value of Dim(k), the last index of the non-empty p.
func (sv *solver) candidates(p Piece, k int) []Expr {
	p = p.unrounded(k)
	for _, c := range p {
		if c.Equality && c.Expr.Coeff(k) != 0 && c.Expr.Linear(k) {
			return []Expr{limit(c.Expr, k)}
		}
	}
	for _, t := range atomsOf(p) {
		if t.Kind == FloorTerm && t.Numerator.Uses(k) {
			return sv.candidatesByResidue(p, k, t)
		}
	}
	upper := p.fence(k).upper
	if len(upper) == 0 {
		panic(&LimitError{"an index has no bound"})
	}
	for j, bound := range upper {
		upper[j] = limit(bound, k)
	}
	return upper
}

// candidatesByResidue splits Dim(k) into the progressions along which a quotient, whose numerator is affine in it,
// is affine too.
func (sv *solver) candidatesByResidue(p Piece, k int, quotient *Term) []Expr {
	coeff := quotient.Numerator.Coeff(k)
	period := quotient.Divisor / gcd(coeff, quotient.Divisor)
	start := Dim(k).Scale(period)
	if abs(coeff) == 1 { // the remainder can be made constant, so that a stride rules out all but one progression
		start = start.addScaled(-coeff, quotient.Numerator.without(k))
	}
	var found []Expr
	for residue := range period {
		sv.spend(len(p), 4*constraintSteps)
		progression := start.Plus(residue)
		part, ok := p.rewrite(func(e Expr) Expr { return e.substDim(k, progression) })
		if ok && sv.feasible(part) {
			for _, step := range sv.candidates(part, k) {
				found = append(found, progression.substDim(k, step))
			}
		}
	}
	return found
}

// unrounded restates each constraint that only compares a quotient of Dim(k), as i/4 < n does, without the quotient.
func (p Piece) unrounded(k int) Piece {
	compared := func(t Term) bool { return abs(t.Coeff) == 1 && t.Numerator.Uses(k) }
	var result Piece
	for _, c := range p {
		at := slices.IndexFunc(c.Expr.quotients(), compared)
		if at < 0 {
			result = append(result, c)
			continue
		}
		t := c.Expr.quotients()[at]
		rest := c.Expr.addScaled(-t.Coeff, t.Atom())
		excess := t.Numerator.addScaled(t.Coeff*t.Divisor, rest) // over the least numerator that makes c tight
		if c.Equality || t.Coeff > 0 {
			result = append(result, Constraint{Expr: excess})
		}
		if c.Equality || t.Coeff < 0 {
			result = append(result, Lt(excess, Const(t.Divisor)))
		}
	}
	return result
}
