package random

import (
	"fmt"
	"slices"
	"strings"

	"github.com/scandetect/scandetect/lang/ir"
	"github.com/scandetect/scandetect/lang/poly"
)

// nest writes a regular system: stages over one region, such as a programmer's loop nests are. Only those are tiled,
// skewed and jammed.
type nest struct {
	*generator
	region poly.Set
	isBox  bool
	shifts bool    // some subscripts are shifted by data
	signs  []int64 // the direction of each index in the latest sweep
}

// NewNest returns the loop nest for a seed.
func NewNest(seed uint64) System {
	g := newGenerator(seed)
	g.writeNest()
	return g.finish()
}

func (g *generator) writeNest() {
	g.system.IsNest, g.calm = true, 12
	g.declareParams(pick(g.dice, 2, 2, 2, 2, 2, 3, 3, 3, 4))
	n := &nest{generator: g}
	n.chooseRegion()
	n.chooseSigns()
	n.shifts = n.isBox && g.chance(6)
	g.declareInput(g.newVariable("x", g.axes[len(g.axes)-2:]))

	stages := []func() []*variable{n.sweep}
	if len(g.axes) > 2 && g.chance(2) || g.chance(6) {
		stages[0] = pick(g.dice, n.accumulation, n.contraction)
	}
	for range pick(g.dice, 0, 0, 0, 1, 1, 2) {
		stages = append(stages, pick(g.dice, n.sweep, n.sweep, n.sweep, n.stencil, n.contraction, g.cycle))
	}
	for _, stage := range stages {
		g.add(stage())
	}
	// What ends a nest is often small, so that its storage folds.
	for range pick(g.dice, 0, 0, 1, 1, 1, 2) {
		if last := g.stages[len(g.stages)-1][0]; len(last.axes) > 0 {
			g.add(n.epilogue(last))
		}
	}
}

// chooseRegion picks a box, or now and then a triangle, a trapezoid or a band.
func (n *nest) chooseRegion() {
	dims := len(n.axes)
	n.region, n.isBox = box(n.axes), true
	if !n.chance(4) {
		return
	}
	inner := pick(n.dice, dims-1, 1+n.IntN(dims-1))
	row, column, last := poly.Dim(n.IntN(inner)), poly.Dim(inner), n.axes[inner].last
	n.isBox = false
	n.region = n.region.With(pick(n.dice,
		[]poly.Constraint{poly.Le(column, row)},
		[]poly.Constraint{poly.Ge(column, row)},
		[]poly.Constraint{poly.Le(column.Add(row), last)},
		[]poly.Constraint{poly.Ge(column, row), poly.Le(column.Add(row), last.Plus(9))},
		[]poly.Constraint{poly.Le(column, row.Scale(2).Plus(40))},
		[]poly.Constraint{poly.Le(row, column.Add(poly.Param(n.system.Distance))), poly.Le(column, row.Plus(50))},
	)...)
}

func (n *nest) chooseSigns() {
	n.signs = nil
	for range n.axes {
		n.signs = append(n.signs, pick[int64](n.dice, 1, 1, -1))
	}
}

// newTable returns a result over the whole region.
func (n *nest) newTable() *variable {
	v := n.newResult(nil)
	v.axes, v.domain, v.isBox = n.axes, n.region, n.isBox
	return v
}

// datum returns a value that no point of the present stage decides.
func (n *nest) datum(b *branch, v *variable) string {
	switch n.IntN(8) {
	case 0, 1, 2:
		return n.freshInput(b, v.typ)
	case 3:
		return n.indexValue(b, v.typ)
	}
	return b.value(v, n.IntN(2))
}

// freshInput reads a new input by some of the indices: in order or transposed, and now and then by the sum of two.
func (n *nest) freshInput(b *branch, t ir.Type) string {
	chosen := n.Perm(len(b.axes))[:min(pick(n.dice, 1, 2, 2, 2, 4), len(b.axes))]
	if !n.chance(4) {
		slices.Sort(chosen)
	}
	var point []poly.Expr
	var axes []axis
	for _, k := range chosen {
		index, along := poly.Dim(k), b.axes[k]
		if other := n.IntN(len(b.axes)); other != k && n.chance(4) {
			sign := pick[int64](n.dice, 1, 1, -1)
			ends := []poly.Expr{b.axes[other].first.Scale(sign), b.axes[other].last.Scale(sign)}
			if sign < 0 {
				slices.Reverse(ends)
			}
			index, along = index.Add(poly.Dim(other).Scale(sign)), axis{along.first.Add(ends[0]), along.last.Add(ends[1])}
		}
		point, axes = append(point, index), append(axes, along)
	}
	v := n.newVariable("x", nil)
	if v.axes, v.domain = axes, box(axes); !n.chance(4) {
		v.typ = t
	}
	n.declareInput(v)
	if n.shifts && len(b.axes) == len(n.axes) && n.chance(3) {
		return b.convert(n.shiftedRead(b, v, point), v.typ, t)
	}
	return b.convert(element(v, b.subscripts(point)), v.typ, t)
}

func (n *nest) indexValue(b *branch, t ir.Type) string {
	form := pick(n.dice, "I", "I", "I + J", "I - 2 * J", "I * J", "if I < J then 1 else 2")
	return b.convert("int"+fill(form, func(rune) string { return pick(n.dice, b.names...) }), ir.Int, t)
}

// stencil reads the stage before at neighbouring points, so that the two fuse only with a shift.
func (n *nest) stencil() []*variable {
	return n.defineFreely(n.newTable())
}

// product returns the term of a sum.
func (n *nest) product(b *branch, v *variable) string {
	if v.typ == ir.Bool || n.chance(4) {
		return n.datum(b, v)
	}
	return n.freshInput(b, v.typ) + " * " + n.freshInput(b, v.typ)
}

// contraction reduces the region along one index or two, as products and convolutions do.
func (n *nest) contraction() []*variable {
	dims := len(n.axes)
	reduced := []int{pick(n.dice, dims-1, n.IntN(dims))}
	if n.chance(4) {
		reduced = []int{dims - 2, dims - 1}
	}
	var axes []axis
	var kept, bound []string
	for k, name := range n.indices[:dims] {
		if slices.Contains(reduced, k) {
			bound = append(bound, name)
		} else {
			axes, kept = append(axes, n.axes[k]), append(kept, name)
		}
	}
	v := n.newResult(nil)
	v.axes, v.domain = axes, box(axes)
	b := n.newBranch(v, n.region, 0)
	b.axes, b.names = n.axes, n.indices[:dims]

	mayBeEmpty := !n.isBox || slices.ContainsFunc(reduced, func(k int) bool {
		return !n.context.With(poly.Lt(n.axes[k].last, n.axes[k].first)).IsEmpty()
	})
	term := b.value(v, 1)
	if n.variables[len(n.variables)-1].isInput {
		term = n.product(b, v)
	}
	_, constraints, _ := strings.Cut(n.region.Format(b.names), "|")
	fmt.Fprintf(&n.equations, "%s = reduce(%s, { %s |%s, %s);\n",
		element(v, kept), n.operator(v.typ, mayBeEmpty), strings.Join(bound, ", "), constraints, term)
	return []*variable{v}
}

// epilogue keeps a table's last row, column or point, or works on the results of lines after they end.
func (n *nest) epilogue(of *variable) []*variable {
	if len(of.axes) != len(n.axes) {
		return n.defineFreely(n.newResult(of.axes))
	}
	ends := map[int]poly.Expr{}
	only, all := pick(n.dice, 0, len(of.axes)-1), n.chance(3)
	for k := range of.axes {
		if k == only || all {
			ends[k] = n.end(of, k)
		}
	}
	return n.section(of, ends)
}
