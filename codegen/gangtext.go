package codegen

import (
	"fmt"
	"slices"

	"github.com/scandetect/scandetect/codegen/internal/emit"
	"github.com/scandetect/scandetect/codegen/internal/lir"
	"github.com/scandetect/scandetect/internal/gotext"
	"github.com/scandetect/scandetect/internal/schedule"
	"github.com/scandetect/scandetect/lang/ir"
)

// This file writes a gang as the body of a function.

// print writes the body of a function that runs the columns from lo up to hi of the first row, and as many of the rest.
func (g *gang) print(w *gotext.Writer) {
	var prelude, pointers, results gotext.Writer
	scalar := g.frame.scalar(&prelude, g.scope, g.counters)
	for slot, field := range g.inputs {
		scalar.Know(slot, gotext.Atom(field))
	}
	text := g.printKernel(&g.b.Kernel, g.describe(), emit.Context{Scalar: scalar, Loop: g.writeLoop})
	for _, output := range g.outputs {
		results.Line(output.field, " = ", text.Result(output.result))
	}
	g.declareCursors(&pointers, text.During.String())
	loop := func() {
		w.Append(&text.Before)
		w.Append(&text.During)
		w.Append(&text.After)
	}
	afterwards := gotext.Mentions(results.String(), g.counter())
	if afterwards || gotext.Mentions(prelude.String()+pointers.String()+text.Before.String(), g.counter()) {
		w.Line(g.counter(), " := ", g.firstPoint())
	}
	w.Append(&prelude)
	w.Append(&pointers)
	if gotext.Mentions(text.During.String(), "steps") {
		w.Line("steps := hi - lo")
	}
	if g.target == lir.Portable {
		loop()
	} else {
		w.Line("scan.Apart(func() {")
		loop()
		w.Line("})")
	}
	if afterwards {
		w.Line(g.counter(), " ", signOf(g.line.Counter), "= hi - lo")
	}
	w.Append(&results)
}

// writeLoop writes one of the loops around its body.
func (g *gang) writeLoop(loop *lir.Loop, w, body *gotext.Writer) {
	t := g.bulk
	if loop != t.repeat {
		t = g.rest
	}
	if !t.moves {
		first, left := "0", fmt.Sprintf("%s <= steps-%d", g.done, t.steps)
		if t == g.rest {
			first, left = fmt.Sprintf("steps &^ %d", g.bulk.steps-1), g.done+" < steps"
		}
		header := fmt.Sprintf("for %[1]s := %[2]s; %[3]s; %[1]s += %[4]d", g.done, first, left, t.steps)
		w.Block(header, func() { w.Append(body) })
		return
	}
	// The pointers move only if there is another turn, so that they never leave their arrays.
	ahead, last := gotext.Int(t.steps), fmt.Sprintf("%s < %d", g.done, t.steps)
	advance := func(stride string) string { return scaled(t.steps, stride) }
	if g.repeats() {
		ahead, last = g.scope.Name("ahead"), g.done+" == 0"
		advance = func(stride string) string { return product(ahead, stride) }
	}
	var pointers, starts, nexts []string
	for _, m := range t.moving {
		if gotext.Mentions(body.String(), m.name) {
			pointers, starts = append(pointers, m.name), append(starts, m.start)
			nexts = append(nexts, gotext.Call("scan.At", m.name, advance(m.stride)))
		}
	}
	w.If(fmt.Sprintf("%s := steps - %d; %[1]s >= 0", g.done, t.steps), func() {
		w.Assign(pointers, ":=", starts)
		w.Block("for", func() {
			w.Append(body)
			if w.If(last, func() { w.Line("break") }); g.repeats() {
				w.Line(fmt.Sprintf("%s := min(%s, %d)", ahead, g.done, t.steps))
			}
			w.Assign(append(pointers, g.done), "=", append(nexts, g.done+" - "+ahead))
		})
	})
}

// repeats reports whether computing a point twice does no harm, unless an output is in the place of an input. The last
// turn can then overlap the one before.
func (g *gang) repeats() bool {
	independent := g.Along && len(g.Forwarded) == 0 && g.Skew == 0 && len(g.Kept) == 0
	return independent && !slices.ContainsFunc(ir.Nodes(schedule.Values(g.body)...), func(e *ir.Expr) bool {
		_, inRegister := g.segment.Registers[e]
		return g.varies(e) && g.isRamp(e) && g.counts(e) || e.Op == ir.OpRead && !inRegister && g.mayOverwrite(e)
	})
}

// counts reports whether an index is used as a number.
func (g *gang) counts(index *ir.Expr) bool {
	values := schedule.Values(g.body)
	return slices.Contains(values, index) || slices.ContainsFunc(ir.Nodes(values...), func(e *ir.Expr) bool {
		return e.Op != ir.OpRead && slices.Contains(e.Args, index)
	})
}

// mayOverwrite reports whether the gang stores into cells that a read of the same variable could reach.
func (g *gang) mayOverwrite(read *ir.Expr) bool {
	owner := g.owner[read.Name]
	if owner == nil || !owner.Store {
		return false
	}
	point, _ := read.Point()
	for k, fold := range g.frame.arrays[read.Name].Fold {
		// An index of an outer loop can keep the two apart.
		apart, constant := point[k].Sub(owner.Point[k]).AsConst()
		if constant && point[k].Depth() <= g.loop.Depth && apart != 0 && (fold == 0 || apart%fold != 0) {
			return false
		}
	}
	return true
}
