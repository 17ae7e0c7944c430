package eval

import (
	"math"

	"github.com/scandetect/scandetect/lang/ir"
	"github.com/scandetect/scandetect/lang/poly"
)

// affine is a poly.Expr with its parameters folded in. Its arithmetic wraps, as that of an int does.
type affine struct {
	constant int64
	terms    []affineTerm
}

// affineTerm is a multiple of an index, or of a quotient if it has a numerator.
type affineTerm struct {
	coeff     int64
	dim       int
	numerator *affine
	divisor   int64
}

func compileAffine(e poly.Expr, params map[string]int64) *affine {
	a := &affine{constant: e.Constant()}
	for _, t := range e.Terms() {
		switch t.Kind {
		case poly.DimTerm:
			a.terms = append(a.terms, affineTerm{coeff: t.Coeff, dim: t.Dim})
		case poly.ParamTerm:
			a.constant += t.Coeff * params[t.Param]
		case poly.FloorTerm:
			a.terms = append(a.terms, affineTerm{t.Coeff, 0, compileAffine(t.Numerator, params), t.Divisor})
		}
	}
	return a
}

func (a *affine) at(point []int64) int64 {
	sum := a.constant
	for k := range a.terms {
		t := &a.terms[k]
		if t.numerator == nil {
			sum += t.coeff * point[t.dim]
			continue
		}
		numerator := t.numerator.at(point)
		quotient := numerator / t.divisor
		if numerator%t.divisor < 0 {
			quotient--
		}
		sum += t.coeff * quotient
	}
	return sum
}

// pin returns the part of a set that exists for these values of the parameters.
func pin(sys *ir.System, set poly.Set, params map[string]int64) poly.Set {
	values := make([]poly.Constraint, len(sys.Params))
	for k, name := range sys.Params {
		values[k] = poly.Eq(poly.Param(name), poly.Const(params[name]))
	}
	return set.With(values...)
}

// region tests whether points of some box are in a set. It holds, for each piece, the constraints that cut the box.
type region [][]test

type test struct {
	*affine
	equality bool
}

func compileRegion(set poly.Set, within layout, params map[string]int64) region {
	if within.empty() {
		return nil
	}
	var r region
	for _, piece := range set.Pieces() {
		var tests []test
		for _, c := range piece {
			// Eval refuses to overflow, so this also shows that the compiled test will not wrap.
			least, greatest := c.Expr.Eval(within.corner(c.Expr, -1), params), c.Expr.Eval(within.corner(c.Expr, 1), params)
			if !isAffine(c.Expr) || least < 0 || c.Equality && greatest > 0 {
				tests = append(tests, test{compileAffine(c.Expr, params), c.Equality})
			}
		}
		r = append(r, tests)
	}
	return r
}

func isAffine(e poly.Expr) bool {
	for k := range e.Depth() {
		if !e.Linear(k) {
			return false
		}
	}
	return true
}

func (r region) contains(point []int64) bool {
pieces:
	for _, tests := range r {
		for _, t := range tests {
			if value := t.at(point); value < 0 || t.equality && value > 0 {
				continue pieces
			}
		}
		return true
	}
	return false
}

// nest steps in lexicographic order through the indices of a set from some index on, and through some points outside it.
// Its only state is the point, so that a walk can be put aside and resumed.
type nest struct {
	from  int
	loops []loop
}

// loop is a compiled poly.Interval.
type loop struct{ lower, upper [][]*affine }

func compileNest(set poly.Set, from int, params map[string]int64) nest {
	compile := func(rows [][]poly.Expr) [][]*affine {
		compiled := make([][]*affine, len(rows))
		for k, row := range rows {
			for _, e := range row {
				compiled[k] = append(compiled[k], compileAffine(e, params))
			}
		}
		return compiled
	}
	n := nest{from: from}
	for k := from; k < set.Dims(); k++ {
		bounds := mustBeBounded(set.Bounds(k))
		n.loops = append(n.loops, loop{compile(bounds.Lower), compile(bounds.Upper)})
	}
	return n
}

func mustBeBounded(v poly.Interval) poly.Interval {
	if !v.Bounded() {
		panic(&poly.LimitError{Reason: "a domain is unbounded"})
	}
	return v
}

func (l *loop) first(point []int64) int64 {
	first := int64(math.MaxInt64)
	for _, row := range l.lower {
		greatest := int64(math.MinInt64)
		for _, a := range row {
			greatest = max(greatest, a.at(point))
		}
		first = min(first, greatest)
	}
	return first
}

// below reports whether value is less than the upper bound plus slack, which is 0 or 1.
func (l *loop) below(value, slack int64, point []int64) bool {
rows:
	for _, row := range l.upper {
		for _, a := range row {
			if value-slack >= a.at(point) {
				continue rows
			}
		}
		return true
	}
	return false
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
			*index = l.first(point)
			entering = l.below(*index, 1, point)
		} else {
			entering = l.below(*index, 0, point)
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
