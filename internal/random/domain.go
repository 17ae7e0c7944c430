package random

import (
	"slices"

	"github.com/scandetect/scandetect/lang/poly"
)

// axis is the range of one index, with both its ends.
type axis struct{ first, last poly.Expr }

func (a axis) holds(index poly.Expr) []poly.Constraint {
	return []poly.Constraint{poly.Le(a.first, index), poly.Le(index, a.last)}
}

func box(axes []axis) poly.Set {
	set := poly.Where(len(axes))
	for k, a := range axes {
		set = set.With(a.holds(poly.Dim(k))...)
	}
	return set
}

// someAxes returns the usual axes, some of them, or those transposed.
func (g *generator) someAxes() []axis {
	axes := slices.Clone(g.axes)
	switch g.IntN(10) {
	case 0, 1:
		return axes[:g.IntN(len(axes))]
	case 2:
		return axes[1:]
	case 3:
		slices.Reverse(axes)
	}
	return axes
}

// shape gives a variable a domain near the box of some axes.
func (g *generator) shape(v *variable, axes []axis) {
	v.axes = slices.Clone(axes)
	for k := range v.axes {
		a := &v.axes[k]
		switch g.IntN(24 * g.calm) {
		case 0, 1:
			a.first = a.first.Plus(pick[int64](g.dice, -2, -1, 1, 3))
		case 2, 3:
			a.last = a.last.Plus(pick[int64](g.dice, -2, -1, 1, 2))
		case 4:
			a.first = pick(g.dice, poly.Param(g.system.Distance), poly.Param(g.system.Distance).Neg())
		case 5:
			a.last = pick(g.dice, poly.Const(0), poly.Const(2), poly.Const(40), a.last.FloorDiv(2))
		}
	}
	v.domain, v.isBox = box(v.axes), true
	if len(axes) > 0 && g.chance(6*g.calm) {
		if part := v.domain.Intersect(g.cut(v.axes)); g.isLarge(part) {
			v.domain, v.isBox = part, false
		}
	}
}

// cut returns a part of the space: one side of a plane, a band, a stride or a union.
func (g *generator) cut(axes []axis) poly.Set {
	dims := len(axes)
	k := g.IntN(dims)
	index, other := poly.Dim(k), poly.Dim((k+1)%dims)
	where := func(constraints ...poly.Constraint) poly.Set { return poly.Where(dims, constraints...) }
	period := pick[int64](g.dice, 2, 2, 3, 4)
	cuts := []poly.Set{
		where(poly.Eq(index.Mod(period), poly.Const(g.Int64N(period)))),
		where(poly.Le(index.Scale(2), axes[k].last)),
		where(poly.Ge(index, poly.Param(g.system.Distance))),
		where(poly.Lt(index, axes[k].last)),
		where(poly.Le(index, poly.Const(2))).Union(where(poly.Ge(index, poly.Const(4+g.Int64N(3))))),
	}
	if dims > 1 {
		cuts = append(cuts,
			where(poly.Le(index, other)), where(poly.Lt(index, other)), where(poly.Le(index.Add(other), axes[k].last)),
			where(poly.Le(index, other.Plus(3)), poly.Le(other, index.Add(poly.Param(g.system.Distance)))),
			where(poly.Eq(index.Add(other).Mod(2), poly.Const(0))))
	}
	return pick(g.dice, cuts...)
}

// isLarge reports whether a set has points at ordinary sizes.
func (g *generator) isLarge(set poly.Set) bool {
	for _, size := range g.system.Sizes {
		set = set.With(poly.Eq(poly.Param(size), poly.Const(60)))
	}
	return !set.With(poly.Eq(poly.Param(g.system.Distance), poly.Const(3))).IsEmpty()
}

// lag returns a positive distance.
func (g *generator) lag() poly.Expr {
	if !g.chance(2 * g.calm) {
		return poly.Const(1)
	} else if g.chance(6) {
		return poly.Param(g.system.Distance)
	}
	return poly.Const(pick[int64](g.dice, 2, 2, 3, 4, 5, 17))
}
