package codegen

import (
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/scandetect/scandetect/internal/gotext"
	"github.com/scandetect/scandetect/internal/schedule"
	"github.com/scandetect/scandetect/lang/ir"
	"github.com/scandetect/scandetect/lang/poly"
)

// entry writes the function that users call: it checks the arguments, fills the frame and runs the loops.
type entry struct {
	*generator
	w       *gotext.Writer
	sys     *ir.System
	x       gotext.Indices
	inputs  []*array
	outputs []*array // those that the caller supplies
	results []*array // those that are returned

	premises *gotext.Scope // of the values that those of its attempts need
}

func (g *generator) newEntry(w *gotext.Writer) *entry {
	e := &entry{generator: g, w: w, sys: g.schedule.System, x: g.frame.indices(nil)}
	for _, a := range g.frame.order {
		switch {
		case a.Role == ir.Input:
			e.inputs = append(e.inputs, a)
		case a.Role == ir.Output && a.IsScalar():
			e.results = append(e.results, a)
		case a.Role == ir.Output:
			e.outputs = append(e.outputs, a)
		}
	}
	return e
}

func (g *generator) writeFunction() {
	// The function and the frame stand before the methods, but depend on them.
	methods := g.common.Divert(g.writeRoot)
	e := g.newEntry(&g.common)
	body := e.w.Divert(e.body)
	e.w.Func(e.doc(), e.signature(), func() {
		e.prelude()
		if strings.Contains(body.String()+methods.String(), gotext.WideConstant+"(") {
			e.fail("scan.Narrow", newError("a constant in the domains needs a 64-bit platform"))
		}
		e.w.Append(body)
	})
	g.frame.declare(e.w, e.sys, g.Function)
	for _, c := range g.frame.carries {
		c.declare(e.w)
	}
	e.w.Append(methods)
}

func (e *entry) doc() string {
	doc := fmt.Sprintf("%s computes the system %q of %q.\n", e.Function, e.sys.Name, filepath.Base(e.sys.File))
	var shapes string
	for _, a := range slices.Concat(e.inputs, e.outputs) {
		if !a.IsScalar() {
			shapes += fmt.Sprintf("\t%s is over %s\n", a.field, a.Domain.Format(a.Indices))
		}
	}
	if shapes != "" {
		doc += "\nEach slice is row-major over the bounding box of its domain:\n\n" + shapes
	}
	if len(e.outputs) > 0 {
		doc += "\nAn output may be the same slice as an input, but may not overlap one in part.\n"
	}
	return doc
}

func (e *entry) signature() string {
	var args, results []string
	for _, param := range e.sys.Params {
		args = append(args, e.frame.params[param]+" int")
	}
	for _, a := range slices.Concat(e.inputs, e.outputs) {
		args = append(args, a.field+" "+a.goType())
	}
	for _, a := range e.results {
		results = append(results, a.field+" "+a.goType())
	}
	return gotext.Call(e.Function, args...) + " " + gotext.Call("", append(results, "err error")...)
}

func (e *entry) body() {
	w := e.w
	var fields []string
	for _, name := range e.arguments() {
		fields = append(fields, name+": "+name)
	}
	frame := "&" + e.frame.name + "{" + gotext.List(fields...) + "}"
	if e.hidesArguments() {
		frame = gotext.Call("scan.Hide", frame)
		for _, a := range e.outputs {
			if a.Type == ir.Uint8 {
				w.Line(gotext.Call("scan.Written", a.field))
			}
		}
	}
	w.Line("f := ", frame)
	for _, bound := range e.frame.derived {
		end, hi := e.x.Span(bound.bounds)
		if bound.upper {
			end = hi
		}
		w.Line("f.", bound.field, " = ", end)
	}
	var taking gotext.Writer
	if !e.Plain {
		e.checkParams()
		e.checkLengths()
		e.checkOverlaps(&taking)
	}
	for _, a := range e.frame.order {
		if a.Role == ir.Local && !a.IsScalar() {
			if cells := a.cells(e.x); strings.HasPrefix(cells, "scan.") {
				e.fail(cells+" < 0", gotext.Call("scan.TooLarge", strconv.Quote(a.Source)))
			}
			taking.Line("f.", a.field, " = ", a.take(a.cells(e.x)))
		}
	}
	withScratch(w, &taking, func() { w.Line("f.run()") })
	var results []string
	for _, a := range e.results {
		results = append(results, "f."+a.field)
	}
	w.Line("return ", gotext.List(append(results, "f.fault.Err()")...))
}

// mostOnStack is the most arrays with which Go is sure to keep a frame on the stack.
const mostOnStack = 500

// hidesArguments reports whether arrays may stay on the caller's stack. They may not if the frame is too large to be
// there too, or if their addresses are sorted, since a stack moves.
func (e *entry) hidesArguments() bool {
	return e.frame.lends && !e.hasManyArrays() && len(e.frame.order) <= mostOnStack
}

func (a *array) take(cells string) string {
	return gotext.Call("scan.Take["+a.Type.GoName()+"]", "&scratch", cells)
}

// withScratch writes the statements that take scratch memory, if there are any, and releases it after body.
func withScratch(w, taking *gotext.Writer, body func()) {
	needed := gotext.Mentions(taking.String(), "scratch")
	if needed {
		w.Line("var scratch scan.Scratch")
	}
	w.Append(taking)
	body()
	if needed {
		w.Line("scratch.Release()")
	}
}

func (e *entry) fail(condition, err string) {
	var results []string
	for _, a := range e.results {
		results = append(results, a.field)
	}
	e.w.Block("if "+condition, func() { e.w.Line("return ", gotext.List(append(results, err)...)) })
}

func newError(text string) string { return gotext.Call("errors.New", strconv.Quote(text)) }

func (e *entry) checkParams() {
	for _, param := range e.sys.Params {
		e.fail(e.frame.params[param]+" > scan.MaxCells", gotext.Call("scan.TooLarge", strconv.Quote(param)))
	}
	context := e.sys.Context.Simplify()
	if allowed := e.x.Condition(context); allowed != "" {
		var negative []string
		for _, param := range e.sys.Params {
			// A constraint on several parameters could overflow on very negative ones.
			if len(e.sys.Params) > 1 {
				negative = append(negative, e.frame.params[param]+" < 0")
			}
		}
		e.fail(strings.Join(append(negative, "!("+allowed+")"), " || "), brokenContext(context))
	}
}

func brokenContext(context poly.Set) string {
	return newError("the parameters must satisfy" + schedule.Condition(context, nil, " "))
}

func (e *entry) checkLengths() {
	for _, a := range slices.Concat(e.inputs, e.outputs) {
		if !a.IsScalar() {
			length := gotext.Call("len", a.field)
			e.fail("want := "+a.cells(e.x)+"; "+length+" != want",
				gotext.Call("scan.WrongLength", strconv.Quote(a.Name), length, "want"))
		}
	}
}

// checkOverlaps refuses slices that overlap, other than an output in the place of an input. Where that input is not
// read only at the point being written, it is copied.
func (e *entry) checkOverlaps(taking *gotext.Writer) {
	if e.hasManyArrays() {
		e.checkRegions(taking)
		return
	}
	for k, output := range e.outputs {
		for _, other := range slices.Concat(e.inputs, e.outputs[:k]) {
			if other.IsScalar() || e.private[output.Name] || e.private[other.Name] {
				continue
			}
			overlap := gotext.Call("scan.Overlap", output.field, other.field)
			if other.Role == ir.Output || other.Type != output.Type {
				e.fail(overlap, newError(output.Name+" overlaps "+other.Name))
				continue
			}
			direct := e.direct(output, other)
			e.w.Block("if "+overlap, func() {
				e.fail("!"+gotext.Call("scan.Identical", output.field, other.field),
					newError(output.Name+" overlaps "+other.Name+" in part"))
				if direct {
					e.w.Line("f.inPlace = true")
				}
			})
			if !direct {
				taking.If(overlap, func() {
					taking.Line("f.", other.field, " = scan.Copy(&scratch, ", other.field, ")")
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

func (e *entry) inputArrays() []*array {
	return slices.DeleteFunc(slices.Clone(e.inputs), (*array).IsScalar)
}

// checkRegions is checkOverlaps through a sorted list. It copies every input that an output replaces.
func (e *entry) checkRegions(taking *gotext.Writer) {
	outputs := e.listOutputs(e.w)
	e.fail("err := "+outputs+".Disjoint(); err != nil", "err")
	for _, input := range e.inputArrays() {
		e.fail("err := "+gotext.Call(outputs+".Admit", input.region())+"; err != nil", "err")
	}
	e.copyReplaced(taking, "f.", outputs)
}

// listOutputs declares the sorted regions of the outputs, and returns their name.
func (e *entry) listOutputs(w *gotext.Writer) string {
	name := e.frame.members.Inner().Name("outputs")
	w.Line(name, " := scan.Regions{")
	for _, output := range e.outputs {
		w.Line(output.region(), ",")
	}
	w.Line("}.Sorted()")
	return name
}

func (e *entry) copyReplaced(w *gotext.Writer, holder, outputs string) {
	for _, input := range e.inputArrays() {
		w.If(gotext.Call(outputs+".Hold", input.region()), func() {
			w.Line(holder, input.field, " = scan.Copy(&scratch, ", input.field, ")")
		})
	}
}

func (a *array) region() string {
	return gotext.Call("scan.RegionOf", strconv.Quote(a.Name), strconv.Quote(a.Type.GoName()), a.field)
}

// direct reports whether an output can take the place of an input with no copy.
func (e *entry) direct(output, input *array) bool {
	return output.Type == input.Type && e.schedule.InPlace[schedule.Alias{Output: output.Name, Input: input.Name}]
}
