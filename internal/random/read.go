package random

import (
	"fmt"
	"slices"
	"strings"

	"github.com/scandetect/scandetect/lang/ir"
	"github.com/scandetect/scandetect/lang/poly"
)

// branch writes expressions for a set of points, which shrinks to keep their reads in bounds.
type branch struct {
	*generator
	axes    []axis
	names   []string // of the indices
	points  poly.Set
	narrows int  // how many more reads may shrink the set
	isReal  bool // the value of the whole branch is a real
}

func (g *generator) newBranch(v *variable, points poly.Set, narrows int) *branch {
	return &branch{g, v.axes, g.indices[:len(v.axes)], points, narrows, v.typ.IsReal()}
}

// admits reports whether a variable can be read at a point, and shrinks the branch if that is needed.
func (b *branch) admits(v *variable, point []poly.Expr) bool {
	dims := len(b.axes)
	inBounds := v.domain.Preimage(dims, point)
	if b.points.Intersect(b.context.Extend(dims)).SubsetOf(inBounds) {
		return true
	}
	narrowed := b.points.Intersect(inBounds)
	if b.narrows == 0 || !b.isLarge(narrowed) {
		return false
	}
	b.points, b.narrows = narrowed, b.narrows-1
	return true
}

// subscript returns an affine subscript along an axis, most often the k-th index.
func (b *branch) subscript(along axis, k int) poly.Expr {
	if len(b.axes) == 0 || k >= len(b.axes) && !b.chance(3) {
		return pick(b.dice, along.last, along.last, along.first)
	}
	if k >= len(b.axes) || b.chance(12*b.calm) {
		k = b.IntN(len(b.axes))
	}
	if !b.axes[k].last.Equal(along.last) {
		if alike := slices.IndexFunc(b.axes, func(a axis) bool { return a.last.Equal(along.last) }); alike >= 0 {
			k = alike
		}
	}
	index := poly.Dim(k)
	if b.chance(4) {
		return index.Add(b.lag().Scale(pick[int64](b.dice, -1, 1)))
	}
	switch b.IntN(15 * b.calm) {
	case 0:
		return along.last.Sub(index)
	case 1:
		return pick(b.dice, along.first, along.last)
	case 2:
		return pick(b.dice, index.FloorDiv(2), index.Scale(2), index.Mod(3), index.Add(poly.Dim(0)))
	}
	return index
}

func (b *branch) subscripts(point []poly.Expr) []string {
	texts := make([]string, len(point))
	for k, index := range point {
		texts[k] = index.Format(b.names)
	}
	return texts
}

func element(v *variable, subscripts []string) string {
	if len(subscripts) == 0 {
		return v.name
	}
	return v.name + "[" + strings.Join(subscripts, ", ") + "]"
}

// read returns an element of an earlier variable that suits, most often of a recent one.
func (b *branch) read(suits func(*variable) bool) (string, *variable) {
	for range 6 {
		v := b.variables[max(b.IntN(len(b.variables)), b.IntN(len(b.variables)))]
		if b.system.IsNest && b.chance(2) {
			v = b.variables[len(b.variables)-1]
		}
		if !suits(v) {
			continue
		}
		point := make([]poly.Expr, len(v.axes))
		for k, along := range v.axes {
			point[k] = b.subscript(along, k)
		}
		if b.admits(v, point) {
			v.isRead = true
			return b.spell(v, point, 0), v
		}
	}
	return "", nil
}

// spell writes a read. Now and then it replaces a subscript, from the given one on, by one that is computed.
func (b *branch) spell(v *variable, point []poly.Expr, free int) string {
	subscripts := b.subscripts(point)
	if free == len(point) || !v.isBox || !b.chance(12*b.calm) {
		return element(v, subscripts)
	}
	k := free + b.IntN(len(point)-free)
	computed := fmt.Sprintf("(int(%s) + (%s))", b.leaf(ir.Int8), subscripts[k])
	first, last := v.axes[k].first.Format(nil), v.axes[k].last.Format(nil)
	fallback := element(v, subscripts)
	if subscripts[k] = computed; b.chance(2) {
		return fmt.Sprintf("(if int(%s) <= %s <= int(%s) then %s else %s)",
			first, computed, last, element(v, subscripts), fallback)
	}
	subscripts[k] = fmt.Sprintf("min(max(%s, int(%s)), int(%s))", computed, first, last)
	return element(v, subscripts)
}
