package schedule

import (
	"fmt"
	"slices"

	"github.com/scandetect/scandetect/lang/ir"
	"github.com/scandetect/scandetect/lang/poly"
)

// storeOperands gives the thesis's form of each scan: its data is first computed into whole arrays, in the same step.
func (s *Schedule) storeOperands() {
	rewritten := map[*ir.Recurrence]*ir.Recurrence{}
	replacers := map[*ir.Recurrence]func(*ir.Expr) *ir.Expr{}
	count := 0
	variables := s.System.ByName()
	for _, base := range slices.Clone(s.bases) {
		v := variables[base.branch.variable]
		branch := v.Branches[base.branch.branch]
		r := branch.Recurrence
		if r == nil {
			continue
		}
		if rewritten[r] == nil {
			arrays := map[*ir.Expr]*ir.Expr{}
			for _, operand := range operands(r.Step) {
				count++
				array := &ir.Variable{
					Name: fmt.Sprintf("%s.t%d", v.Name, count), Source: v.Source, Type: operand.Type,
					Indices: v.Indices, Domain: r.Domain, Pos: v.Pos,
					Branches: []*ir.Branch{{Domain: r.Domain, Value: operand, Pos: branch.Pos}},
				}
				s.System.Variables = append(s.System.Variables, array)
				s.bases = append(s.bases, timeBase{branch: branchID{array.Name, 0}, step: base.step})
				arrays[operand] = ir.Read(array.Name, array.Type, poly.Identity(len(v.Indices))...)
			}
			replacers[r] = ir.Replacer(arrays)
			rewritten[r] = r.Rewrite(replacers[r])
		}
		branch.Value, branch.Recurrence = replacers[r](branch.Value), rewritten[r]
	}
}

// operands returns the largest parts of a step that compute something from arrays and not from the state. One that
// can fault stays under its condition.
func operands(step []*ir.Expr) []*ir.Expr {
	var found []*ir.Expr
	stateful, varies := map[*ir.Expr]bool{}, map[*ir.Expr]bool{}
	for _, e := range ir.Nodes(step...) {
		stateful[e] = e.Op == ir.OpSlot || slices.ContainsFunc(e.Args, func(a *ir.Expr) bool { return stateful[a] })
		varies[e] = e.Op == ir.OpIndex && e.Affine.Depth() > 0 ||
			slices.ContainsFunc(e.Args, func(a *ir.Expr) bool { return varies[a] })
		if !stateful[e] {
			continue
		}
		for _, arg := range e.Args {
			computed := arg.Op != ir.OpRead && arg.Op != ir.OpIndex
			if computed && varies[arg] && !stateful[arg] && !arg.CanFault() && !slices.Contains(found, arg) {
				found = append(found, arg)
			}
		}
	}
	return found
}
