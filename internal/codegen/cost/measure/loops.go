package main

// The shapes of loop, in the loop IR.

import (
	"fmt"

	"github.com/scandetect/scandetect/internal/codegen/lir"
	"github.com/scandetect/scandetect/internal/codegen/memory"
	"github.com/scandetect/scandetect/internal/codegen/vector"
	"github.com/scandetect/scandetect/lang/ir"
	"github.com/scandetect/scandetect/lang/poly"
)

const (
	many        = 8       // chains: enough to fill the ports, and few enough for the registers
	steps       = 32      // in a turn, over all its chains
	turns       = 1 << 10 // in a call
	arrayLength = 1 << 24 // far more than a cache holds
)

// loop is a kernel, the points that a call of it takes, and how many of the things to be timed are in that call.
type loop struct {
	kernel        *lir.Kernel
	points, count int
}

func (l loop) counting(each int) loop { return loop{l.kernel, l.points, l.count * each} }
func (l loop) once() loop             { return loop{l.kernel, l.points, 1} }

// step returns the next value of a chain.
type step func(site) vector.Value

// site is the place of one step.
type site struct {
	b            *vector.Builder
	in, out      *lir.Cursor
	x, y         vector.Value // the chain so far, and a value that does not change
	place, depth int          // in the turn, and in the chain
}

// newSite starts a kernel whose cursors move by a stride.
func newSite(target lir.Target, stride int64) site {
	cursor := func(name string) *lir.Cursor {
		array := &memory.Array{Variable: &ir.Variable{Name: name, Type: ir.Int}}
		return &lir.Cursor{Name: name, Start: memory.Address{Array: array}, Stride: memory.Address{Array: array, Column: poly.Const(stride)}}
	}
	return site{b: vector.NewBuilder(target, 64, false), in: cursor("in"), out: cursor("out")}
}

// at returns the step's own vector in an array.
func (s site) at(c *lir.Cursor) lir.Address {
	return lir.Address{Cursor: c, Elements: s.place * s.b.Lanes}
}

// seed returns a value near 1 that Go can neither fold nor tell to be equal to another.
func (s site) seed(t ir.Type, k int) vector.Value {
	return s.b.Splat(s.b.Input(lir.Port{Variable: fmt.Sprintf("%s(seeds[%d])", t.GoName(), k)}, t))
}

func (s site) convert(t ir.Type, x vector.Value) vector.Value {
	return s.b.Apply(ir.Convert(t, hole(x.Type)), x)
}

func hole(t ir.Type) *ir.Expr { return ir.Hole(ir.Later, 0, t) }

// chains times a step. One chain gives its latency, and many give its throughput.
func chains(target lir.Target, t ir.Type, count int, next step) loop {
	s := newSite(target, 0)
	s.b.Step = 1
	carried, values := make([]*vector.Carried, count), make([]vector.Value, count)
	for k := range carried {
		carried[k] = s.b.Carry("x", s.seed(t, 2+k))
		values[k] = carried[k].Now
	}
	for s.place = range steps {
		s.depth = s.place / count
		s.x, s.y = values[s.place%count], s.seed(t, s.depth%2)
		values[s.place%count] = next(s)
	}
	for k, c := range carried {
		c.Then(values[k])
		s.b.Output(lir.Port{Variable: fmt.Sprintf("*scan.As[%s](&sinks[%d], 0)", t.GoName(), k)}, c.Final(), 0)
	}
	return loop{&s.b.Kernel, turns, turns * steps}
}

// streaming times each byte that a copy reads or writes.
func streaming(target lir.Target, points int) loop {
	s := newSite(target, 1)
	s.b.Step = s.b.Lanes
	s.b.Store(s.b.Load(ir.Int, s.at(s.in)), s.at(s.out))
	return loop{&s.b.Kernel, points, 2 * 8 * points}
}

// innerLoops times entering an inner loop, by giving each of many only one turn. A sweep captures many vectors.
func innerLoops(target lir.Target, span lir.Span) loop {
	s := newSite(target, 1)
	captured := 1
	if span == lir.Counted {
		s.b.Step, captured = s.b.Lanes, many
	}
	for s.place = range steps {
		s.b.Repeat(&lir.Loop{Span: span, Step: s.b.Lanes, Turns: 1}, func() {
			x := s.b.Load(ir.Int, s.at(s.in))
			for k := range captured {
				x = s.b.Binary(ir.OpAdd, x, s.seed(ir.Int, k))
			}
			s.b.Store(x, s.at(s.out))
		})
	}
	return loop{&s.b.Kernel, s.b.Lanes, steps}
}
