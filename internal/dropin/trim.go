package dropin

// A model gives an array that is updated a value at every element, even those that the loop leaves alone. Storing them
// back could undo the work of another goroutine that has those elements, so the drop-in's system leaves them out.

import (
	"slices"

	"github.com/scandetect/scandetect/internal/adapter"
	"github.com/scandetect/scandetect/internal/compiler"
	"github.com/scandetect/scandetect/internal/loops"
	"github.com/scandetect/scandetect/lang/ir"
	"github.com/scandetect/scandetect/lang/poly"
)

// compile returns a program that writes no element of an argument that the loop code neither writes nor reads.
func compile(model *loops.Model, name string, regrouped compiler.Regrouped, options compiler.Options) (
	_ *compiler.Program, err error,
) {
	defer poly.Catch(&err)
	var trimmed []*ir.Variable // those that are still stored over their whole box
	prepare := func(original *ir.System, regrouped compiler.Regrouped) *ir.System {
		sys := unfuse(original, readers(regrouped))
		sys.Name = name
		for _, b := range model.Bindings {
			if b.Input != nil && b.Output != nil && len(b.Output.Indices) > 0 && trim(sys, b) && !adapter.IsLine(b) {
				trimmed = append(trimmed, b.Input, b.Output)
			}
		}
		return sys
	}
	prepared := map[*ir.System]*ir.System{nil: nil}
	for k, v := range options.Variants {
		if _, done := prepared[v.System]; !done {
			var own compiler.Regrouped // other equations have other variables, whatever their names
			if regrouped != nil {
				if own, err = regroupedIn(v.System, compiler.Options{Disable: options.Disable}); err != nil {
					return nil, err
				}
			}
			prepared[v.System] = prepare(v.System, own)
		}
		options.Variants[k].System = prepared[v.System]
	}
	program, err := compiler.Compile(prepare(model.System, regrouped), options)
	if err != nil {
		return nil, err
	}
	for _, s := range program.Schedules() {
		for _, v := range trimmed {
			if storage := s.Storage[v.Name]; storage != nil {
				storage.Box = v.Domain.Box()
			}
		}
	}
	return program, nil
}

// trim takes from an input and its output the elements that are only carried over, and reports whether there are any.
func trim(sys *ir.System, b loops.Binding) bool {
	output := sys.ByName()[b.Output.Name]
	idle, copies := poly.Empty(len(output.Indices)), map[*ir.Branch]bool{}
	for _, branch := range output.Branches {
		if copies[branch] = isCopy(sys, branch, b.Input); copies[branch] {
			idle = idle.Union(branch.Domain)
		}
	}
	inputIsRead := false
	for _, v := range sys.Variables {
		for _, branch := range v.Branches {
			for _, read := range ir.Reads(branch.Value) {
				if !copies[branch] && (read.Name == b.Input.Name || read.Name == output.Name) {
					idle = idle.Subtract(cellsOf(read, branch.Domain))
					inputIsRead = inputIsRead || read.Name == b.Input.Name
				}
			}
		}
	}
	if idle = idle.Simplify(); sys.Allowed(idle).IsEmpty() {
		return false
	}
	output.Domain = output.Domain.Subtract(idle).Simplify()
	sys.ByName()[b.Input.Name].Domain = output.Domain
	for _, branch := range output.Branches {
		if copies[branch] {
			branch.Domain = branch.Domain.Subtract(idle).Simplify()
		}
	}
	output.Branches = slices.DeleteFunc(output.Branches, func(branch *ir.Branch) bool {
		return sys.Allowed(branch.Domain).IsEmpty()
	})
	if !inputIsRead && !slices.ContainsFunc(output.Branches, func(branch *ir.Branch) bool { return copies[branch] }) {
		sys.Variables = slices.DeleteFunc(sys.Variables, func(v *ir.Variable) bool { return v.Name == b.Input.Name })
	}
	return true
}

// isCopy reports whether a branch gives each point the value that an input has there.
func isCopy(sys *ir.System, branch *ir.Branch, input *ir.Variable) bool {
	point, affine := branch.Value.Point()
	if branch.Value.Op != ir.OpRead || branch.Value.Name != input.Name || !affine {
		return false
	}
	same := poly.Where(len(point))
	for k, index := range point {
		same = same.With(poly.Eq(index, poly.Dim(k)))
	}
	return sys.Allowed(branch.Domain).SubsetOf(same)
}

// cellsOf returns the elements that a read may reach from the points of a domain.
func cellsOf(read *ir.Expr, domain poly.Set) poly.Set {
	if point, affine := read.Point(); affine {
		return domain.Image(point)
	}
	return poly.Where(len(read.Args))
}
