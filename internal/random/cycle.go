package random

import (
	"slices"

	"github.com/scandetect/scandetect/lang/ir"
	"github.com/scandetect/scandetect/lang/poly"
)

// The steps of cycles: members of each family of scans, and some that are in none. P and Q stand for earlier values.
var (
	boolSteps    = []string{"P and A", "P or A", "P != A", "A or B and P", "if P then A else Q", "if C then A else P"}
	integerSteps = []string{
		"P + A", "P + A", "A - P", "P * A + B", "P * 31 + A", "P ^ A", "P & A | B", "min(P, A)", "max(P, A)",
		"if A > P then A else P", "if C then A else P", "if C then A else P + B", "max(P + A, B)",
		"min(max(P + A, 0), 50)", "(P * 3 + (A & 15)) % 101", "(P << 1 | 1) & A", "P + Q + A", "max(P + A, Q + B)",
		"P + Q * 3", "min(P, Q) + A", "P * P + A", "(P ^ A) * 19", "P / 2 + Q", "if P != 0 then A / P else B",
		"if P = 2 then 0 else if C then (P + 1) & 3 else P & 3", "if P > Q then A else Q + 1",
	}
	smoothSteps = []string{
		"P + A", "P + A", "A - P", "0.5 * P + A", "P + 0.25 * (A - P)", "0.5 * sin(H) * P + A", "min(P, A)",
		"max(P, A)", "if H > 0 then A else P", "if C then A else P + B", "max(P + A, B)", "min(max(P + A, -1), 2)",
		"0.5 * P - 0.25 * Q + A", "0.5 * (P + Q)", "max(P + A, Q)", "0.5 * abs(P) + A", "4 + sin(H) - 1 / max(P, 2)",
		"P + 0.3 * (A - P)", "0.9 * P + abs(A)", "(1 + 0.5 * sin(H)) * P + A", "max(0.7 * P, abs(A))",
	}
	realSteps = append([]string{
		"P * A + B", "P * Q", "A - 1 / P", "if A > P then A else P", "if P > Q then A else Q + 1", "tanh(P) + A",
		"log(exp(P) + exp(A))",
	}, smoothSteps...)
)

// cycle is variables that read one another. Their points run in the lexicographic order of their indices, each taken
// with its sign, and then in the order of the members. A member with fewer indices comes first or last.
type cycle struct {
	members []*variable
	signs   []int64
	along   int // the index that most reads look back along
}

func (g *generator) cycle() []*variable {
	first := g.newResult(g.axes)
	dims := len(first.axes)
	c := &cycle{members: []*variable{first}, along: pick(g.dice, dims-1, g.IntN(dims))}
	for range dims {
		c.signs = append(c.signs, pick[int64](g.dice, 1, 1, 1, -1))
	}
	add := func(dims int) *variable {
		v := g.newResult(g.axes[:dims])
		if v.typ, v.soft = first.typ, first.soft; dims == len(first.axes) && !g.chance(4) {
			v.axes, v.domain, v.isBox = first.axes, first.domain, first.isBox
		}
		return v
	}
	for range pick(g.dice, 0, 0, 0, 1, 1, 2) {
		c.members = append(c.members, add(dims))
	}
	if dims > 1 && g.chance(4) {
		c.members = slices.Insert(c.members, pick(g.dice, 0, len(c.members)), add(dims-1))
	}
	for _, v := range c.members {
		g.define(v, func(b *branch) string { return c.step(b, v) }, func(b *branch) string { return b.value(v, 1) })
	}
	return c.members
}

// stepsFor chooses the table of steps that suits a variable.
func stepsFor(v *variable, bools, integers, smooth, reals []string) []string {
	switch {
	case v.typ == ir.Bool:
		return bools
	case v.soft:
		return smooth
	case v.typ.IsReal():
		return reals
	}
	return integers
}

func lineSteps(v *variable) []string {
	return stepsFor(v, boolSteps, integerSteps, smoothSteps, realSteps)
}

func (c *cycle) step(b *branch, v *variable) string {
	data := b.expr
	if v.soft {
		data = b.smooth
	}
	operand := b.operands(v.typ, b.IntN(2), data)
	b.narrows++
	return fill(pick(b.dice, lineSteps(v)...), func(letter rune) string {
		if letter == 'P' || letter == 'Q' {
			return c.earlier(b, v)
		}
		return operand(letter)
	})
}

// earlier returns a read of a member at a point that comes before the reader's.
func (c *cycle) earlier(b *branch, reader *variable) string {
	for range 4 {
		v := pick(b.dice, c.members...)
		common := min(len(v.axes), len(reader.axes))
		point := poly.Identity(len(v.axes))
		back := min(c.along, common-1)
		if b.chance(3) {
			back = b.IntN(common)
		}
		if slices.Index(c.members, v) < slices.Index(c.members, reader) && b.chance(2) {
			back = common - 1
		} else {
			point[back] = point[back].Sub(b.lag().Scale(c.signs[back]))
		}
		free := len(point)
		for k := back + 1; k < len(point); k++ {
			if k >= common || b.chance(2) {
				point[k] = b.subscript(v.axes[k], k)
				free = back + 1
			}
		}
		if b.admits(v, point) {
			return b.spell(v, point, free)
		}
	}
	return b.constant(reader.typ)
}
