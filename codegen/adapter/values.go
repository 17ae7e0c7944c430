package adapter

// Moving arguments and results to and from the flat slices of the generated function.

import (
	"fmt"
	"slices"

	"github.com/scandetect/scandetect/codegen/internal/gotext"
	"github.com/scandetect/scandetect/lang/ir"
	"github.com/scandetect/scandetect/lang/loops"
	"github.com/scandetect/scandetect/lang/poly"
)

func take(element, cells string) string {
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

// spell says what stands for a part of a value in the call.
func (a *adapter) spell(b loops.Binding, text string) {
	if !a.idle(b).IsEmpty() && IsLine(b) {
		lo, hi := a.indices().Span(a.variables[b.Output.Name].Domain.Box()[0])
		first, past := a.declare(b.Variable.Name+"First", lo), a.declare(b.Variable.Name+"Past", hi)
		a.declineIf(fmt.Sprintf("%s < 0 || %s <= %[1]s || %[2]s > len(%s)", first, past, text))
		text += "[" + first + ":" + past + "]"
	}
	for _, v := range []*ir.Variable{b.Input, b.Output} {
		if v != nil {
			a.spellings[v.Name] = text
		}
	}
}

// prepareArgument writes what comes before the call, and adds to what follows one that goes well and one that fails.
func (a *adapter) prepareArgument(v *value, finish, undo *gotext.Writer) {
	switch {
	case v.rank() == 0:
		a.prepareScalar(v, finish)
	case v.size() == "":
	case v.rank() == 1:
		a.prepareFlat(v, v.name+"[:"+v.size()+"]", true, finish, undo)
	default:
		rows, width := v.name+"[:"+v.extents[0]+"]", v.extents[1]
		flat := a.declare(v.name+"Flat", gotext.Call("bridge.Flat", rows, width))
		if !a.CopiesRows {
			a.declineIf(flat + " == nil")
			a.prepareFlat(v, flat, true, finish, undo)
			return
		}
		apart := a.declare(v.name+"Apart", flat+" == nil")
		a.If(apart, func() {
			a.Line(flat, " = ", take(v.element(), v.size()))
			a.Line(gotext.Call("bridge.Gather", flat, rows, width))
		})
		if a.prepareFlat(v, flat, true, finish, undo); v.written() {
			before := a.before(v, flat, apart)
			finish.If(apart, func() { finish.Line(gotext.Call("bridge.Scatter", rows, flat, width, before)) })
		}
	}
}

func (a *adapter) prepareScalar(v *value, finish *gotext.Writer) {
	var parts []string
	for k, b := range v.bindings {
		if parts = append(parts, v.part(k)); b.Input != nil {
			a.spellings[b.Input.Name] = v.part(k)
		}
		if b.Output != nil {
			parts[k] = a.scope.Name(v.name + "After")
			a.spellings[b.Output.Name] = parts[k]
		}
	}
	if !v.written() {
		return
	}
	target, text := v.name, parts[0]
	if v.Shared {
		target = "*" + target
	}
	if len(parts) == 2 {
		text = gotext.Call("complex", parts...)
	}
	finish.Line(target, " = ", text)
}

// prepareFlat hands over a flat slice, which is the caller's memory if it is an argument.
func (a *adapter) prepareFlat(v *value, flat string, argument bool, finish, undo *gotext.Writer) {
	if len(v.Parts) == 1 {
		if a.spell(v.bindings[0], flat); argument && v.written() && a.canFault() {
			flat = a.spellings[v.bindings[0].Output.Name]
			undo.Line(gotext.Call("copy", flat, a.declare(v.name+"Saved", gotext.Call("scan.Copy", "&scratch", flat))))
		}
		return
	}
	var parts []string
	for k, b := range v.bindings {
		parts = append(parts, a.declare(v.name+[]string{"Re", "Im"}[k], take(b.Variable.Type.GoName(), v.size())))
		a.spell(b, parts[k]+"[:"+v.cells[k]+"]")
	}
	if a.Line(gotext.Call("bridge.Split", parts[0], parts[1], flat)); v.written() {
		finish.Line(gotext.Call("bridge.Join", flat, parts[0], parts[1], a.before(v, flat, "")))
	}
}

// before returns a copy of an array's first values if the loop code leaves some elements alone, and otherwise nil.
// Storing those elements back could undo the work of another goroutine.
func (a *adapter) before(v *value, flat, condition string) string {
	idle := a.idle(v.bindings[0])
	if idle.IsEmpty() {
		return "nil"
	}
	if test := a.indices().Condition(idle.Gist(a.Model.Assumed)); test != "" && condition != "" {
		condition += " && (" + test + ")"
	} else {
		condition += test
	}
	name := a.scope.Name(v.name + "Before")
	a.Line("var ", name, " []", v.element())
	a.If(condition, func() {
		a.Line(name, " = ", take(v.element(), v.size()))
		a.Line(gotext.Call("copy", name, flat))
	})
	return name
}

func (a *adapter) canFault() bool {
	return slices.ContainsFunc(a.System.Variables, func(v *ir.Variable) bool {
		return slices.ContainsFunc(v.Values(), (*ir.Expr).CanFault)
	})
}

func (a *adapter) prepareResult(v *value, finish *gotext.Writer) {
	switch {
	case v.rank() == 0:
		a.prepareScalar(v, finish)
	case v.size() == "":
		a.declineIf("true")
	case v.rank() == 1:
		made := gotext.Call("make", v.Type(), v.size())
		if v.Capacity != nil {
			capacity := gotext.Call("int", a.beforehand(a.binding(v.Capacity).Output))
			if v.Stride > 0 {
				a.declineIf(capacity + "*" + gotext.Int(v.Stride) + " != " + v.size())
			}
			made = gotext.Call("bridge.Grown["+v.element()+"]", v.size(), capacity)
		}
		a.Line(v.name, " = ", made)
		a.prepareFlat(v, v.name, false, finish, nil)
	default:
		flat := a.declare(v.name+"Flat", gotext.Call("make", "[]"+v.element(), v.size()))
		a.prepareFlat(v, flat, false, finish, nil)
		finish.Line(v.name, " = ", gotext.Call("bridge.Rows", flat, v.extents[1]))
	}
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
