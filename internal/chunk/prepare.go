package chunk

// What comes before planning: the choice of a length, and reductions that run along it.

import (
	"slices"

	"github.com/scandetect/scandetect/internal/expand"
	"github.com/scandetect/scandetect/lang/ir"
	"github.com/scandetect/scandetect/lang/poly"
)

// lengths returns the parameters that set the number of rows of the most arrays, those of more indices counting first.
func lengths(sys *ir.System) (best []string) {
	const perIndex = 8
	most := 0
	for _, name := range sys.Params {
		own, weight := sizes{sys: sys, long: []string{name}}, 0
		for _, v := range sys.Variables {
			if own.grows(v.Domain, 0) {
				weight += 1 << (perIndex * min(v.Domain.Dims()-1, 3))
			}
		}
		if weight > most {
			best, most = nil, weight
		}
		if weight == most && most > 0 {
			best = append(best, name)
		}
	}
	return best
}

// prepare returns a system without the variables that no run computes, in which each reduce over all the rows is an
// accumulator that has those rows.
func prepare(sys *ir.System, s sizes) *ir.System {
	needed := expand.Reduces(sys).Needed()
	sys = sys.Clone()
	sys.Variables = slices.DeleteFunc(sys.Variables, func(v *ir.Variable) bool {
		isNeeded := func(part string) bool { return needed[part] || needed[part+".acc"] }
		return v.Role == ir.Local && !needed[v.Name] && (v.Reduce == nil || !slices.ContainsFunc(v.Reduce.Parts, isNeeded))
	})
	variables := sys.ByName()
	for _, v := range sys.Variables {
		if v.Reduce != nil && s.grows(v.Domain, 0) {
			accumulatePrefix(sys, variables, v.Reduce, s)
		}
	}
	kept, along := map[string]*ir.Reduce{}, map[string]int{}
	for _, v := range sys.Variables {
		dims := v.Domain.Dims()
		if v.Reduce != nil && !s.grows(v.Domain, 0) && s.grows(v.Reduce.Range, dims) {
			along[v.Name+".acc"] = dims
		} else {
			kept[v.Name], v.Reduce = v.Reduce, nil
		}
	}
	sys = expand.Reduces(sys)
	reorder := ir.Rewriter(func(e *ir.Expr) *ir.Expr {
		if e.Op == ir.OpRead && along[e.Name] > 0 {
			return e.WithArgs(toFront(e.Args, along[e.Name])...)
		}
		return e
	})
	for _, v := range sys.Variables {
		v.Reduce, v.Written = kept[v.Name], nil
		for _, branch := range v.Branches {
			branch.Value = reorder(branch.Value)
		}
		if index := along[v.Name]; index > 0 {
			moveToFront(v, index)
		}
	}
	return sys
}

func toFront[T *ir.Expr | string](list []T, k int) []T {
	return slices.Concat(list[k:k+1], list[:k], list[k+1:])
}

// moveToFront makes an index of a variable its first.
func moveToFront(v *ir.Variable, index int) {
	dims := v.Domain.Dims()
	point := poly.Identity(dims)
	old := slices.Concat(point[1:index+1], point[:1], point[index+1:])
	v.Indices, v.Domain = toFront(v.Indices, index), v.Domain.Preimage(dims, old)
	move := ir.Mover(old)
	for _, branch := range v.Branches {
		branch.Domain, branch.Value = branch.Domain.Preimage(dims, old), move(branch.Value)
	}
}

// accumulatePrefix turns a reduce over all the rows so far, of data that is the same for each, into a recurrence.
func accumulatePrefix(sys *ir.System, variables map[string]*ir.Variable, r *ir.Reduce, s sizes) {
	domain := variables[r.Parts[0]].Domain
	dims := domain.Dims()
	first, _, ok := s.ends(domain.Box()[0])
	if !ok || r.Range.Dims() != dims+1 {
		return
	}
	row, own := poly.Dim(0), poly.Dim(dims)
	onRow := func(e *ir.Expr) bool { return e.Op == ir.OpIndex && e.Affine.Uses(0) }
	prefix := domain.Extend(dims+1).With(poly.Ge(own, first), poly.Le(own, row))
	before := append([]poly.Expr{row.Plus(-1)}, poly.Identity(dims)[1:]...)
	start, rest := domain.With(poly.Eq(row, first)), domain.With(poly.Gt(row, first))
	if slices.ContainsFunc(ir.Nodes(r.Data...), onRow) || !sys.Allowed(r.Range).Equal(sys.Allowed(prefix)) ||
		!sys.Allowed(rest).SubsetOf(domain.Preimage(dims, before)) {
		return
	}
	values, earlier := ir.Map(r.Data, ir.Mover(append(poly.Identity(dims), row))), make([]*ir.Expr, len(r.Parts))
	for k, name := range r.Parts {
		earlier[k] = ir.Read(name, variables[name].Type, before...)
	}
	step := ir.Fill(r.Operator.Combine, map[ir.SlotKind][]*ir.Expr{ir.Earlier: earlier, ir.Later: values})
	for k, name := range r.Parts {
		v := variables[name]
		v.Reduce = nil
		v.Branches = []*ir.Branch{{Domain: start, Value: values[k], Pos: v.Pos}, {Domain: rest, Value: step[k], Pos: v.Pos}}
	}
}
