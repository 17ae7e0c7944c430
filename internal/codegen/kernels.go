package codegen

// The methods that hold a line's kernels, and those that pick among them.

import (
	"fmt"
	"slices"

	"github.com/scandetect/scandetect/internal/codegen/lir"
	"github.com/scandetect/scandetect/internal/codegen/plan"
	"github.com/scandetect/scandetect/internal/codegen/vectorize"
	"github.com/scandetect/scandetect/internal/gotext"
)

func (d *driver) writeKernels() {
	var own []plan.Choice // those that are not borrowed from a narrower back end
	var loops []*vectorize.Loop
	names, stops := map[*vectorize.Loop]string{}, map[*vectorize.Loop]bool{}
	for backEnd, choice := range d.loop.Choices {
		if choice.Target != plan.BackEnds[backEnd].Target {
			continue
		}
		own = append(own, choice)
		for _, loop := range append(choice.Loops(), choice.Summaries...) {
			if stops[loop] = names[loop] != ""; stops[loop] {
				continue
			}
			kind := ""
			if loop.Summarises {
				kind = "Summary"
			} else if loop == choice.Long {
				kind = "Long"
			}
			loops, names[loop] = append(loops, loop), d.member(kind+choice.Target.Name)
		}
	}
	finish := d.methods.finish
	doc := finish + " computes whole turns on the active back end or, below scan.Whole, summarises the scans at a level."
	d.dispatch(doc, d.kernelSignature(finish, true), own, func(w *gotext.Writer, c plan.Choice) {
		call := func(test string, loop *vectorize.Loop) {
			level := ""
			if stops[loop] {
				level = "level"
			}
			w.If(test, func() { w.Line("return ", d.callOwn(names[loop], "lo", "hi", "in", level)) })
		}
		finishing := c.Loops()
		for level, summary := range c.Summaries {
			if len(finishing) > 1 || summary != finishing[0] {
				call("level == "+gotext.Int(level), summary)
			}
		}
		if len(finishing) > 1 {
			call("(hi-lo)%"+gotext.Int(c.Long.Points)+" == 0", c.Long)
		}
		call("", finishing[len(finishing)-1])
	})
	for _, loop := range loops {
		d.writeKernel(loop, names[loop], stops[loop])
	}
	d.g.writeConstants()
}

func (d *driver) kernelSignature(name string, takesLevel bool) string {
	results := gotext.Call("", "out "+d.carry.name, "sums "+d.sums.name, "ok bool")
	if takesLevel {
		return d.signature(name, "in", results, "level int")
	}
	return d.signature(name, "in", results)
}

// dispatch writes a method that calls the widest of some choices that is active.
func (d *driver) dispatch(doc, signature string, choices []plan.Choice, call func(*gotext.Writer, plan.Choice)) {
	var targets []lir.Target
	for _, c := range choices {
		targets = append(targets, c.Target)
	}
	d.inEachBuild(doc, signature, targets, func(e *edition) {
		for _, c := range slices.Backward(choices) {
			if c.Target == lir.Portable {
				call(&e.Writer, c)
				return
			}
			if e.holds(c.Target) {
				e.If("scan.Active >= scan."+c.Target.Name, func() { call(&e.Writer, c) })
			}
		}
		e.Line(`panic("unreachable: portable code keeps the plain loop")`)
	})
}

// writeKernel writes one, which may be asked to stop short.
func (d *driver) writeKernel(loop *vectorize.Loop, name string, stops bool) {
	m := kernelMethod{how: loop.Name, signature: d.kernelSignature(name, stops), port: d.port, stops: stops}
	m.doc = fmt.Sprintf("%s is %s by %s, in whole turns of %d.", name, d.methods.entry, loop.Name, loop.Points)
	if loop.Summarises {
		m.how, m.doc = "a summary for "+m.how, fmt.Sprintf("%s summarises some scans of %s, and stores nothing.", name, d.methods.entry)
	}
	d.printKernel(loop.Code, m, func(w *gotext.Writer, print func() []string) {
		w.Line("out = in")
		w.Line("return out, sums, ", all(print()))
	})
}

func (d *driver) port(port lir.Port, output bool) string {
	switch {
	case port.Kind == lir.Summary:
		return "sums." + d.sums.parts[port.Variable][port.Line][port.Part]
	case port.Kind == lir.Highest:
		return "sums." + d.sums.peaks[port.Variable]
	case output:
		return "out." + d.carry.field(port.Variable, port.Part)
	}
	return "in." + d.carry.field(port.Variable, port.Part)
}
