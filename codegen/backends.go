package codegen

import (
	"fmt"
	"slices"

	"github.com/scandetect/scandetect/codegen/internal/gotext"
	"github.com/scandetect/scandetect/codegen/internal/vector"
	"github.com/scandetect/scandetect/lang/ir"
)

// targets are the back ends, in the order of scan.BackEnd.
var targets = [...]vector.Target{vector.Portable, vector.AVX2, vector.AVX512}

// writeBackEnds writes the loops of each back end, and the methods that pick among them.
func (d *driver) writeBackEnds() {
	finishResults := gotext.Call("", "out "+d.carry.name, "sums "+d.sums, "ok bool")
	sumsResults := "(sums " + d.sums + ")"
	names := map[*group]string{}
	for backEnd, way := range d.ways {
		if way.finish != nil && way.finish.target == targets[backEnd] {
			names[way.finish] = d.member(way.finish.target.Name)
			for _, g := range way.summaries {
				names[g] = d.member("Summary" + g.target.Name)
			}
		}
	}
	call := func(g *group) string { return "return " + d.call(names[g], "lo", "hi", "in") }
	d.dispatch(d.finish+" computes whole groups of points on the active back end.",
		d.signature(d.finish, "in", finishResults), func(w *gotext.Writer, way way) { w.Line(call(way.finish)) })
	if d.sharedLevels() > 0 {
		d.dispatch(d.summarise+" gives the summaries of the scans at one level of the chain.",
			d.signature(d.summarise, "in", sumsResults, "level int"), func(w *gotext.Writer, way way) {
				for level, g := range way.summaries {
					w.If(map[bool]string{true: "level == " + gotext.Int(level)}[level < d.levels-1], func() { w.Line(call(g)) })
				}
			})
	}

	for backEnd, way := range d.ways {
		if way.finish == nil || way.finish.target != targets[backEnd] {
			continue
		}
		w := &d.simd
		if backEnd == 0 {
			w = &d.common
		}
		doc := fmt.Sprintf("%s is %s by %s. The range is a whole number of groups of %d points.\n\n%s",
			names[way.finish], d.name, way.finish.method(), way.Group, d.equations(d.body))
		w.Func(doc, d.signature(names[way.finish], "in", finishResults), func() { way.finish.print(w, true) })
		for level, g := range way.summaries {
			doc := fmt.Sprintf("%s summarises the scans at level %d of %s, and stores nothing.", names[g], level, d.name)
			w.Func(doc, d.signature(names[g], "in", sumsResults), func() { g.print(w, false) })
		}
	}
	d.simd.Append(&d.constants)
	d.constants = gotext.Writer{}
}

// dispatch writes a method once for the builds that have vectors and once for those that do not.
func (d *driver) dispatch(doc, signature string, call func(*gotext.Writer, way)) {
	for _, build := range []struct {
		w      *gotext.Writer
		widest int
	}{{&d.simd, len(targets) - 1}, {&d.portable, 0}} {
		build.w.Func(doc, signature, func() {
			for backEnd, way := range slices.Backward(d.ways[:build.widest+1]) {
				switch {
				case backEnd == 0 && way.finish == nil:
					build.w.Line(`panic("unreachable: portable code keeps the plain loop")`)
				case backEnd == 0:
					call(build.w, way)
				case way.finish != nil && way.finish.target == targets[backEnd]:
					build.w.If("scan.Active >= scan."+targets[backEnd].Name, func() { call(build.w, way) })
				}
			}
		})
	}
}

// print writes the body of a function around the group's loop.
func (g *group) print(w *gotext.Writer, finishing bool) {
	var prelude gotext.Writer
	scalar := g.frame.scalar(&prelude, g.scope, g.counters)
	scalar.Fault = "fault"
	for k, field := range g.inputs {
		scalar.Know(ir.Hole(ir.State, k, g.inputTypes[k]), gotext.Atom(field))
	}
	text := g.b.Print(vector.Context{Scalar: scalar, Table: g.constant})

	counter := g.counter()
	w.Line(counter, " := ", g.firstPoint())
	var pointers, advanced []string
	for _, s := range g.streams {
		if text.Pointers[s.pointer] {
			w.Line(s.pointer, " := &", s.cell(g.indices()))
			pointers = append(pointers, s.pointer)
			advanced = append(advanced, gotext.Call("scan.At", s.pointer, gotext.Int(g.size()*g.direction()*s.step)))
		}
	}
	var checks []string
	if gotext.Mentions(text.During.String(), "fault") {
		w.Line("var fault scan.Fault")
		checks = append(checks, "fault.None()")
	}
	w.Append(&prelude)
	w.Append(&text.Before)
	last, step := fmt.Sprintf("%s+%d >= hi", counter, g.size()), counter+" + "+gotext.Int(g.size())
	if g.line.Backward {
		last, step = fmt.Sprintf("%s-%d < lo", counter, g.size()), counter+" - "+gotext.Int(g.size())
	}
	w.Block("for", func() {
		w.Append(&text.During)
		// The pointers move only if there is another group, so that they never leave their arrays.
		w.If(last, func() { w.Line("break") })
		w.Assign(append(pointers, counter), "=", append(advanced, step))
	})
	w.Append(&text.After)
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

// constant returns the name of an array of lane numbers.
func (g *generator) constant(literal string) string {
	if g.tables[literal] == "" {
		g.tables[literal] = g.global("Lanes")
		g.constants.Line()
		g.constants.Line("var ", g.tables[literal], " = ", literal)
	}
	return g.tables[literal]
}
