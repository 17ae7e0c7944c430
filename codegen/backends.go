package codegen

import (
	"fmt"
	"slices"

	"github.com/scandetect/scandetect/codegen/internal/emit"
	"github.com/scandetect/scandetect/codegen/internal/lir"
	"github.com/scandetect/scandetect/internal/gotext"
	"github.com/scandetect/scandetect/lang/ir"
	"github.com/scandetect/scandetect/lang/poly"
)

// writeBackEnds writes the loops of each back end, and the methods that pick among them.
func (d *driver) writeBackEnds() {
	finishResults := gotext.Call("", "out "+d.carry.name, "sums "+d.sums, "ok bool")
	sumsResults := "(sums " + d.sums + ")"
	names := map[*group]string{}
	var own []way // those that are not borrowed from a narrower back end
	for backEnd, way := range d.ways {
		if way.target != backEnds[backEnd].Target {
			continue
		}
		own = append(own, way)
		for _, g := range way.loops() {
			suffix := g.target.Name
			if g == way.partitioned {
				suffix = "Partition" + suffix
			}
			names[g] = d.member(suffix)
		}
		for _, g := range way.summaries {
			names[g] = d.member("Summary" + g.target.Name)
		}
	}
	// choice writes calls of which the first whose test holds is made, and otherwise the last.
	choice := func(w *gotext.Writer, groups []*group, test func(k int) string) {
		for k, g := range groups {
			condition := ""
			if k < len(groups)-1 {
				condition = test(k)
			}
			w.If(condition, func() {
				w.Line("return ", d.call(names[g], "lo", "hi", "in"))
			})
		}
	}
	d.dispatch(d.finish+" computes whole groups of points on the active back end.",
		d.signature(d.finish, "in", finishResults), own, func(w *gotext.Writer, way way) {
			choice(w, way.loops(), func(int) string { return "(hi-lo)%" + gotext.Int(way.partitioned.size()) + " == 0" })
		})
	if d.sharedLevels() > 0 {
		sharing := slices.DeleteFunc(slices.Clone(own), func(way way) bool { return way.Threads == 0 })
		d.dispatch(d.summarise+" gives the summaries of the scans at one level of the chain.",
			d.signature(d.summarise, "in", sumsResults, "level int"), sharing, func(w *gotext.Writer, way way) {
				choice(w, way.summaries, func(level int) string { return "level == " + gotext.Int(level) })
			})
	}

	for _, way := range own {
		w := d.textFor(way.target)
		for _, g := range way.loops() {
			doc := fmt.Sprintf("%s is %s by %s. The range is a whole number of groups of %d points.\n\n%s",
				names[g], d.name, g.method(), g.size(), d.equations(d.body))
			w.Func(doc, d.signature(names[g], "in", finishResults), func() { g.print(w, true) })
		}
		for level, g := range way.summaries {
			doc := fmt.Sprintf("%s summarises the scans at level %d of %s, and stores nothing.", names[g], level, d.name)
			w.Func(doc, d.signature(names[g], "in", sumsResults), func() { g.print(w, false) })
		}
	}
	d.writeConstants()
}

func (g *generator) writeConstants() {
	g.common.Append(&g.constants)
	g.constants = gotext.Writer{}
}

// dispatch writes a method that calls the widest of some ways that is active.
func (d *driver) dispatch(doc, signature string, ways []way, call func(*gotext.Writer, way)) {
	var targets []lir.Target
	for _, way := range ways {
		targets = append(targets, way.target)
	}
	d.inEachBuild(doc, signature, targets, func(w *gotext.Writer, b build) {
		for _, way := range slices.Backward(ways) {
			if way.target == lir.Portable {
				call(w, way)
				return
			}
			if b.has(way.target) {
				w.If("scan.Active >= scan."+way.target.Name, func() { call(w, way) })
			}
		}
		w.Line(`panic("unreachable: portable code keeps the plain loop")`)
	})
}

// print writes the body of a function around the group's loop.
func (g *group) print(w *gotext.Writer, finishing bool) {
	var prelude gotext.Writer
	scalar := g.frame.scalar(&prelude, g.scope, g.counters)
	scalar.Fault = "fault"
	for k, field := range g.inputs {
		scalar.Know(ir.Hole(ir.State, k, g.inputTypes[k]), gotext.Atom(field))
	}
	how := g.method()
	if !finishing {
		how = "a summary for " + how
	}
	text := g.printKernel(&g.b.Kernel, how, emit.Context{Scalar: scalar, Step: g.step, Loop: g.writePass})

	var checks []string
	if gotext.Mentions(text.During.String(), "fault") {
		w.Line("var fault scan.Fault")
		checks = append(checks, "fault.None()")
	}
	if g.target == lir.Portable {
		w.Line(g.counter(), " := ", g.firstPoint())
		w.Append(&prelude)
		g.printLoop(w, text)
	} else {
		if gotext.Mentions(prelude.String(), g.counter()) {
			w.Line(g.counter(), " := ", g.firstPoint())
		}
		w.Append(&prelude)
		var taking gotext.Writer
		if g.buffer != nil && text.Pointers[g.buffer.pointer] {
			// The pointer ends on the byte after those that it has filled.
			taking.Line(g.buffer.pointer, " := &scan.Take[uint8](&scratch, ", gotext.Int(g.bufferBytes(g.stretch)+1), ")[0]")
		}
		if g.strips != nil {
			g.strips.take(&taking, g.turns)
		}
		withScratch(w, &taking, func() {
			w.Line("scan.Apart(func() {")
			w.Line(g.counter(), " := ", g.firstPoint())
			g.printLoop(w, text)
			w.Line("})")
		})
	}
	if finishing {
		w.Line("out = in")
	}
	for _, output := range g.outputs {
		w.Line(output.field, " = ", text.Result(output.result))
	}
	if !finishing {
		w.Line("return sums")
		return
	}
	for _, check := range g.checks {
		checks = append(checks, text.Result(check))
	}
	w.Line("return out, sums, ", all(checks))
}

func (g *group) printLoop(w *gotext.Writer, text *emit.Text) {
	for _, s := range g.streams {
		if text.Pointers[s.pointer] {
			w.Line(s.pointer, " := &", s.cell(g.indices()))
		}
	}
	w.Append(&text.Before)
	body, end := &text.During, "hi"
	if g.line.Backward {
		end = "lo"
	}
	if g.strips != nil {
		body = g.withEnd(body)
	}
	names, values := g.step(text.Pointers, g.size()*max(g.turns, 1))
	g.printTurns(w, body, names, values, end)
	w.Append(&text.After)
}

// printTurns writes a loop that gives some names new values, the counter last, until that passes an end.
func (g *group) printTurns(w, body *gotext.Writer, names, values []string, end string) {
	last := values[len(values)-1] + " >= " + end
	if g.line.Backward {
		last = values[len(values)-1] + " < " + end
	}
	w.Block("for", func() {
		w.Append(body)
		// The pointers move only if there is another group, so that they never leave their arrays.
		w.If(last, func() { w.Line("break") })
		w.Assign(names, "=", values)
	})
}

// step returns the pointers that are used and then the counter, with their values some points further on.
func (g *group) step(used map[string]bool, points int) (names, values []string) {
	for _, s := range g.streams {
		if used[s.pointer] {
			names = append(names, s.pointer)
			values = append(values, gotext.Call("scan.At", s.pointer, gotext.Int(points*g.direction()*s.step)))
		}
	}
	if g.buffer != nil && used[g.buffer.pointer] && points < g.size() {
		names = append(names, g.buffer.pointer)
		values = append(values, gotext.Call("scan.At", g.buffer.pointer, gotext.Int(g.bufferBytes(points))))
	}
	counter := poly.Dim(g.line.Depth).Plus(int64(points * g.direction()))
	return append(names, g.counter()), append(values, g.indices().Affine(counter).Text)
}

// constant returns the name of an array of lane numbers.
func (g *generator) constant(literal string) string {
	if g.tables[literal] == "" {
		g.tables[literal] = g.global("Lanes")
		g.constants.Line()
		g.constants.Line("var ", g.tables[literal], " = ", literal)
	}
	return g.tables[literal]
}
