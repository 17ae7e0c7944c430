// Package sample draws random loop programs, to test the dataflow analysis and the front ends. A program can be
// interpreted, printed in each language, and compared with what a Model of it computes.
package sample

import (
	"fmt"
	"math/rand/v2"

	"github.com/scandetect/scandetect/internal/loops"
	"github.com/scandetect/scandetect/lang/ir"
)

// Program is a random function that stays within its arrays and always ends.
//
// Its types are ir.Int and ir.Real. Its first arguments are the sizes n and m, which are Values. All the others are
// References: scalars, and arrays of one or two dimensions that start at 0. Its Locals are scalars that start as zero.
type Program struct {
	*loops.Function

	counted map[*loops.Loop]count
}

// count is a loop as Fortran's DO would have it.
type count struct {
	counter     *loops.Variable
	first, last *ir.Expr
	step        int64
}

type generator struct {
	*Program
	*rand.Rand
	rich bool

	n, m            *ir.Expr
	scalars, arrays []*loops.Variable
	flat, table     *loops.Variable
	cursor          *loops.Variable   // an induction variable
	marker          *loops.Variable   // of a rich program: a copy of some counter, to serve as a subscript
	counters        []*loops.Variable // of the enclosing loops
	budget          int               // statements still to draw
}

// New returns a program that Go, C and Fortran can all spell.
func New(seed uint64) *Program { return draw(seed, false) }

// NewRich returns a program that cannot be printed, as it also has narrow counters, labelled jumps, faults, appends
// and subscripts that are chosen by data.
func NewRich(seed uint64) *Program { return draw(seed, true) }

func draw(seed uint64, rich bool) *Program {
	p := &Program{&loops.Function{Name: fmt.Sprint("sample", seed), File: "sample"}, map[*loops.Loop]count{}}
	g := &generator{Program: p, Rand: rand.New(rand.NewPCG(seed, 1)), rich: rich, budget: 10}
	g.n, g.m = g.declare("n", loops.Value, ir.Int).Read(), g.declare("m", loops.Value, ir.Int).Read()
	long := add(mul(number(3), g.span()), number(8))
	g.arrays = []*loops.Variable{
		g.declare("a", loops.Reference, ir.Real, long), g.declare("b", loops.Reference, ir.Real, long),
		g.declare("c", loops.Reference, ir.Int, long), g.declare("d", loops.Reference, ir.Real, g.width(), g.width()),
	}
	g.flat = g.declare("e", loops.Reference, ir.Int, mul(g.width(), g.width()))
	g.arrays = append(g.arrays, g.flat)
	g.table = g.declare("table", loops.Reference, ir.Int, number(4))
	g.scalars = []*loops.Variable{
		g.declare("s", loops.Reference, ir.Real), g.declare("r", loops.Reference, ir.Int),
		g.declare("t", loops.Local, ir.Real), g.declare("u", loops.Local, ir.Int),
	}
	g.cursor = g.declare("p", loops.Local, ir.Int)
	if rich {
		g.marker = g.declare("q", loops.Local, ir.Int)
		g.arrays[1].Kind = pick(g, loops.Local, loops.Reference, loops.Reference)
	}
	p.Body = append(g.statements(g.IntN(2)), g.loop()...)
	p.Body = append(p.Body, g.statements(g.IntN(3))...)
	for k, v := range g.scalars[:2] {
		p.Body = append(p.Body, assign(v, add(v.Read(), g.scalars[k+2].Read())))
	}
	return p
}

func (g *generator) declare(name string, kind loops.Kind, t ir.Type, lengths ...*ir.Expr) *loops.Variable {
	v := loops.Variable{Name: name, Kind: kind, Type: t}
	for _, length := range lengths {
		v.Bounds = append(v.Bounds, loops.Bound{Lower: number(0), Upper: sub(length, number(1))})
	}
	return g.Declare(v)
}

// span is the greatest value of a counter, and width is an extent with room to spare for it.
func (g *generator) span() *ir.Expr  { return add(add(g.n, g.m), number(2)) }
func (g *generator) width() *ir.Expr { return add(add(g.n, g.m), number(6)) }

func (g *generator) chance(oneIn int) bool { return g.IntN(oneIn) == 0 }
func (g *generator) small(n int) *ir.Expr  { return number(int64(g.IntN(n))) }

func pick[T comparable](g *generator, items ...T) T { return items[g.IntN(len(items))] }

func number(n int64) *ir.Expr    { return ir.Number(ir.Int, n) }
func add(x, y *ir.Expr) *ir.Expr { return ir.Binary(ir.OpAdd, x, y) }
func sub(x, y *ir.Expr) *ir.Expr { return ir.Binary(ir.OpSub, x, y) }
func mul(x, y *ir.Expr) *ir.Expr { return ir.Binary(ir.OpMul, x, y) }

func assign(v *loops.Variable, value *ir.Expr, subscripts ...*ir.Expr) loops.Statement {
	return &loops.Assign{Target: v, Subscripts: subscripts, Value: value}
}

func (g *generator) statements(count int) []loops.Statement {
	var list []loops.Statement
	for ; count > 0 && g.budget > 0; count-- {
		g.budget--
		switch kind := g.IntN(10); {
		case kind < 2 && len(g.counters) < 3 || kind < 5 && len(g.counters) == 0:
			list = append(list, g.loop()...)
		case kind < 4:
			list = append(list, g.branch())
		case kind == 4 && g.rich:
			list = append(list, g.mark()...)
		case kind == 7 && g.rich:
			list = append(list, g.window()...)
		case kind < 7:
			v := pick(g, g.scalars...)
			list = append(list, assign(v, g.value(v.Type, 2)))
		default:
			v := pick(g, g.arrays...)
			list = append(list, assign(v, g.value(v.Type, 2), g.subscripts(v)...))
		}
	}
	return list
}

// mark keeps a counter, perhaps only where an element beats the one that it marked before.
func (g *generator) mark() []loops.Statement {
	at, v := g.counter(), pick(g, g.arrays[:3]...)
	keep := []loops.Statement{assign(g.marker, at)}
	if g.chance(2) {
		beats := ir.Binary(ir.OpLt, v.Read(at), v.Read(g.marker.Read()))
		keep = []loops.Statement{&loops.If{Condition: beats, Then: keep}}
	}
	return append([]loops.Statement{assign(g.scalars[3], add(g.scalars[3].Read(), g.marker.Read()))}, keep...)
}

// window combines a stretch of an array that moves or grows with a counter, at a step that may be a size.
func (g *generator) window() []loops.Statement {
	k := g.declare(fmt.Sprint("k", len(g.Variables)), loops.Local, ir.Int)
	v, total, op := g.arrays[0], g.scalars[2], ir.OpAdd
	if g.chance(2) {
		v, total, op = g.arrays[2], g.scalars[3], pick(g, ir.OpAdd, ir.OpMin, ir.OpMax)
	}
	term := v.Read(pick(g, k.Read(), add(k.Read(), g.counter())))
	step := pick(g, number(1), number(1), number(1), add(g.n, number(1)))
	l := &loops.Loop{Label: k.Name, Condition: ir.Binary(ir.OpLt, k.Read(), pick(g, g.m, g.counter())),
		Body: []loops.Statement{assign(total, ir.Binary(op, total.Read(), term))},
		Post: []loops.Statement{assign(k, add(k.Read(), step))}}
	return []loops.Statement{assign(total, ir.Convert(total.Type, g.small(2))), assign(k, g.small(2)), l,
		assign(g.arrays[1], ir.Convert(ir.Real, total.Read()), g.counter())}
}

func (g *generator) branch() loops.Statement {
	s := &loops.If{Condition: g.condition(1), Then: g.statements(1 + g.IntN(2))}
	if g.chance(3) {
		s.Else = g.statements(1)
	}
	if !g.chance(2) {
		return s
	}
	var jump loops.Statement = &loops.Return{}
	if len(g.counters) > 0 {
		label := ""
		if g.rich {
			label = pick(g, g.counters...).Name
		}
		jump = pick[loops.Statement](g, jump, &loops.Break{Label: label}, &loops.Continue{Label: label})
	}
	s.Then = append(s.Then, jump)
	return s
}

// loop returns a loop, with the assignments before it. Its counter lies in 0 … span.
func (g *generator) loop() []loops.Statement {
	typ := ir.Int
	if g.rich && g.chance(3) {
		typ = ir.Int32
	}
	counter := g.declare(fmt.Sprint("i", len(g.Variables)), loops.Local, typ)
	low, high := g.small(3), add(pick(g, g.n, g.n, g.m), sub(g.small(3), number(1)))
	if len(g.counters) > 0 && g.chance(4) {
		low = g.counter()
	} else if len(g.counters) > 0 && g.chance(4) {
		high = g.counter()
	} else if g.chance(8) {
		high = ir.Binary(ir.OpMin, g.n, g.m)
	}
	c, compare := count{counter, low, high, pick[int64](g, 1, 1, 1, 1, 2, 3)}, ir.OpLe
	if g.chance(4) {
		c, compare = count{counter, high, low, -c.step}, ir.OpGe
	}
	if g.rich && c.step > 0 && g.chance(6) {
		c.last = ir.Binary(ir.OpMax, c.last, number(0))
		typ = pick(g, ir.Uint8, ir.Uint32, ir.Uint)
		counter.Type = typ
	}
	l := &loops.Loop{Label: counter.Name, Condition: ir.Binary(compare, counter.Read(), ir.Convert(typ, c.last)),
		Post: []loops.Statement{assign(counter, add(counter.Read(), ir.Number(typ, c.step)))}}
	g.counted[l] = c
	list := []loops.Statement{assign(counter, ir.Convert(typ, c.first)), l}

	g.counters = append(g.counters, counter)
	if len(g.counters) == 1 && g.chance(4) {
		v := pick(g, g.arrays[:3]...)
		list = append([]loops.Statement{assign(g.cursor, g.small(3))}, list...)
		l.Body = []loops.Statement{
			assign(v, g.value(v.Type, 1), g.cursor.Read()),
			assign(g.cursor, add(g.cursor.Read(), add(g.small(2), number(1)))),
		}
	}
	g.budget = max(g.budget, 1)
	l.Body = append(l.Body, g.statements(1+g.IntN(3))...)
	if g.rich && len(g.counters) == 1 && g.chance(6) {
		result := g.declare("list"+counter.Name, loops.Result, ir.Real)
		result.Bounds = []loops.Bound{{Sized: true}}
		l.Body = append(l.Body, &loops.Append{Target: result, Value: g.value(ir.Real, 1)})
	}
	g.counters = g.counters[:len(g.counters)-1]
	if g.chance(6) {
		list = append(list, assign(g.scalars[3], ir.Convert(ir.Int, counter.Read())))
	}
	return list
}
