package codegen

// The checks that a function's slices do not overlap.

import (
	"slices"
	"strconv"

	"github.com/scandetect/scandetect/internal/codegen/memory"
	"github.com/scandetect/scandetect/internal/gotext"
	"github.com/scandetect/scandetect/internal/schedule"
	"github.com/scandetect/scandetect/lang/ir"
)

// checkOverlaps refuses slices that overlap, other than an output in the place of an input. Where that input is not
// read only at the point being written, it is copied.
func (e *entry) checkOverlaps(taking *gotext.Writer) {
	if e.hasManyArrays() {
		e.checkRegions(taking)
		return
	}
	for k, output := range e.outputs {
		for _, other := range slices.Concat(e.inputs, e.outputs[:k]) {
			if other.IsScalar() || e.g.options.Disjoint[output.Name] || e.g.options.Disjoint[other.Name] {
				continue
			}
			overlap := gotext.Call("scan.Overlap", e.argument(output), e.argument(other))
			if other.Role == ir.Output || other.Type != output.Type {
				e.fail(gotext.NewError(output.Name+" overlaps "+other.Name), overlap)
				continue
			}
			direct := e.direct(output, other)
			e.w.Block("if "+overlap, func() {
				e.fail(gotext.NewError(output.Name+" overlaps "+other.Name+" in part"),
					"!"+gotext.Call("scan.Identical", e.argument(output), e.argument(other)))
				if direct {
					e.w.Line("f.inPlace = true")
				}
			})
			if !direct {
				taking.If(overlap, func() {
					taking.Line("f.", e.argument(other), " = scan.Copy(&scratch, ", e.argument(other), ")")
				})
			}
		}
	}
}

// hasManyArrays reports whether a test for each pair of slices would be too much code.
func (e *entry) hasManyArrays() bool {
	const mostPairs = 400
	return len(e.outputs)*(len(e.outputs)/2+len(e.inputArrays())) > mostPairs
}

func (e *entry) inputArrays() []*memory.Array {
	return slices.DeleteFunc(slices.Clone(e.inputs), func(a *memory.Array) bool { return a.IsScalar() })
}

// checkRegions is checkOverlaps through a sorted list. It copies every input that an output replaces.
func (e *entry) checkRegions(taking *gotext.Writer) {
	outputs := e.listOutputs(e.w)
	check := func(call string) { e.w.If("err := "+call+"; err != nil", func() { e.w.Line(e.exit("err")) }) }
	check(outputs + ".Disjoint()")
	for _, input := range e.inputArrays() {
		check(gotext.Call(outputs+".Admit", e.region(input)))
	}
	e.copyReplaced(taking, "f.", outputs)
}

// listOutputs declares the sorted regions of the outputs, and returns their name.
func (e *entry) listOutputs(w *gotext.Writer) string {
	name := e.frame.members.Inner().Name("outputs")
	w.Line(name, " := scan.Regions{")
	for _, output := range e.outputs {
		w.Line(e.region(output), ",")
	}
	w.Line("}.Sorted()")
	return name
}

func (e *entry) copyReplaced(w *gotext.Writer, holder, outputs string) {
	for _, input := range e.inputArrays() {
		w.If(gotext.Call(outputs+".Hold", e.region(input)), func() {
			w.Line(holder, e.argument(input), " = scan.Copy(&scratch, ", e.argument(input), ")")
		})
	}
}

func (e *entry) region(a *memory.Array) string {
	return gotext.Call("scan.RegionOf", strconv.Quote(a.Name), strconv.Quote(a.Type.GoName()), e.argument(a))
}

// direct reports whether an output can take the place of an input with no copy.
func (e *entry) direct(output, input *memory.Array) bool {
	return output.Type == input.Type && e.plan.Schedule.InPlace[schedule.Alias{Output: output.Name, Input: input.Name}]
}
