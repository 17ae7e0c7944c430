package codegen

// The methods that hold a line's kernels, and those that pick among them.

import (
	"fmt"
	"slices"

	"github.com/scandetect/scandetect/codegen/internal/lir"
	"github.com/scandetect/scandetect/codegen/internal/plan"
	"github.com/scandetect/scandetect/codegen/internal/vectorize"
	"github.com/scandetect/scandetect/internal/gotext"
)

func (d *driver) writeKernels() {
	var own []plan.Choice // those that are not borrowed from a narrower back end
	names := map[*vectorize.Loop]string{}
	for backEnd, choice := range d.loop.Choices {
		if choice.Target != plan.BackEnds[backEnd].Target {
			continue
		}
		own = append(own, choice)
		for _, loop := range append(choice.Loops(), choice.Summaries...) {
			kind := map[bool]string{true: "Long"}[loop == choice.Long] + map[bool]string{true: "Summary"}[loop.Summarises]
			names[loop] = d.member(kind + choice.Target.Name)
		}
	}
	// first writes calls of which the first whose test holds is made, and otherwise the last.
	first := func(w *gotext.Writer, loops []*vectorize.Loop, test func(k int) string) {
		for k, loop := range loops {
			condition := ""
			if k < len(loops)-1 {
				condition = test(k)
			}
			w.If(condition, func() { w.Line("return ", d.callOwn(names[loop], "lo", "hi", "in")) })
		}
	}
	m := d.methods
	d.dispatch(m.finish+" computes whole turns on the active back end.", d.signature(m.finish, "in", d.results(false)), own,
		func(w *gotext.Writer, c plan.Choice) {
			first(w, c.Loops(), func(int) string { return "(hi-lo)%" + gotext.Int(c.Long.Points) + " == 0" })
		})
	if d.sharedLevels() > 0 {
		sharing := slices.DeleteFunc(slices.Clone(own), func(c plan.Choice) bool { return c.Way.Threads == 0 })
		d.dispatch(m.summarise+" gives the summaries of the scans at one level of the chain.",
			d.signature(m.summarise, "in", d.results(true), "level int"), sharing, func(w *gotext.Writer, c plan.Choice) {
				first(w, c.Summaries, func(level int) string { return "level == " + gotext.Int(level) })
			})
	}
	for _, choice := range own {
		for _, loop := range choice.Loops() {
			d.writeKernel(loop, names[loop], fmt.Sprintf("is %s by %s. The range is a whole number of turns of %d points.",
				m.entry, loop.Name, loop.Points))
		}
		for level, loop := range choice.Summaries {
			d.writeKernel(loop, names[loop], fmt.Sprintf("summarises the scans at level %d of %s, and stores nothing.", level, m.entry))
		}
	}
	d.g.writeConstants()
}

func (d *driver) results(summarises bool) string {
	if summarises {
		return "(sums " + d.sums.name + ")"
	}
	return gotext.Call("", "out "+d.carry.name, "sums "+d.sums.name, "ok bool")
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

func (d *driver) writeKernel(loop *vectorize.Loop, name, doc string) {
	how := loop.Name
	if loop.Summarises {
		how = "a summary for " + how
	}
	signature := d.signature(name, "in", d.results(loop.Summarises))
	d.printKernel(loop.Code, how, name+" "+doc, signature, d.port, func(w *gotext.Writer, print func() []string) {
		if loop.Summarises {
			print()
			w.Line("return sums")
			return
		}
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
