package eval

import (
	"math"

	"github.com/scandetect/scandetect/lang/poly"
)

// nest is loops over the indices of a set, from some index on. They may also pass points outside the set. Their only
// state is the point, so that a walk can be put aside and resumed.
type nest struct {
	from  int
	loops []loop
}

// loop is a compiled poly.Interval.
type loop struct{ lower, negatedUpper bound }

// bound is the least over its rows of the greatest within a row.
type bound [][]*affine

func compileNest(set poly.Set, from int, params map[string]int64) nest {
	compile := func(rows [][]poly.Expr, sign int64) bound {
		compiled := make(bound, len(rows))
		for k, row := range rows {
			for _, e := range row {
				compiled[k] = append(compiled[k], compileAffine(e.Scale(sign), params))
			}
		}
		return compiled
	}
	n := nest{from: from}
	for k := from; k < set.Dims(); k++ {
		bounds := mustBeBounded(set.Bounds(k))
		n.loops = append(n.loops, loop{compile(bounds.Lower, 1), compile(bounds.Upper, -1)})
	}
	return n
}

func mustBeBounded(v poly.Interval) poly.Interval {
	if !v.Bounded() {
		panic(&poly.LimitError{Reason: "a domain is unbounded"})
	}
	return v
}

func (b bound) at(point []int64) int64 {
	least := int64(math.MaxInt64)
	for _, row := range b {
		greatest := int64(math.MinInt64)
		for _, a := range row {
			greatest = max(greatest, a.at(point))
		}
		least = min(least, greatest)
	}
	return least
}

// start moves to the first point, and reports whether there is one.
func (n *nest) start(point []int64) bool { return n.seek(point, 0, true) }

// advance moves to the next point, and reports whether there is one.
func (n *nest) advance(point []int64) bool { return n.seek(point, len(n.loops)-1, false) }

// seek enters or continues the loop at some depth, and goes on until it is inside all loops or has left them.
func (n *nest) seek(point []int64, depth int, entering bool) bool {
	for 0 <= depth && depth < len(n.loops) {
		l, index := &n.loops[depth], &point[n.from+depth]
		if entering {
			*index = l.lower.at(point)
			entering = *index <= -l.negatedUpper.at(point)
		} else {
			entering = *index < -l.negatedUpper.at(point)
			*index++
		}
		if entering {
			depth++
		} else {
			depth--
		}
	}
	return depth >= 0
}
