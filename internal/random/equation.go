package random

import (
	"fmt"
	"slices"
	"strings"

	"github.com/scandetect/scandetect/lang/ir"
	"github.com/scandetect/scandetect/lang/poly"
)

// define writes a variable's equation. The first branches get their values from main, and what those leave from rest.
func (g *generator) define(v *variable, main, rest func(*branch) string) {
	dims := len(v.axes)
	var cases []string
	for left := v.domain; ; {
		b, value := g.newBranch(v, left, 0), rest
		if len(cases) == 0 || len(cases) == 1 && g.chance(4) {
			b.narrows, value = 3, main
			if dims > 0 && g.chance(8) {
				if part := left.Intersect(g.cut(v.axes)); g.isLarge(part) {
					b.points = part
				}
			}
		}
		text := value(b)
		left = left.Subtract(b.points).Simplify()
		if len(cases) == 0 && left.IsEmpty() {
			g.equation(v, text)
			return
		}
		cases = append(cases, fmt.Sprintf("  %s : %s;\n", b.points.Simplify().Gist(v.domain).Format(b.names), text))
		if left.IsEmpty() {
			break
		}
	}
	if g.chance(2) {
		slices.Reverse(cases)
	}
	g.equation(v, "case\n"+strings.Join(cases, "")+"esac")
}

func (g *generator) equation(v *variable, value string) {
	fmt.Fprintf(&g.equations, "%s = %s;\n", element(v, g.indices[:len(v.axes)]), value)
}

// newResult returns a variable that may be regrouped, if it is a real.
func (g *generator) newResult(axes []axis) *variable {
	v := g.newVariable("y", axes)
	v.soft = v.typ.IsReal() && !g.system.Strict
	return v
}

func (g *generator) pointwise() []*variable {
	v := g.newResult(g.someAxes())
	v.soft = v.soft && slices.ContainsFunc(g.variables, func(other *variable) bool { return other.soft })
	return g.defineFreely(v)
}

// defineFreely defines a variable by any expression of the earlier ones.
func (g *generator) defineFreely(v *variable) []*variable {
	value := func(b *branch) string { return b.value(v, 2) }
	g.define(v, value, value)
	return []*variable{v}
}

// face copies one end of a variable along an axis. If nothing else reads the variable, its storage can fold.
func (g *generator) face(of *variable) []*variable {
	k := pick(g.dice, 0, len(of.axes)-1, g.IntN(len(of.axes)))
	end := pick(g.dice, of.axes[k].last, of.axes[k].last, of.axes[k].last, of.axes[k].first)
	return g.section(of, map[int]poly.Expr{k: end})
}

// section copies the points of a variable at which some of its indices have given values.
func (g *generator) section(of *variable, fixed map[int]poly.Expr) []*variable {
	var axes []axis
	var point []poly.Expr
	for k, along := range of.axes {
		index, isFixed := fixed[k]
		if !isFixed {
			index, axes = poly.Dim(len(axes)), append(axes, along)
		}
		point = append(point, index)
	}
	v := g.newVariable("y", axes)
	v.typ, v.soft = of.typ, of.soft
	rest := func(b *branch) string { return b.constant(v.typ) }
	g.define(v, func(b *branch) string {
		if b.admits(of, point) {
			of.isRead = true
			return element(of, b.subscripts(point))
		}
		return rest(b)
	}, rest)
	return []*variable{v}
}

// operator returns one that is associative on a type. Reals are not multiplied, since they would soon underflow.
func (g *generator) operator(t ir.Type, needsIdentity bool) string {
	choices := []string{"+", "+", "*", "^"}
	switch {
	case t == ir.Bool:
		return pick(g.dice, "and", "or")
	case t.IsReal():
		choices = choices[:2]
	}
	if !needsIdentity {
		choices = append(choices, "min", "max")
	}
	return pick(g.dice, choices...)
}

func (g *generator) writtenScan() []*variable {
	v := g.newResult(g.axes)
	dims := len(v.axes)
	b := g.newBranch(v, v.domain, 0)
	vector := func(steps map[int]string) string {
		entries := slices.Repeat([]string{"0"}, dims)
		for k, step := range steps {
			entries[k] = step
		}
		return "[" + strings.Join(entries, " ") + "]"
	}
	step := func() string { return pick(g.dice, "1", "1", "1", "1", "-1", "-1", "2", g.system.Distance) }
	directions := vector(map[int]string{g.IntN(dims): step()})
	switch choice := g.IntN(6); {
	case dims > 1 && choice == 0:
		directions = vector(map[int]string{0: "1", dims - 1: pick(g.dice, "1", "-1")})
	case dims > 1 && choice == 1:
		directions = vector(map[int]string{dims - 2: "1"}) + ", " + vector(map[int]string{dims - 1: "1"})
	}
	b.names = nil
	for k := range dims {
		b.names = append(b.names, fmt.Sprintf("s%d'", k))
	}
	g.equation(v, fmt.Sprintf("Scan(%s, (%s), %s, %s, %s)",
		v.domain.Format(b.names), directions, g.operator(v.typ, false), b.value(v, 1), b.value(v, 0)))
	return []*variable{v}
}

func (g *generator) reduce() []*variable {
	dims := min(g.IntN(len(g.axes)+1), 2)
	v := g.newResult(g.axes[:dims])
	own, along := poly.Dim(dims), g.axes[min(dims, len(g.axes)-1)]
	span, neverEmpty := poly.Where(dims+1, along.holds(own)...), false
	if dims == len(g.axes) {
		index := poly.Dim(dims - 1)
		ends := pick(g.dice, axis{v.axes[dims-1].first, index}, axis{index, v.axes[dims-1].last},
			axis{index.Sub(g.lag()), index}, axis{index, index.Add(g.lag())})
		span, neverEmpty = poly.Where(dims+1, ends.holds(own)...).With(v.axes[dims-1].holds(own)...), true
	}
	b := g.newBranch(v, v.domain.Extend(dims+1).Intersect(span), 0)
	b.axes, b.names = append(slices.Clip(v.axes), along), g.indices[:dims+1]
	if neverEmpty && v.isBox && !g.chance(4) {
		// Data that ignores the equation's last index makes a scan or a window.
		b.points, b.axes, b.names = v.domain, v.axes, slices.Delete(slices.Clone(b.names), dims-1, dims)
	}
	_, constraints, _ := strings.Cut(span.Format(g.indices[:dims+1]), "|")
	g.equation(v, fmt.Sprintf("reduce(%s, { %s |%s, %s)",
		g.operator(v.typ, !neverEmpty), g.indices[dims], constraints, b.value(v, 1)))
	return []*variable{v}
}
