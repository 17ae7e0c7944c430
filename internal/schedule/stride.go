package schedule

import (
	"slices"

	"github.com/scandetect/scandetect/lang/ir"
	"github.com/scandetect/scandetect/lang/poly"
)

// closeUp renumbers a line whose statements all lie on one stride, so that its counter visits only their points.
// The line then has no holes, and can be cut into segments that keep values in registers.
func (l *Line) closeUp() {
	for _, period := range l.divisors() {
		residue, ok := l.residue(period)
		if !ok {
			continue
		}
		spread := poly.Identity(l.Depth + 1)
		spread[l.Depth] = spread[l.Depth].Scale(period).Plus(residue)
		move := ir.Mover(spread)
		for _, s := range l.statements {
			s.Domain = s.Domain.Preimage(l.Depth+1, spread).Simplify()
			s.Point, s.Value = poly.SubstAll(s.Point, spread), move(s.Value)
			s.counters = append(slices.Clip(s.counters[:l.Depth]), s.counters[l.Depth].Plus(-residue).FloorDiv(period))
		}
		return
	}
}

// divisors returns the numbers by which the statements' domains divide the counter, largest first.
func (l *Line) divisors() []int64 {
	var divisors []int64
	for _, s := range l.statements {
		for _, c := range slices.Concat(s.Domain.Pieces()...) {
			for _, term := range c.Expr.Terms() {
				if term.Kind == poly.FloorTerm && term.Numerator.Uses(l.Depth) {
					divisors = append(divisors, term.Divisor)
				}
			}
		}
	}
	slices.Sort(divisors)
	slices.Reverse(divisors)
	return slices.Compact(divisors)
}

// residue returns the remainder of the counter, if it is the same at every point of every statement.
func (l *Line) residue(period int64) (residue int64, ok bool) {
	for k, s := range l.statements {
		lo, hi, _ := extent(s.Domain, poly.Dim(l.Depth).Mod(period))
		if lo != hi || k > 0 && lo != residue {
			return 0, false
		}
		residue = lo
	}
	return residue, true
}
