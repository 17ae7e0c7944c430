package chunk

// Bounds that hold however long the data is.

import (
	"slices"

	"github.com/scandetect/scandetect/lang/ir"
	"github.com/scandetect/scandetect/lang/poly"
)

// farthest is the largest constant that counts as a short distance. A larger one is only a cap on the length.
const farthest = 1 << 24

// sizes compares expressions of the parameters.
type sizes struct {
	sys  *ir.System
	long []string // the length, and each parameter that is never much less
}

func newSizes(sys *ir.System, length string) sizes {
	s := sizes{sys: sys}
	for _, name := range sys.Params {
		_, most, _, bounded := sys.Context.Range(poly.Param(length).Sub(poly.Param(name)))
		if bounded && most <= farthest {
			s.long = append(s.long, name)
		}
	}
	return s
}

func mentions(e poly.Expr, params ...string) bool {
	return slices.ContainsFunc(e.Terms(), func(t poly.Term) bool {
		return t.Kind == poly.ParamTerm && slices.Contains(params, t.Param) ||
			t.Kind == poly.FloorTerm && mentions(t.Numerator, params...)
	})
}

func (s sizes) isLong(e poly.Expr) bool { return mentions(e, s.long...) }

// grows reports whether an index of a set has a range that grows with the length.
func (s sizes) grows(set poly.Set, index int) bool {
	if index >= set.Dims() {
		return false
	}
	box := set.Box()[index]
	isShort := func(e poly.Expr) bool { return !s.isLong(e) }
	isLongEnd := func(row []poly.Expr) bool { return !slices.ContainsFunc(row, isShort) }
	return slices.ContainsFunc(slices.Concat(box.Lower, box.Upper), isLongEnd)
}

func (s sizes) atLeast(a, b poly.Expr) bool {
	if difference, ok := a.Sub(b).AsConst(); ok {
		return difference >= 0
	}
	return s.sys.Context.With(poly.Lt(a, b)).IsEmpty()
}

// larger returns an expression that is never less than a or b.
func (s sizes) larger(a, b poly.Expr) poly.Expr {
	if s.atLeast(a, b) {
		return a
	} else if s.atLeast(b, a) {
		return b
	}
	sum := a
	for _, t := range b.Sub(a).Terms() {
		sum = sum.Add(t.Atom().Scale(max(t.Coeff, 0)))
	}
	_, overA, _, _ := s.sys.Context.Range(a.Sub(sum))
	_, overB, _, _ := s.sys.Context.Range(b.Sub(sum))
	return sum.Plus(max(overA, overB))
}

// most returns a bound on e over some allowed points, which is free of the length.
func (s sizes) most(points poly.Set, e poly.Expr) (bound poly.Expr, ok bool) {
	if e.Depth() == 0 && !s.isLong(e) {
		return e, true
	}
	if _, hi, _, bounded := points.Range(e); bounded && hi <= farthest {
		return poly.Const(hi), true
	}
	dims := points.Dims()
	moved := poly.Identity(dims + 1)[1:]
	values := points.Preimage(dims+1, moved).With(poly.Eq(poly.Dim(0), e.Subst(moved))).Project(1)
	for _, piece := range values.Pieces() {
		part := poly.Where(1, piece...)
		if part.IsEmpty() {
			continue
		}
		row := slices.Concat(part.Box()[0].Upper...)
		// The length itself may be bounded here.
		for _, b := range row {
			for _, c := range piece {
				if c.Expr.Depth() == 0 {
					row = append(row, b.Add(c.Expr))
				}
			}
		}
		k := slices.IndexFunc(row, func(b poly.Expr) bool { return !s.isLong(b) && b.Constant() <= farthest })
		if k < 0 {
			return bound, false
		} else if !ok {
			bound, ok = row[k], true
		}
		bound = s.larger(bound, row[k])
	}
	return bound, ok
}

// ends returns the first and the last value of an interval, if one expression gives each.
func (s sizes) ends(interval poly.Interval) (first, last poly.Expr, ok bool) {
	atMost := func(a, b poly.Expr) bool { return s.atLeast(b, a) }
	first, hasFirst := extreme(interval.Lower, s.atLeast, atMost)
	last, hasLast := extreme(interval.Upper, atMost, s.atLeast)
	return first, last, hasFirst && hasLast
}

// extreme returns the loosest among the tightest bounds of each row.
func extreme(rows [][]poly.Expr, tighter, looser func(a, b poly.Expr) bool) (poly.Expr, bool) {
	var tightest []poly.Expr
	for _, row := range rows {
		bound, ok := winner(row, tighter)
		if !ok {
			return bound, false
		}
		tightest = append(tightest, bound)
	}
	return winner(tightest, looser)
}

func winner(bounds []poly.Expr, beats func(a, b poly.Expr) bool) (poly.Expr, bool) {
	for _, a := range bounds {
		if !slices.ContainsFunc(bounds, func(b poly.Expr) bool { return !beats(a, b) }) {
			return a, true
		}
	}
	return poly.Expr{}, false
}
