package detect

// This file writes a reduce over a few points as a plain expression. The order is kept, and so is every bit.

import (
	"slices"

	"github.com/scandetect/scandetect/detect/internal/expr"
	"github.com/scandetect/scandetect/lang/ir"
	"github.com/scandetect/scandetect/lang/poly"
)

const (
	maxTerms    = 16 // in an unfolded range
	maxUnfolded = 20 // pieces, since the ends of a domain cut a range short in many ways
)

// unfold returns the value of a reduce in pieces, or nil if its range is not that small.
func unfold(sys *ir.System, r writtenReduce) []piece {
	domain := r.parts[0].Domain
	points := smallRange(sys.Allowed(r.Range), domain.Dims())
	if points == nil {
		return nil
	}
	pieces := []piece{{domain: domain}}
	for _, point := range points {
		within, term := r.Range.Preimage(domain.Dims(), point), ir.Map(r.Data, specialiser(point))
		var refined []piece
		for _, p := range pieces {
			inside, outside := p.domain.Intersect(within), p.domain.Subtract(within)
			if sys.Allowed(inside).IsEmpty() {
				refined = append(refined, p)
				continue
			}
			if !sys.Allowed(outside).IsEmpty() {
				refined, p.domain = append(refined, piece{outside.Simplify(), p.values}), inside.Simplify()
			}
			if p.values == nil {
				p.values = term
			} else {
				p.values = expr.Combine(r.Operator.Combine, p.values, term)
			}
			refined = append(refined, p)
		}
		if pieces = refined; len(pieces) > maxUnfolded {
			return nil
		}
	}
	for k := range pieces {
		if pieces[k].values == nil {
			pieces[k].values = r.Empty
		}
	}
	return pieces
}

// smallRange returns, in order, a few points over the outer dims that include all of a range, or nil if there are none.
func smallRange(set poly.Set, outer int) [][]poly.Expr {
	if set.IsEmpty() {
		return nil
	}
	points := [][]poly.Expr{poly.Identity(outer)}
	for k := outer; k < set.Dims(); k++ {
		first, count := poly.Expr{}, int64(maxTerms+1)
		for _, base := range append([]poly.Expr{poly.Const(0)}, slices.Concat(set.Bounds(k).Lower...)...) {
			if lo, n, ok := extentOf(set, poly.Dim(k).Sub(base), count-1); ok && base.Depth() <= outer {
				first, count = base.Plus(lo), n
			}
		}
		if count*int64(len(points)) > maxTerms {
			return nil
		}
		points = extendEach(points, first, count)
	}
	return points
}

// extentOf returns the least value of e on a set and how many follow from there, if they are within a limit.
func extentOf(set poly.Set, e poly.Expr, limit int64) (lo, count int64, ok bool) {
	lo, hi, hasLo, hasHi := set.Range(e)
	return lo, hi - lo + 1, hasLo && hasHi && uint64(hi-lo) < uint64(limit)
}

// extendEach appends to each point, in turn, each of count coordinates from first on.
func extendEach(points [][]poly.Expr, first poly.Expr, count int64) [][]poly.Expr {
	var extended [][]poly.Expr
	for _, point := range points {
		for offset := range count {
			extended = append(extended, append(slices.Clip(point), first.Plus(offset)))
		}
	}
	return extended
}

// specialiser is ir.Mover, but drops the side of a conditional that the point rules out.
func specialiser(point []poly.Expr) func(*ir.Expr) *ir.Expr {
	move, decide := ir.Mover(point), ir.Rewriter(func(e *ir.Expr) *ir.Expr {
		if e.Op == ir.OpSelect {
			if test, known := e.Args[0].Constant(); known {
				return expr.Choose(ir.Truth(test.Bool()), e.Args[1], e.Args[2])
			}
		}
		return e
	})
	return func(e *ir.Expr) *ir.Expr { return decide(move(e)) }
}

// unfoldAll returns the detected system without the accumulators of the small reductions of its source, so that
// vectors run across their results.
func unfoldAll(detected, source *ir.System) *ir.System {
	sys := detected.Clone()
	variables := sys.ByName()
	for _, r := range reductions(source) {
		if r.cyclic {
			continue
		}
		if pieces := unfold(source, r); pieces != nil {
			for k, name := range r.Parts {
				r.parts[k] = variables[name]
				delete(variables, name+".acc")
			}
			redefine(r.parts, pieces)
		}
	}
	sys.Variables = slices.DeleteFunc(sys.Variables, func(v *ir.Variable) bool { return variables[v.Name] == nil })
	return sys
}
