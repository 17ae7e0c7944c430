package sample

import (
	"github.com/scandetect/scandetect/internal/loops"
	"github.com/scandetect/scandetect/lang/ir"
)

// counter returns the counter of an enclosing loop, most often the innermost, or else a size.
func (g *generator) counter() *ir.Expr {
	if len(g.counters) == 0 {
		return pick(g, g.n, g.m, number(0))
	}
	return ir.Convert(ir.Int, pick(g, g.counters[len(g.counters)-1], pick(g, g.counters...)).Read())
}

func (g *generator) subscripts(v *loops.Variable) []*ir.Expr {
	near := func() *ir.Expr { return add(g.counter(), g.small(3)) }
	switch {
	case v == g.flat:
		return []*ir.Expr{add(mul(near(), g.width()), near())}
	case len(v.Bounds) == 2:
		return []*ir.Expr{near(), near()}
	case !g.chance(4):
		return []*ir.Expr{near()}
	}
	return []*ir.Expr{pick(g, g.small(3), add(g.counter(), near()), sub(g.span(), g.counter()),
		ir.Binary(ir.OpDiv, near(), number(2)), ir.Binary(ir.OpMax, sub(g.counter(), number(1)), number(0)))}
}

// value returns an expression whose magnitude grows slowly, and in which no product of reals rounds. So it has the
// same value whether or not a compiler fuses operations.
func (g *generator) value(t ir.Type, depth int) *ir.Expr {
	if depth == 0 || g.chance(5) {
		return g.leaf(t)
	}
	x, y := g.value(t, depth-1), g.value(t, depth-1)
	switch kind := g.IntN(8); {
	case kind == 0:
		return ir.Select(g.condition(0), x, y)
	case kind == 1 && t == ir.Int:
		return ir.Binary(pick(g, ir.OpMin, ir.OpMax), x, y)
	case kind == 2 && t == ir.Int && g.rich:
		return ir.Binary(pick(g, ir.OpDiv, ir.OpRem), x, y)
	case kind == 3 && t == ir.Int && g.rich:
		return ir.Convert(t, ir.Convert(pick(g, ir.Uint8, ir.Uint32, ir.Int32), sub(x, y)))
	case t == ir.Int:
		return ir.Binary(ir.OpRem, ir.Binary(pick(g, ir.OpAdd, ir.OpSub), x, y), number(1000003))
	case kind < 4:
		return add(mul(ir.Const(t, t.Round(0.5)), x), y)
	}
	return ir.Binary(pick(g, ir.OpAdd, ir.OpSub), x, y)
}

func (g *generator) leaf(t ir.Type) *ir.Expr {
	for {
		switch v := pick(g, pick(g, g.scalars...), pick(g, g.arrays...)); {
		case g.chance(12):
			return ir.Convert(t, add(g.counter(), g.small(3)))
		case t == ir.Int && g.chance(12):
			return g.table.Read(ir.Binary(ir.OpBitAnd, g.leaf(t), number(3)))
		case v.Type == t && v != g.flat && len(v.Bounds) > 0 && g.rich && g.chance(16):
			subscripts := g.subscripts(v)
			subscripts[len(subscripts)-1] = ir.Binary(ir.OpRem, g.leaf(ir.Int), number(7))
			return v.Read(subscripts...)
		case v.Type == t && len(v.Bounds) == 0:
			return v.Read()
		case v.Type == t:
			return v.Read(g.subscripts(v)...)
		}
	}
}

func (g *generator) condition(depth int) *ir.Expr {
	compare := pick(g, ir.OpLt, ir.OpLe, ir.OpGt, ir.OpGe)
	switch kind := g.IntN(8); {
	case kind < 2 && depth > 0:
		return ir.Binary(pick(g, ir.OpAnd, ir.OpOr), g.condition(depth-1), g.condition(depth-1))
	case kind == 2:
		return ir.Binary(ir.OpEq, ir.Binary(ir.OpRem, g.counter(), number(2)), g.small(2))
	case kind < 5:
		return ir.Binary(pick(g, compare, ir.OpEq, ir.OpNe), g.counter(), pick(g, g.small(4), g.m, g.counter()))
	}
	t := pick(g, ir.Int, ir.Real)
	return ir.Binary(compare, g.leaf(t), g.leaf(t))
}
