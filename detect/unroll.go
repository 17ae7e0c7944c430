package detect

// This file turns a state that is written as a small array into scalars. The array stays, as a copy of them, for the
// caller and for readers outside the cycle.

import (
	"slices"
	"strings"

	"github.com/scandetect/scandetect/detect/internal/expr"
	"github.com/scandetect/scandetect/internal/expand"
	"github.com/scandetect/scandetect/lang/ir"
	"github.com/scandetect/scandetect/lang/poly"
)

// embedding says, for each index of an array, whether its scalars keep it.
type embedding []bool

// embed returns directions of a scalar in the indices of its array.
func (e embedding) embed(directions [][]Distance) [][]Distance {
	for d := range directions {
		for k, kept := range e {
			if !kept {
				directions[d] = slices.Insert(directions[d], k, "0")
			}
		}
	}
	return directions
}

// keep returns the members of a list, one for each index, that the scalars keep.
func keep[T any](e embedding, list []T) []T {
	var kept []T
	for k, member := range list {
		if e[k] {
			kept = append(kept, member)
		}
	}
	return kept
}

// element names the scalar that holds a point of an array, if the other subscripts are constants.
func (e embedding) element(array string, subscripts []*ir.Expr) (string, bool) {
	name := array + ".at"
	for k, subscript := range subscripts {
		if e[k] {
			continue
		}
		if _, constant := subscript.Affine.AsConst(); !constant || subscript.Op != ir.OpIndex {
			return "", false
		}
		name += "." + strings.Replace(subscript.Affine.Format(nil), "-", "minus", 1)
	}
	return name, true
}

// unroll returns a system in which a cycle has no small reduce or array, or nil if it has none to lose or cannot lose
// them. It records the embedding of each scalar.
func unroll(source *ir.System, cycle []*ir.Variable, embeddings map[string]embedding) *ir.System {
	if !slices.ContainsFunc(cycle, func(v *ir.Variable) bool {
		e, _ := smallIndices(source, v)
		return v.Reduce != nil || slices.Contains(e, false)
	}) {
		return nil // before copying the system, which for each of many cycles would take quadratic time
	}
	sys, changed := source.Clone(), false
	variables := sys.ByName()
	var members []*ir.Variable
	for _, v := range cycle {
		members = append(members, variables[v.Name])
	}
	for _, r := range reductions(sys) {
		if slices.ContainsFunc(r.parts, func(v *ir.Variable) bool { return slices.Contains(members, v) }) {
			pieces := unfold(sys, r)
			if pieces == nil {
				return nil
			}
			redefine(r.parts, pieces)
			changed = true
		}
	}

	arrays := map[string]embedding{}
	var plain []*ir.Variable
	for _, v := range members {
		e, elements := smallIndices(sys, v)
		if len(elements) > maxState || !slices.Contains(e, true) || v.Written != nil {
			return nil
		}
		if !slices.Contains(e, false) {
			plain = append(plain, v)
			continue
		}
		scalars := e.split(sys, v, elements)
		for _, scalar := range scalars {
			embeddings[scalar.Name] = e
		}
		arrays[v.Name], plain, changed = e, append(plain, scalars...), true
		sys.Variables = append(sys.Variables, scalars...)
	}
	if !changed || !readScalars(plain, arrays) {
		return nil
	}
	for _, v := range members {
		if arrays[v.Name] != nil && v.Role == ir.Local {
			narrow(sys, v)
		}
	}
	return sys
}

// smallIndices finds the indices of v that take few values. It returns each point of v over the others, or more than
// maxState of them.
func smallIndices(sys *ir.System, v *ir.Variable) (embedding, [][]poly.Expr) {
	e, elements, domain := make(embedding, v.Domain.Dims()), [][]poly.Expr{nil}, sys.Allowed(v.Domain)
	for k := range e {
		lo, count, small := extentOf(domain, poly.Dim(k), maxTerms)
		if small && len(elements) <= maxState {
			elements = extendEach(elements, poly.Const(lo), count)
		} else {
			elements, e[k] = extendEach(elements, poly.Dim(len(keep(e, e))), 1), true
		}
	}
	return e, elements
}

// split moves the equation of an array into a scalar for each element, and makes the array their copy.
func (e embedding) split(sys *ir.System, v *ir.Variable, elements [][]poly.Expr) []*ir.Variable {
	var scalars []*ir.Variable
	var copies []piece
	indices := poly.Identity(len(e))
	for _, point := range elements {
		name, _ := e.element(v.Name, ir.Read(v.Name, v.Type, point...).Args)
		scalar := &ir.Variable{Name: name, Source: v.Source, Type: v.Type, Pos: v.Pos, Indices: keep(e, v.Indices)}
		scalar.Domain = v.Domain.Preimage(len(scalar.Indices), point).Simplify()
		specialise := specialiser(point)
		for _, b := range v.Branches {
			if domain := b.Domain.Preimage(len(scalar.Indices), point); !sys.Allowed(domain).IsEmpty() {
				branch := &ir.Branch{Domain: domain.Simplify(), Value: specialise(b.Value), Pos: b.Pos}
				scalar.Branches = append(scalar.Branches, branch)
			}
		}
		if len(scalar.Branches) == 0 {
			continue
		}
		where := v.Domain
		for k, kept := range e {
			if !kept {
				where = where.With(poly.Eq(indices[k], point[k]))
			}
		}
		scalars = append(scalars, scalar)
		copies = append(copies, piece{where.Simplify(), expr.List(ir.Read(name, v.Type, keep(e, indices)...))})
	}
	redefine([]*ir.Variable{v}, copies)
	return scalars
}

// readScalars makes the readers read scalars instead of the arrays, and reports whether every read names just one.
func readScalars(readers []*ir.Variable, arrays map[string]embedding) bool {
	ok := true
	rewrite := ir.Rewriter(func(read *ir.Expr) *ir.Expr {
		e := arrays[read.Name]
		if e == nil {
			return read
		}
		name, constant := e.element(read.Name, read.Args)
		ok = ok && constant && !read.Faults()
		return ir.Lookup(name, read.Type, keep(e, read.Args)...)
	})
	for _, v := range readers {
		for _, b := range v.Branches {
			b.Value = rewrite(b.Value)
		}
	}
	return ok
}

// narrow shrinks a copy to the points that are read, which are often only the last.
func narrow(sys *ir.System, v *ir.Variable) {
	dims := v.Domain.Dims()
	used := poly.Empty(dims)
	for _, reader := range expand.Reduces(sys).Variables {
		for _, b := range reader.Branches {
			for _, read := range ir.Reads(b.Value) {
				if read.Name != v.Name {
					continue
				}
				point, affine := read.Point()
				if !affine {
					return
				}
				all := dims + b.Domain.Dims()
				own := poly.Identity(all)[dims:]
				pairs := b.Domain.Preimage(all, own)
				for k := range point {
					pairs = pairs.With(poly.Eq(poly.Dim(k), point[k].Subst(own)))
				}
				used = used.Union(pairs.Project(dims))
			}
		}
	}
	v.Domain = v.Domain.Intersect(used).Simplify()
	for _, b := range v.Branches {
		b.Domain = b.Domain.Intersect(used).Simplify()
	}
}
