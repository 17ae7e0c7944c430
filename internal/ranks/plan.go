package ranks

// The plan as a literal of the runtime's types.

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/scandetect/scandetect/internal/distribute"
	"github.com/scandetect/scandetect/internal/gotext"
	"github.com/scandetect/scandetect/lang/ir"
	"github.com/scandetect/scandetect/lang/poly"
)

func (g *generator) indices() gotext.Indices {
	all := slices.Concat(g.plan.System.Params, distribute.Ends)
	return gotext.Indices{Param: func(name string) string { return fmt.Sprintf("p[%d]", slices.Index(all, name)) }}
}

// literal writes an element or a field of a composite literal that has several lines.
func (g *generator) literal(head string, body func()) {
	g.w.Line(head, "{")
	body()
	g.w.Line("},")
}

func (g *generator) writePlan(name string) {
	sys := g.plan.System
	g.w.Block("var "+name+" = mpi.Plan", func() {
		g.w.Line(fmt.Sprintf("Inputs: %d, Outputs: %d, Checked: %t, Replayed: scan.ReplayedBlocks,",
			len(sys.WithRole(ir.Input)), len(sys.WithRole(ir.Output)), g.plan.Checked))
		g.literal("Check: func(p []int) error ", g.writeCheck)
		g.literal("Layouts: []mpi.Layout", func() {
			for _, layout := range g.plan.Layouts {
				g.w.Line(g.layout(layout), ",")
			}
		})
		g.literal("Arrays: []mpi.Array", func() {
			for _, a := range g.plan.Arrays {
				g.w.Line(fmt.Sprintf("{Name: %q, Size: %d, Layout: %s, Axis: %d, Shift: %d,\nBox: %s},",
					a.Name, a.Type.Bits()/8, orElse(a.Layout, "mpi.Whole"), a.Axis, a.Shift, g.box(a.Domain)))
			}
		})
		g.literal("Phases: []mpi.Phase", func() {
			for _, phase := range g.plan.Phases {
				g.w.Comment(phase.Describe())
				g.literal("", func() { g.writePhase(phase) })
			}
		})
	})
}

// orElse spells a number, or the name that stands for a negative one.
func orElse(number int, name string) string {
	if number < 0 {
		return name
	}
	return gotext.Int(number)
}

func (g *generator) writeCheck() {
	sys, x := g.plan.System, g.indices()
	for _, param := range sys.Params {
		g.w.If(x.Param(param)+" > scan.MaxCells", func() { g.w.Line("return scan.TooLarge(", strconv.Quote(param), ")") })
	}
	context := sys.Context.Simplify()
	if allowed := x.Condition(context); allowed != "" {
		g.w.Guard("return "+gotext.BrokenContext(context), "!("+allowed+")")
	}
	g.w.Line("return nil")
}

func (g *generator) layout(layout distribute.Layout) string {
	lo, hi := g.indices().Span(layout.Positions)
	origin := g.indices().Affine(layout.Origin).Text
	return "func(p []int) (origin, lo, hi int) { return " + gotext.List(origin, lo, hi) + " }"
}

func (g *generator) box(domain poly.Set) string {
	var ranges []string
	for _, interval := range domain.Box() {
		lo, hi := g.indices().Span(interval)
		ranges = append(ranges, "{Lo: "+lo+", Hi: "+hi+"}")
	}
	return "func(p []int) mpi.Box { return mpi.Box{" + gotext.List(ranges...) + "} }"
}

func (g *generator) writePhase(phase *distribute.Phase) {
	g.w.Line(fmt.Sprintf("Layout: %s, Backward: %t, Reduces: %t, Carry: %#v,",
		orElse(phase.Layout, "mpi.Whole"), phase.Backward, phase.Reduces, phase.Carry))
	if phase.Strips != nil {
		g.w.Line(fmt.Sprintf("StripsBackward: %t, Strips: %s,", phase.StripsBackward, g.layout(*phase.Strips)))
	}
	g.literal("Slots: []mpi.Slot", func() {
		for _, slot := range phase.Slots {
			fields := fmt.Sprintf("Array: %s, Size: %d, Real: %t", orElse(slot.Array, "mpi.Loose"), slot.Type.Bits()/8,
				slot.Type.IsReal())
			if slot.Wanted != nil {
				fields += fmt.Sprintf(", Held: %t, Wanted: %s", slot.Held, g.box(*slot.Wanted))
			}
			g.w.Line("{", fields, "},")
		}
	})
	if g.writeKernel("Finish", phase, phase.Finish); phase.InOrder != nil {
		g.writeKernel("InOrder", phase, phase.InOrder)
	}
	if phase.Levels != nil {
		g.literal("Levels: []mpi.Level", func() {
			for _, level := range phase.Levels {
				g.literal("", func() { g.writeLevel(phase, level) })
			}
		})
	}
}

func (g *generator) writeLevel(phase *distribute.Phase, level *distribute.Level) {
	g.w.Line(fmt.Sprintf("Summary: %#v, Safe: %d,", level.Summary, level.Safe))
	g.literal("Scans: []mpi.Scan", func() {
		for _, scan := range level.Scans {
			first := orElse(scan.First, "mpi.Loose")
			g.w.Line(fmt.Sprintf("{State: %#v, Exact: %t, Rough: %t, First: %s},",
				scan.State, scan.Exact, scan.Rough, first))
		}
	})
	g.writeKernel("Summarise", phase, level.Summarise)
	g.writeKernel("Apply", phase, level.Apply)
}

func (g *generator) writeKernel(field string, phase *distribute.Phase, kernel *ir.System) {
	var arguments, results []string
	for _, param := range kernel.Params {
		arguments = append(arguments, g.indices().Param(param))
	}
	count := 0
	list := func(role ir.Role) {
		for _, v := range kernel.WithRole(role) {
			g.w.Line(fmt.Sprintf("{Slot: %d, Box: %s}, // %s", phase.Slot(v), g.box(v.Domain), v.Name))
			switch view := fmt.Sprintf("mpi.View[%s](a[%d])", v.Type.GoName(), count); {
			case v.Domain.Dims() > 0:
				arguments = append(arguments, view)
			case role == ir.Input:
				arguments = append(arguments, view+"[0]")
			default:
				results = append(results, view+"[0]")
			}
			count++
		}
	}
	g.literal(field+": &mpi.Kernel", func() {
		g.literal("Inputs: []mpi.Argument", func() { list(ir.Input) })
		g.literal("Outputs: []mpi.Argument", func() { list(ir.Output) })
		g.literal("Call: func(p []int, a [][]byte) (err error) ", func() {
			g.w.Line(gotext.List(append(results, "err")...), " = ", gotext.Call(g.kernels[kernel].Function, arguments...))
			g.w.Line("return err")
		})
	})
}
