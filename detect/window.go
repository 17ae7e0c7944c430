package detect

// This file runs a sliding window in linear time, with no subtraction (van Herk; Gil and Werman). Each line is cut into
// blocks as wide as the window, so that a window is a suffix of one block and a prefix of the next.

import (
	"slices"

	"github.com/scandetect/scandetect/detect/internal/expr"
	"github.com/scandetect/scandetect/lang/ir"
	"github.com/scandetect/scandetect/lang/poly"
)

// blocks cuts a line into stretches of one width. A width that is a parameter has no affine multiples, so these are
// tests on values. They use reals, which vectors can multiply and which cannot fault; below 2^50 points they are exact.
type blocks struct{ origin, width poly.Expr }

func realIndex(a poly.Expr) *ir.Expr { return ir.Convert(ir.Real, expr.IndexValue(a)) }

// number returns the block that holds a position. The half keeps the quotient clear of whole numbers.
func (b blocks) number(position poly.Expr) *ir.Expr {
	centre := expr.Plus(realIndex(position.Sub(b.origin)), expr.Real(ir.Real, 0.5))
	return ir.Unary(ir.OpFloor, expr.Times(centre, ir.Binary(ir.OpDiv, ir.Number(ir.Real, 1), realIndex(b.width))))
}

// startsAt returns the test that a block starts at a position.
func (b blocks) startsAt(position poly.Expr) *ir.Expr {
	return ir.Binary(ir.OpEq, expr.Times(b.number(position), realIndex(b.width)), realIndex(position.Sub(b.origin)))
}

// sliding returns the result as reads of two scans, if the ranges are windows that only the ends of a line cut short.
func (w *sweep) sliding() []piece {
	b, ok := w.blocks()
	if !ok || w.cyclic {
		return nil
	}
	upwards := w.regrouped()
	if upwards == nil {
		return nil
	}
	if w.descending {
		upwards = upwards.reversed()
	}
	position := poly.Dim(w.axis)
	prefixes := w.restarting(upwards, 1, b.startsAt(position))
	suffixes := w.restarting(upwards.reversed(), -1, b.startsAt(position.Plus(1)))
	w.check(func(size *ir.Expr) *ir.Expr {
		greater := ir.Binary(ir.OpMax, ir.Hole(ir.Earlier, 0, size.Type), ir.Hole(ir.Later, 0, size.Type))
		g, restart := &semigroup{ir.Operator{Name: "max", Combine: expr.List(greater)}, expr.List(size)},
			position.Plus(1)
		if w.descending {
			restart = position
		}
		return w.witness(w.restarting(g, -w.inOrder(), b.startsAt(restart)))
	}, prefixes, suffixes)

	var pieces []piece
	for _, p := range w.spans {
		prefix, suffix := ir.ReadAll(prefixes, w.at(p.hi)), ir.ReadAll(suffixes, w.at(p.lo))
		oneBlock := ir.Binary(ir.OpEq, b.number(p.lo), b.number(p.hi))
		if p.hi.Sub(p.lo).Plus(1).Equal(b.width) {
			oneBlock = b.startsAt(p.hi.Plus(1))
		}
		joined := expr.Combine(upwards.Combine, suffix, prefix)
		for k := range joined {
			joined[k] = expr.Choose(oneBlock, suffix[k], joined[k])
		}
		pieces = w.include(pieces, p.domain.With(poly.Eq(p.lo, b.origin)), prefix)
		pieces = w.include(pieces, p.domain.With(poly.Gt(p.lo, b.origin)), joined)
	}
	return pieces
}

// blocks finds where the lines start, and the width of a whole window.
func (w *sweep) blocks() (blocks, bool) {
	dims, position := w.terms.Dims(), poly.Dim(w.axis)
	starts := w.sys.Allowed(w.terms).Subtract(w.holds(position.Plus(-1)))
	var origins []poly.Expr
	for _, constraint := range slices.Concat(w.terms.Pieces()...) {
		if origin := position.Sub(constraint.Expr); !origin.Uses(w.axis) {
			origins = append(origins, origin)
		}
	}
	k := slices.IndexFunc(origins, func(origin poly.Expr) bool {
		return starts.SubsetOf(poly.Where(dims, poly.Eq(position, origin)))
	})
	if k < 0 {
		return blocks{}, false
	}
	for _, whole := range w.spans {
		b := blocks{origins[k], whole.hi.Sub(whole.lo).Plus(1)}
		// Windows that move faster share too little to be worth two scans.
		slides := !b.width.Uses(w.axis) && max(whole.lo.Coeff(w.axis), -whole.lo.Coeff(w.axis)) <= 1
		if slides && !slices.ContainsFunc(w.spans, func(p span) bool {
			width := p.hi.Sub(p.lo).Plus(1)
			inner := p.domain.With(poly.Gt(p.lo, b.origin)).Intersect(w.holds(p.hi.Plus(1)))
			return !p.domain.With(poly.Gt(width, b.width)).IsEmpty() || !inner.With(poly.Lt(width, b.width)).IsEmpty()
		}) {
			return b, true
		}
	}
	return blocks{}, false
}

// restarting adds a scan over the terms that starts afresh wherever a test holds. A last part, which says whether a run
// holds a restart, makes that an associative operator in its own right, in case no algebra fits.
func (w *sweep) restarting(g *semigroup, sign int64, test *ir.Expr) []*ir.Variable {
	flag, data := len(g.data), append(slices.Clone(g.data), test)
	earlier, later := ir.Holes(ir.Earlier, data), ir.Holes(ir.Later, data)
	operator := ir.Operator{Name: g.Name, Declared: true}
	for k, combined := range g.Combine {
		operator.Combine = append(operator.Combine, ir.Select(later[flag], later[k], combined))
	}
	operator.Combine = append(operator.Combine, expr.Or(earlier[flag], later[flag]))
	return w.accumulate(&semigroup{operator, data}, sign)[:flag]
}
