package adapter

// The tests of what a model assumes.

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/scandetect/scandetect/internal/gotext"
	"github.com/scandetect/scandetect/internal/loops"
	"github.com/scandetect/scandetect/lang/ir"
	"github.com/scandetect/scandetect/lang/poly"
)

func (a *adapter) indices() gotext.Indices {
	return gotext.Indices{Param: func(name string) string { return a.params[name] }}
}

// find returns the argument that has a part of some name, and which part that is.
func (a *adapter) find(name string) (*value, int) {
	for _, v := range a.arguments {
		if k := slices.IndexFunc(v.Parts, func(part *loops.Variable) bool { return part.Name == name }); k >= 0 {
			return v, k
		}
	}
	panic("adapter: no argument holds " + name)
}

// scalar returns the Go for an expression over the parameters and whatever read can spell. If computing it is an
// error, the adapter declines.
func (a *adapter) scalar(e *ir.Expr, read func(name string) string) string {
	s := &gotext.Scalar{
		Writer: &a.Writer, Scope: a.scope, Indices: a.indices(),
		Read: func(_ *gotext.Scalar, e *ir.Expr) gotext.Operand { return gotext.Atom(read(e.Name)) },
	}
	s.Plan(e)
	if !e.CanFault() {
		return s.Value(e).Typed().Text
	}
	fault := a.declare("fault", "scan.Fault{}")
	s.Fault = func() string { return fault }
	text := s.Bind(e, "value").Text
	a.declineIf("!" + fault + ".None()")
	return text
}

func (a *adapter) overArguments(e *ir.Expr) string {
	return a.scalar(e, func(name string) string {
		v, k := a.find(name)
		return v.part(k)
	})
}

func (a *adapter) require(condition *ir.Expr) {
	if condition != nil && condition != ir.Truth(true) {
		a.declineIf("!(" + a.overArguments(condition) + ")")
	}
}

func (a *adapter) checkParams() {
	natural := poly.Where(0)
	for _, p := range a.Model.Parameters {
		var text string
		if p.Argument == nil {
			a.require(p.Defined)
			text = gotext.Call("int", a.overArguments(p.Formula))
		} else if v, k := a.find(p.Argument.Name); v.rank() == 0 {
			text = gotext.Call("int", v.part(k))
		} else {
			text = gotext.Call([]string{"len", "bridge.FirstWidth"}[p.Dimension], v.name)
			if v.Stride > 0 {
				text += " / " + gotext.Int(v.Stride)
			}
		}
		name := a.declare(p.Name, text)
		a.params[p.Name] = name
		a.declineIf("uint(" + name + ") > scan.MaxCells")
		natural = natural.With(poly.Ge(poly.Param(p.Name), poly.Const(0)))
	}
	if assumed := a.indices().Condition(a.Model.Assumed.Gist(natural)); assumed != "" {
		a.declineIf("!(" + assumed + ")")
	}
	for _, p := range a.Model.Preconditions {
		a.require(p.Condition)
	}
}

// checkBox works out the size of an array's box, and tests that an argument holds it. Whether an empty result is nil is
// left to the loop code.
func (a *adapter) checkBox(v *value) {
	if v.rank() == 0 {
		return
	}
	if v.rank() == 2 && v.Parts[0].IsArgument() {
		a.weigh(gotext.Call("len", v.name)) // each row is looked at
	}
	v.cells = make([]string, len(v.Parts))
	for k, b := range v.bindings {
		box := b.Input
		if box == nil {
			box = b.Output
		}
		if box == nil {
			continue
		}
		extents := extentsOf(a.indices(), box.Domain)
		if v.rank() == 2 && v.extents != nil && !slices.Equal(v.extents, extents) {
			a.err = fmt.Errorf("the real and imaginary parts of %s are used in different places", v.name)
		}
		v.extents = extents
		size := gotext.Call("scan.Cells", extents...)
		if len(extents) == 1 && v.Parts[0].IsArgument() {
			size = gotext.Call("max", extents[0], "0") // the argument's own length bounds it
		}
		cells := a.size("cells", size)
		if !slices.Contains(v.cells, cells) {
			a.declineIf(misfits(v, cells)...)
		}
		v.cells[k] = cells
	}
	if v.Weighed {
		a.weigh(v.size())
	}
	if v.rank() == 2 && v.extents == nil && v.Parts[0].IsArgument() {
		a.declineIf("bridge.Width(" + v.name + ") < 0")
	}
}

// weigh declines if a number of steps is far more than the loop code takes.
func (a *adapter) weigh(steps string) {
	sizes := []string{"uint(64)"}
	for _, set := range a.Model.Work() {
		known := true
		x := gotext.Indices{Param: func(name string) string {
			known = known && a.params[name] != ""
			return cmp.Or(a.params[name], name)
		}}
		if size := "uint(" + gotext.Call("scan.Cells", extentsOf(x, set)...) + ")"; known && !slices.Contains(sizes, size) {
			sizes = append(sizes, size)
		}
	}
	a.declineIf(fmt.Sprintf("uint(%s)/8 > %s", steps, a.size("work", gotext.Call("max", sizes...))))
}

// size returns a variable that holds one, which is worked out once.
func (a *adapter) size(hint, text string) string {
	if a.sizes[text] == "" {
		a.sizes[text] = a.declare(hint, text)
	}
	return a.sizes[text]
}

// misfits returns tests for a value that cannot hold its box.
func misfits(v *value, cells string) []string {
	length := gotext.Call("len", v.name)
	switch {
	case !v.Parts[0].IsArgument():
		return []string{cells + " <= 0"}
	case v.rank() == 1 && len(v.extents) == 1:
		return []string{length + " < " + cells}
	case v.rank() == 1:
		return []string{cells + " < 0", length + " < " + cells}
	}
	return []string{cells + " <= 0", length + " < " + v.extents[0], gotext.Call("bridge.Width", v.name) + " < " + v.extents[1]}
}

func extentsOf(x gotext.Indices, set poly.Set) (extents []string) {
	for _, interval := range set.Box() {
		if !interval.Bounded() {
			return []string{"0"}
		}
		extents = append(extents, gotext.Length(x.Span(interval)))
	}
	return extents
}

// checkThreads leaves to the loop code the calls that a back end would run no faster, as they get no threads.
func (a *adapter) checkThreads() {
	if len(a.OnlyOnThreads) == 0 {
		return
	}
	var active []string
	for _, name := range a.OnlyOnThreads {
		active = append(active, "scan.Active == scan."+name)
	}
	sizes := []string{"0"}
	for _, param := range a.System.Params {
		sizes = append(sizes, a.params[param])
	}
	for _, v := range slices.Concat(a.arguments, a.results) {
		if v.size() != "" {
			sizes = append(sizes, v.size())
		}
	}
	a.declineIf(fmt.Sprintf("(%s) && (%s < %d || scan.Threads() == 1)",
		strings.Join(active, " || "), gotext.Call("max", sizes...), a.LeastShared))
}

func (a *adapter) checkOverlaps() {
	inMemory := slices.DeleteFunc(slices.Clone(a.arguments), func(v *value) bool { return v.rank() == 0 && !v.Shared })
	if !slices.ContainsFunc(inMemory, (*value).written) || len(inMemory) == 1 && inMemory[0].rank() < 2 {
		return
	}
	isPlainSlice := func(v *value) bool { return v.rank() == 1 && len(v.Parts) == 1 }
	if len(inMemory) == 2 && isPlainSlice(inMemory[0]) && isPlainSlice(inMemory[1]) {
		a.declineIf(gotext.Call("scan.Overlap", inMemory[0].name, inMemory[1].name))
		return
	}
	counts := []string{strconv.Itoa(len(inMemory))}
	for _, v := range inMemory {
		if v.rank() == 2 {
			counts = append(counts, gotext.Call("len", v.name))
		}
	}
	if len(counts) == 1 {
		a.Line("spans := make([]bridge.Extent, 0, ", counts[0], ")")
	} else {
		a.Line("spans := ", a.take("bridge.Extent", strings.Join(counts, " + ")), "[:0]")
	}
	for _, v := range inMemory {
		add := []string{"bridge.Value", "bridge.Slice", "bridge.Matrix"}[v.rank()]
		a.Line("spans = ", gotext.Call(add, "spans", "&ok", v.name, strconv.FormatBool(v.written())))
	}
	a.declineIf("bridge.Clash(spans)")
}
