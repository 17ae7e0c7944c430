package distribute

// Ranges of positions.

import (
	"slices"

	"github.com/scandetect/scandetect/internal/block"
	"github.com/scandetect/scandetect/lang/ir"
	"github.com/scandetect/scandetect/lang/poly"
)

// newLayout returns the positions that some variables take.
func newLayout(sys *ir.System, members []*ir.Variable, a *alignment) Layout {
	var indices poly.Interval
	for _, v := range members {
		indices = widen(indices, moved(v.Domain.Box()[a.axes[v.Name]], poly.Const(a.shifts[v.Name])))
	}
	// Parameters are not negative, so the negative terms of one bound in each row add up to a bound on all.
	var origin poly.Expr
	lowest := int64(0)
	for _, row := range indices.Lower {
		bound := slices.MinFunc(row, func(a, b poly.Expr) int { return len(a.Terms()) - len(b.Terms()) })
		if least, _, bounded, _ := sys.Context.Range(bound); bounded {
			lowest = min(lowest, least)
			continue
		}
		lowest = min(lowest, bound.Constant())
		for _, term := range bound.Terms() {
			origin = origin.Add(term.Atom().Scale(min(term.Coeff, 0)))
		}
	}
	origin = origin.Plus(lowest)
	return Layout{origin, moved(indices, origin.Neg())}
}

func moved(interval poly.Interval, by poly.Expr) poly.Interval {
	move := func(rows [][]poly.Expr) (moved [][]poly.Expr) {
		for _, row := range rows {
			row = slices.Clone(row)
			for k := range row {
				row[k] = row[k].Add(by)
			}
			moved = append(moved, row)
		}
		return moved
	}
	return poly.Interval{Lower: move(interval.Lower), Upper: move(interval.Upper)}
}

// widen returns the least interval that holds two others, without the rows that plainly add nothing.
func widen(a, b poly.Interval) poly.Interval {
	outermost := func(rows [][]poly.Expr, outwards int64) (kept [][]poly.Expr) {
		covers := func(outer, inner []poly.Expr) bool {
			return slices.EqualFunc(outer, inner, func(x, y poly.Expr) bool {
				beyond, constant := x.Sub(y).AsConst()
				return constant && beyond*outwards >= 0
			})
		}
		for _, row := range rows {
			if !slices.ContainsFunc(kept, func(other []poly.Expr) bool { return covers(other, row) }) {
				kept = append(slices.DeleteFunc(kept, func(other []poly.Expr) bool { return covers(row, other) }), row)
			}
		}
		return kept
	}
	return poly.Interval{
		Lower: outermost(slices.Concat(a.Lower, b.Lower), -1), Upper: outermost(slices.Concat(a.Upper, b.Upper), 1),
	}
}

func exactly(c int64) [][]poly.Expr { return [][]poly.Expr{{poly.Const(c)}} }

func isConstant(interval poly.Interval) bool {
	bounds := slices.Concat(slices.Concat(interval.Lower, interval.Upper)...)
	return !slices.ContainsFunc(bounds, func(e poly.Expr) bool { return len(e.Terms()) > 0 })
}

// interior returns the points whose position is a margin or more from both ends of a layout.
func (l Layout) interior(dims int, position poly.Expr, margin int64) poly.Set {
	return block.Between(dims, l.Positions, position.Plus(-margin), position.Plus(margin))
}
