package eval

import (
	"slices"

	"github.com/scandetect/scandetect/lang/poly"
)

// layout numbers the cells that hold a variable, row-major, with an axis for each index.
type layout []axis

// axis is the range of one index. Its cells count from lo, or if it is sheared from an origin that moves with the
// earlier indices.
type axis struct {
	lo, hi, extent int64
	origin         *affine
}

// boxLayout returns the layout over the bounding box of a set.
func boxLayout(set poly.Set, params map[string]int64) layout {
	var l layout
	for _, interval := range set.Box() {
		lo, hi := mustBeBounded(interval).Eval(nil, params)
		l = append(l, axis{lo: lo, hi: hi, extent: span(lo, hi)})
	}
	return l
}

// span returns the number of integers from lo to hi, by arithmetic that refuses to overflow.
func span(lo, hi int64) int64 { return max(poly.Const(hi).Sub(poly.Const(lo)).Plus(1).Constant(), 0) }

// shearedLayout returns a layout for a set whose parameters are pinned. It follows lower bounds where that saves cells,
// so that a band takes the room of its points and not that of its box.
func shearedLayout(set poly.Set, params map[string]int64) layout {
	l := boxLayout(set, params)
	for k := 1; k < len(l); k++ {
		for _, lower := range slices.Concat(set.Bounds(k).Lower...) {
			if lower.Depth() == 0 {
				continue
			}
			if lo, hi, hasLo, hasHi := set.Range(poly.Dim(k).Sub(lower)); hasLo && hasHi && span(lo, hi) < l[k].extent {
				l[k].extent, l[k].origin = span(lo, hi), compileAffine(lower.Plus(lo), params)
			}
		}
	}
	return l
}

func (l layout) empty() bool {
	return slices.ContainsFunc(l, func(a axis) bool { return a.extent == 0 })
}

// corner returns the corner of the box where an affine e is greatest if direction is 1, and least if it is -1.
func (l layout) corner(e poly.Expr, direction int64) []int64 {
	point := make([]int64, len(l))
	for k, axis := range l {
		point[k] = axis.lo
		if e.Coeff(k)*direction > 0 || e.Coeff(k) == 0 && direction > 0 {
			point[k] = axis.hi
		}
	}
	return point
}

// cell returns the cell of a point, if it has one.
func (l layout) cell(point []int64) (int, bool) {
	var cell int64
	for k := range l {
		axis, index := &l[k], point[k]
		if index < axis.lo || index > axis.hi {
			return 0, false
		}
		offset := index - axis.lo
		if axis.origin != nil {
			if offset = index - axis.origin.at(point); offset < 0 || offset >= axis.extent {
				return 0, false
			}
		}
		cell = cell*axis.extent + offset
	}
	return int(cell), true
}

// locate sets point to that of a cell.
func (l layout) locate(point []int64, cell int) {
	point[0] = int64(cell)
	for k := len(l) - 1; k > 0; k-- {
		point[0], point[k] = point[0]/l[k].extent, point[0]%l[k].extent
	}
	for k := range l {
		if origin := l[k].origin; origin != nil {
			point[k] += origin.at(point)
		} else {
			point[k] += l[k].lo
		}
	}
}
