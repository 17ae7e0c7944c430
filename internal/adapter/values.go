package adapter

// Moving arguments and results to and from the flat slices of the generated function.

import (
	"fmt"
	"slices"

	"github.com/scandetect/scandetect/internal/gotext"
	"github.com/scandetect/scandetect/internal/loops"
	"github.com/scandetect/scandetect/lang/ir"
	"github.com/scandetect/scandetect/lang/poly"
)

func (a *adapter) take(element, cells string) string {
	a.usesScratch = true
	return gotext.Call("scan.Take["+element+"]", "&scratch", cells)
}

// size returns the cells of the largest box among the parts, or nothing if the array is never touched.
func (v *value) size() string {
	sizes := slices.Compact(slices.DeleteFunc(slices.Clone(v.cells), func(size string) bool { return size == "" }))
	if len(sizes) > 1 {
		return gotext.Call("max", sizes...)
	}
	return gotext.List(sizes...)
}

// IsLine reports whether an array has one index, so that the system can be given any stretch of it. Others are stored
// over the model's whole box, even where the system leaves some of that alone.
func IsLine(b loops.Binding) bool { return len(b.Output.Indices) == 1 }

// idle returns the parameters for which the system leaves some of an output's box alone.
func (a *adapter) idle(b loops.Binding) poly.Set {
	if b.Output == nil {
		return poly.Empty(0)
	}
	return b.Output.Domain.Subtract(a.variables[b.Output.Name].Domain).Project(0).Intersect(a.Model.Assumed).Simplify()
}

// spell says what stands for the input and the output of a part of a value in the call.
func (a *adapter) spell(b loops.Binding, input, output string) {
	if !a.idle(b).IsEmpty() && IsLine(b) {
		lo, hi := a.indices().Span(a.variables[b.Output.Name].Domain.Box()[0])
		first, past := a.declare(b.Variable.Name+"First", lo), a.declare(b.Variable.Name+"Past", hi)
		a.declineIf(first+" < 0", past+" <= "+first, past+" > "+gotext.Call("len", output))
		window := "[" + first + ":" + past + "]"
		input, output = input+window, output+window
	}
	if b.Input != nil {
		a.spellings[b.Input.Name] = input
	}
	if b.Output != nil {
		a.spellings[b.Output.Name] = output
	}
}

// prepareArgument writes what comes before the call, and adds to what follows one that goes well.
func (a *adapter) prepareArgument(v *value, finish *gotext.Writer) {
	switch {
	case v.rank() == 0:
		a.prepareScalar(v, finish)
	case v.size() == "":
	case v.rank() == 1:
		a.prepareFlat(v, v.name+"[:"+v.size()+"]", finish)
	default:
		a.prepareMatrix(v, finish)
	}
}

func (a *adapter) prepareMatrix(v *value, finish *gotext.Writer) {
	rows, width := v.name+"[:"+v.extents[0]+"]", v.extents[1]
	flat := a.declare(v.name+"Flat", gotext.Call("bridge.Flat", rows, width))
	if !a.CopiesRows {
		a.declineIf(flat + " == nil")
		a.prepareFlat(v, flat, finish)
		return
	}
	apart, before := a.declare(v.name+"Apart", flat+" == nil"), ""
	if a.Keeps[v.Parts[0]] {
		before = a.declare(v.name+"Gathered", flat)
	}
	a.If(apart, func() {
		a.Line(flat, " = ", a.take(v.element(), v.size()))
		if a.Line(gotext.Call("bridge.Gather", flat, rows, width)); before != "" {
			a.Line(before, " = ", a.duplicate(flat))
		}
	})
	if a.prepareFlat(v, flat, finish); !v.written() {
		return
	}
	k, row := a.scope.Name("k"), a.scope.Name("row")
	inRow := fmt.Sprintf("[%s*(%s):][:%[2]s]", k, width)
	if before != "" {
		before += inRow
	}
	finish.If(apart, func() {
		finish.Block("for "+k+", "+row+" := range "+rows, func() { v.commit(finish, row, flat+inRow, before) })
	})
}

func (a *adapter) duplicate(array string) string {
	a.usesScratch = true
	return gotext.Call("scan.Copy", "&scratch", array)
}

// commit stores new values in the caller's array. Given the old ones, it stores only those that have changed.
func (v *value) commit(w *gotext.Writer, array, now, before string) {
	if before == "" {
		w.Line(gotext.Call("copy", array, now))
		return
	}
	args := []string{array, now, before}
	if len(v.Parts) == 2 {
		for k, arg := range args {
			args[k] = gotext.Call("scan.Reslice["+v.Parts[0].Type.GoName()+"]", arg)
		}
	}
	w.Line(gotext.Call("scan.Commit", args...))
}

func (a *adapter) prepareScalar(v *value, finish *gotext.Writer) {
	// The loop code may leave a value as it is, and another goroutine may then own it.
	first := *v
	keeps := v.Shared && v.written() && slices.ContainsFunc(v.bindings, func(b loops.Binding) bool { return b.Input != nil })
	if keeps {
		first.name, first.Shared = a.declare(v.name+"Before", "*"+v.name), false
	}
	var parts []string
	for k, b := range v.bindings {
		if parts = append(parts, first.part(k)); b.Input != nil {
			a.spellings[b.Input.Name] = parts[k]
		}
		if b.Output != nil {
			parts[k] = a.scope.Name(v.name + "After")
			a.spellings[b.Output.Name] = parts[k]
		}
	}
	text := parts[0]
	if len(parts) == 2 {
		text = gotext.Call("complex", parts...)
	}
	switch {
	case !v.written():
	case keeps:
		finish.Line(gotext.Call("bridge.Update", v.name, text, first.name))
	case v.Shared:
		finish.Line("*", v.name, " = ", text)
	default:
		finish.Line(v.name, " = ", text)
	}
}

// prepareFlat hands over a flat slice.
func (a *adapter) prepareFlat(v *value, flat string, finish *gotext.Writer) {
	b := v.bindings[0]
	if len(v.Parts) == 1 && !a.Staged[b.Variable] {
		a.spell(b, flat, flat)
		return
	}
	// What is stored is told from one snapshot, since another goroutine may be changing the other elements.
	source, before := flat, ""
	if a.Keeps[b.Variable] {
		before = a.declare(v.name+"Before", a.duplicate(flat))
		source = before
	}
	if len(v.Parts) == 1 {
		now := a.take(v.element(), v.size())
		if !a.idle(b).IsEmpty() {
			now = a.duplicate(source)
		}
		now = a.declare(v.name+"After", now)
		a.spell(b, source, now)
		v.commit(finish, flat, now, before)
		return
	}
	var parts []string
	for k, b := range v.bindings {
		parts = append(parts, a.declare(v.name+[]string{"Re", "Im"}[k], a.take(b.Variable.Type.GoName(), v.size())))
		part := parts[k] + "[:" + v.cells[k] + "]"
		a.spell(b, part, part)
	}
	a.Line(gotext.Call("bridge.Split", parts[0], parts[1], source))
	if before != "" {
		now := a.declare(v.name+"After", a.take(v.element(), v.size()))
		finish.Line(gotext.Call("bridge.Join", now, parts[0], parts[1]))
		v.commit(finish, flat, now, before)
	} else if v.written() {
		finish.Line(gotext.Call("bridge.Join", flat, parts[0], parts[1]))
	}
}

func (a *adapter) prepareResult(v *value, finish *gotext.Writer) {
	switch {
	case v.rank() == 0:
		a.prepareScalar(v, finish)
	case v.size() == "":
		a.declineIf("true")
	case v.rank() == 1:
		a.makeResult(v)
		a.prepareFlat(v, v.name, finish)
	default:
		flat := a.declare(v.name+"Flat", gotext.Call("make", "[]"+v.element(), v.size()))
		a.prepareFlat(v, flat, finish)
		finish.Line(v.name, " = ", gotext.Call("bridge.Cut", flat, v.extents[1]))
	}
}

// makeResult allocates a slice with the capacity that the loop code would leave it.
func (a *adapter) makeResult(v *value) {
	if v.Capacity == nil {
		a.Line(v.name, " = ", gotext.Call("make", v.Type(), v.size()))
		return
	}
	capacity := a.declare(v.name+"Capacity", gotext.Call("int", a.beforehand(a.binding(v.Capacity).Output)))
	if v.Several {
		a.declineIf(capacity + " < " + v.size())
	}
	grown := "bridge.Grown["
	if v.Cloned {
		grown = "bridge.GrownFromCopy["
	}
	a.Line(v.name, " = ", gotext.Call(grown+v.element()+"]", v.size(), capacity))
	a.declineIf(v.name + " == nil")
}

// beforehand computes a scalar of the system ahead of the call, which it can if no array has a part in it.
func (a *adapter) beforehand(v *ir.Variable) string {
	switch {
	case v == nil:
		return "0"
	case len(v.Indices) > 0 || slices.ContainsFunc(ir.Reads(v.Values()...), (*ir.Expr).Faults):
		a.err = fmt.Errorf("the capacity of a result depends on the elements of an array")
		return "0"
	case v.Role == ir.Input:
		return a.spellings[v.Name]
	}
	name := a.scope.Name(v.Source)
	a.Line("var ", name, " ", v.Type.GoName())
	for _, branch := range v.Branches {
		a.If(a.indices().Condition(branch.Domain.Gist(a.Model.Assumed)), func() {
			a.Line(name, " = ", a.scalar(branch.Value, func(read string) string { return a.beforehand(a.variables[read]) }))
		})
	}
	return name
}
