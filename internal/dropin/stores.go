package dropin

// A drop-in stores only where the original does. Its generated code may store in an argument directly if every store
// is one that the loop is certain to make. Otherwise it computes into other memory.

import (
	"slices"

	"github.com/scandetect/scandetect/detect"
	"github.com/scandetect/scandetect/internal/compiler"
	"github.com/scandetect/scandetect/internal/loops"
	"github.com/scandetect/scandetect/internal/schedule"
	"github.com/scandetect/scandetect/lang/ir"
	"github.com/scandetect/scandetect/lang/poly"
)

// planStores fills in the arguments that the adapter keeps and stages, and drops the stores of old values to the rest.
func (in *instance) planStores(program *compiler.Program) {
	in.adapter.Keeps, in.adapter.Staged = map[*loops.Variable]bool{}, map[*loops.Variable]bool{}
	faults := slices.ContainsFunc(in.Model.System.Variables, func(v *ir.Variable) bool {
		return slices.ContainsFunc(v.Values(), (*ir.Expr).CanFault)
	})
	// After a check of its rounding fails, the original needs the inputs.
	checks := slices.ContainsFunc(program.Detection.Attempts, func(a detect.Attempt) bool { return a.Checked })
	for _, b := range in.Model.Bindings {
		if b.Output == nil || len(b.Output.Indices) == 0 || !b.Variable.IsArgument() {
			continue
		}
		untouched := in.Model.System.Allowed(carriedOver(in.Model.System, b))
		in.adapter.Keeps[b.Variable] = b.Sparse || !untouched.IsEmpty()
		copies, separate := copiesOf(program.Schedules(), b, untouched)
		isRead := b.Input != nil && program.Source.ByName()[b.Input.Name] != nil
		in.adapter.Staged[b.Variable] = faults || b.Sparse || !separate || checks && isRead
		if !in.adapter.Staged[b.Variable] {
			for _, statement := range copies {
				statement.Store = false
			}
		}
	}
}

// carriedOver returns the elements that keep their values whatever the data.
func carriedOver(sys *ir.System, b loops.Binding) poly.Set {
	cells := poly.Empty(len(b.Output.Indices))
	for _, branch := range b.Output.Branches {
		if b.Input != nil && isCopy(sys, branch, b.Input) {
			cells = cells.Union(branch.Domain)
		}
	}
	return cells
}

// copiesOf returns the statements that give an output its untouched elements, and whether they give it no others.
func copiesOf(schedules []*schedule.Schedule, b loops.Binding, untouched poly.Set) (copies []*schedule.Statement, separate bool) {
	for _, s := range schedules {
		for _, node := range s.Root {
			for statement := range node.Statements() {
				if statement.Variable.Name != b.Output.Name {
					continue
				}
				cells := s.System.Allowed(statement.Variable.Branches[statement.Branch].Domain)
				if cells.Intersect(untouched).IsEmpty() {
					continue
				} else if !cells.SubsetOf(untouched) {
					return nil, false
				}
				copies = append(copies, statement)
			}
		}
	}
	return copies, true
}
