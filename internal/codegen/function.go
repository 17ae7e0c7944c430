package codegen

import (
	"fmt"
	"go/token"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/scandetect/scandetect/internal/codegen/memory"
	"github.com/scandetect/scandetect/internal/codegen/plan"
	"github.com/scandetect/scandetect/internal/gotext"
	"github.com/scandetect/scandetect/internal/schedule"
	"github.com/scandetect/scandetect/lang/ir"
)

// function is the state of writing the Go for one plan.
type function struct {
	g       *generator
	name    string
	plan    *plan.Function
	options plan.Options
	frame   *frame

	carries map[*schedule.Line]*carry
	drivers map[*plan.Loop]*driver
	gangs   map[*plan.Gangs]*gangs
}

func (g *generator) newFunction(name string, p *plan.Function, options plan.Options) *function {
	return &function{
		g: g, name: name, plan: p, options: options, frame: newFrame(p, g.global(name, "Frame"), g.globals.Inner()),
		carries: map[*schedule.Line]*carry{}, drivers: map[*plan.Loop]*driver{}, gangs: map[*plan.Gangs]*gangs{},
	}
}

func (f *function) global(kind string) string { return f.g.global(f.name, kind) }

// write writes the function, whose body starts with what prelude writes, and all that it needs.
func (f *function) write(prelude func(*entry)) {
	// The function and the frame stand before the methods, but depend on them.
	e := f.newEntry()
	methods := e.w.Divert(f.writeRoot)
	body := e.w.Divert(e.body)
	e.w.Func(e.doc(), e.signature(), func() {
		if prelude(e); f.frame.wide {
			e.fail(gotext.NewError("a constant in the domains needs a 64-bit platform"), "scan.Narrow")
		}
		e.w.Append(body)
	})
	f.frame.declare(e.w, f.name)
	e.w.Append(methods)
	maps.Copy(f.g.made.Vectorised, f.plan.Vectorised)
}

// entry writes the function that users call: it checks the arguments, fills the frame and runs the loops.
type entry struct {
	site
	sys     *ir.System
	inputs  []*memory.Array
	outputs []*memory.Array // those that the caller supplies
	results []*memory.Array // those that are returned

	premises *gotext.Scope // of the values that those of its attempts need
}

func (f *function) newEntry() *entry {
	e := &entry{site: f.siteIn(), sys: f.plan.Schedule.System}
	for _, a := range f.frame.arrays {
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

// argument returns the name that an array has as one, and as a field.
func (e *entry) argument(a *memory.Array) string { return e.frame.fields[a] }

func (e *entry) doc() string {
	doc := fmt.Sprintf("%s computes the system %q of %q.\n", e.name, e.sys.Name, filepath.Base(e.sys.File))
	if !token.IsExported(e.name) {
		return doc
	}
	var shapes strings.Builder
	for _, a := range slices.Concat(e.inputs, e.outputs) {
		if !a.IsScalar() {
			fmt.Fprintf(&shapes, "\t%s is over %s\n", e.argument(a), a.Domain.Format(a.Indices))
		}
	}
	if shapes.Len() > 0 {
		doc += "\nEach slice is row-major over the bounding box of its domain:\n\n" + shapes.String()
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
		args = append(args, e.argument(a)+" "+fieldType(a))
	}
	for _, a := range e.results {
		results = append(results, e.argument(a)+" "+fieldType(a))
	}
	return gotext.Call(e.name, args...) + " " + gotext.Call("", append(results, "err error")...)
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
				w.Line(gotext.Call("scan.Written", e.argument(a)))
			}
		}
	}
	w.Line("f := ", frame)
	for _, bound := range e.plan.Memory.Bounds {
		end, hi := e.indices().Span(bound.Interval)
		if bound.Upper {
			end = hi
		}
		w.Line(e.indices().Param(bound.Param), " = ", end)
	}
	var taking gotext.Writer
	if !e.options.Plain {
		e.checkParams()
		e.checkLengths()
		e.checkOverlaps(&taking)
	}
	for _, a := range e.frame.arrays {
		if a.Role == ir.Local && !a.IsScalar() {
			cells, product := e.cells(a)
			if product {
				e.fail(gotext.Call("scan.TooLarge", strconv.Quote(a.Source)), cells+" < 0")
			}
			taking.Line(e.field(a), " = ", take(a, cells))
		}
	}
	w.WithScratch(&taking, func() { w.Line("f.run()") })
	var results []string
	for _, a := range e.results {
		results = append(results, e.field(a))
	}
	if results = append(results, "nil"); e.frame.faults {
		results[len(results)-1] = "f.fault.Err()"
	}
	w.Line("return ", gotext.List(results...))
}

// mostOnStack is the most arrays with which Go is sure to keep a frame on the stack.
const mostOnStack = 500

// hidesArguments reports whether arrays may stay on the caller's stack. They may not if the frame is too large to be
// there too, or if their addresses are sorted, since a stack moves.
func (e *entry) hidesArguments() bool {
	return e.frame.lends && !e.hasManyArrays() && len(e.frame.arrays) <= mostOnStack
}

func take(a *memory.Array, cells string) string {
	return gotext.Call("scan.Take["+a.Type.GoName()+"]", "&scratch", cells)
}

// fail writes a check. One that gives up has no reader for its reason.
func (e *entry) fail(err string, tests ...string) {
	if e.g.options.GivesUp {
		err = "scan.ErrGaveUp"
	}
	e.w.Guard(e.exit(err), tests...)
}

func (e *entry) exit(err string) string {
	return "return " + gotext.List(append(e.frame.fieldsOf(e.results), err)...)
}

func (e *entry) checkParams() {
	for _, param := range e.sys.Params {
		e.fail(gotext.Call("scan.TooLarge", strconv.Quote(param)), e.frame.params[param]+" > scan.MaxCells")
	}
	context := e.sys.Context.Simplify()
	if allowed := e.indices().Condition(context); allowed != "" {
		var negative []string
		for _, param := range e.sys.Params {
			// A constraint on several parameters could overflow on very negative ones.
			if len(e.sys.Params) > 1 {
				negative = append(negative, e.frame.params[param]+" < 0")
			}
		}
		e.fail(gotext.BrokenContext(context), append(negative, "!("+allowed+")")...)
	}
}

func (e *entry) checkLengths() {
	for _, a := range slices.Concat(e.inputs, e.outputs) {
		if !a.IsScalar() {
			length := gotext.Call("len", e.argument(a))
			cells, _ := e.cells(a)
			e.fail(gotext.Call("scan.WrongLength", strconv.Quote(a.Name), length, cells), length+" != "+cells)
		}
	}
}
