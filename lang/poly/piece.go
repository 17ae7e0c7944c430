package poly

import "slices"

// Constraint says that Expr >= 0, or for an equality that Expr = 0.
type Constraint struct {
	Expr     Expr
	Equality bool
}

// Ge returns the constraint a >= b.
func Ge(a, b Expr) Constraint { return Constraint{Expr: a.Sub(b)} }

// Gt returns the constraint a > b.
func Gt(a, b Expr) Constraint { return Constraint{Expr: a.Sub(b).Plus(-1)} }

// Le returns the constraint a <= b.
func Le(a, b Expr) Constraint { return Ge(b, a) }

// Lt returns the constraint a < b.
func Lt(a, b Expr) Constraint { return Gt(b, a) }

// Eq returns the constraint a = b.
func Eq(a, b Expr) Constraint { return Constraint{Expr: a.Sub(b), Equality: true} }

// holds reports whether c is true when its expression has that value.
func (c Constraint) holds(value int64) bool { return value == 0 || value > 0 && !c.Equality }

func (c Constraint) equal(other Constraint) bool {
	return c.Equality == other.Equality && c.Expr.Equal(other.Expr)
}

// violations returns the disjoint ways in which c can be false.
func (c Constraint) violations() []Constraint {
	if c.Equality {
		return []Constraint{Lt(c.Expr, Expr{}), Gt(c.Expr, Expr{})}
	}
	return []Constraint{Lt(c.Expr, Expr{})}
}

// Piece is a conjunction of constraints. In a Set their coefficients have no common factor, an equality's first is
// positive, and two that differ only by a constant are never both kept.
type Piece []Constraint

// with returns p and cs together, or false if they plainly contradict each other.
func (p Piece) with(cs ...Constraint) (Piece, bool) {
	joined := append(make(Piece, 0, len(p)+len(cs)), p...)
	for _, c := range cs {
		if !joined.insert(c) {
			return nil, false
		}
	}
	return slices.Clip(joined), true
}

// insert normalises c and adds it to p in place. It reports false on a plain contradiction.
func (p *Piece) insert(c Constraint) bool {
	content := c.Expr.content()
	if content == 0 {
		return c.holds(c.Expr.constant)
	}
	if c.Equality && c.Expr.constant%content != 0 {
		return false
	}
	c.Expr = c.Expr.divide(content)
	if c.Equality && c.Expr.terms[0].Coeff < 0 {
		c.Expr = c.Expr.Neg()
	}
	for k := 0; k < len(*p); k++ {
		old := (*p)[k]
		direction := parallel(c.Expr, old.Expr)
		if direction == 0 {
			continue
		}
		gap := add(c.Expr.constant, mul(-direction, old.Expr.constant)) // c.Expr is direction*old.Expr + gap
		switch {
		case old.Equality:
			return c.holds(gap)
		case c.Equality && direction*gap > 0, !c.Equality && direction < 0 && gap < 0:
			return false
		case !c.Equality && direction < 0 && gap > 0:
			continue
		case !c.Equality && direction > 0 && gap >= 0:
			return true
		}
		// The old constraint is implied by c, or meets it in an equality.
		*p = slices.Delete(*p, k, k+1)
		c.Equality = c.Equality || direction < 0
		return p.insert(c)
	}
	*p = append(*p, c)
	return true
}

// parallel returns 1 if a and b have the same terms, -1 if they have opposite ones, and otherwise 0.
func parallel(a, b Expr) int64 {
	if len(a.terms) != len(b.terms) {
		return 0
	}
	direction := sign(a.terms[0].Coeff) * sign(b.terms[0].Coeff)
	for k := range a.terms {
		if s, t := &a.terms[k], &b.terms[k]; s.Coeff != direction*t.Coeff || compareAtoms(s, t) != 0 {
			return 0
		}
	}
	return direction
}

func (p Piece) has(c Constraint) bool { return slices.ContainsFunc(p, c.equal) }

// equal reports whether p and other have the same constraints, in any order.
func (p Piece) equal(other Piece) bool {
	return len(p) == len(other) && !slices.ContainsFunc(p, func(c Constraint) bool { return !other.has(c) })
}

// filter returns the constraints that keep accepts.
func (p Piece) filter(keep func(Constraint) bool) Piece {
	return slices.DeleteFunc(slices.Clone(p), func(c Constraint) bool { return !keep(c) })
}

// rewrite returns p with f applied to each expression, or false if that is plainly empty.
func (p Piece) rewrite(f func(Expr) Expr) (Piece, bool) {
	result := make(Piece, 0, len(p))
	for _, c := range p {
		if !result.insert(Constraint{f(c.Expr), c.Equality}) {
			return nil, false
		}
	}
	return slices.Clip(result), true
}

// inequalities returns p with each equality as two inequalities.
func (p Piece) inequalities() Piece {
	result := make(Piece, 0, len(p))
	for _, c := range p {
		result = append(result, Constraint{Expr: c.Expr})
		if c.Equality {
			result = append(result, Constraint{Expr: c.Expr.Neg()})
		}
	}
	return result
}
