package expand

import (
	"slices"

	"github.com/scandetect/scandetect/lang/ir"
	"github.com/scandetect/scandetect/lang/poly"
)

// Reduces returns a copy of s in which each Reduce has become accumulators over its Range, named as its parts
// with ".acc", and a read of their last point.
func Reduces(s *ir.System) *ir.System {
	s = s.Clone()
	variables := s.ByName()
	for _, v := range s.Variables {
		if v.Reduce == nil {
			continue
		}
		parts := make([]*ir.Variable, len(v.Reduce.Parts))
		for k, name := range v.Reduce.Parts {
			parts[k] = variables[name]
		}
		accumulateReduce(s, v.Reduce, parts)
	}
	return s
}

func accumulateReduce(s *ir.System, r *ir.Reduce, parts []*ir.Variable) {
	dims := parts[0].Domain.Dims()
	directions, path := reducePath(s, r.Range, dims)
	accumulators := make([]*ir.Variable, len(parts))
	for k, v := range parts {
		accumulators[k] = &ir.Variable{
			Name: v.Name + ".acc", Source: v.Source, Type: v.Type, Pos: v.Pos,
			Indices: slices.Concat(v.Indices, r.Indices), Domain: r.Range,
		}
		v.Reduce = nil
	}
	written := ir.Written{Operator: r.Operator, Directions: directions, Data: r.Data, IsReduce: true}
	path.Accumulate(accumulators, written, r.Data)
	s.Variables = append(s.Variables, accumulators...)

	lasts := tidy(s, r.Range.LexMax(dims))
	if r.Empty != nil {
		define(parts, uncovered(parts[0].Domain, lasts), r.Empty)
	}
	for _, last := range lasts {
		define(parts, last.Where, ir.ReadAll(accumulators, append(poly.Identity(dims), last.Point...)))
	}
}

// reducePath returns the lexicographic order of a range along its dims from outer on, and its directions.
func reducePath(s *ir.System, points poly.Set, outer int) ([]ir.Direction, Path) {
	dims := points.Dims()
	units := make([]ir.Direction, dims-outer)
	for k := range units {
		units[k] = make(ir.Direction, dims)
		units[k][outer+k] = poly.Const(1)
	}
	// The stride is the least distance between two points along the last index.
	further, distance := poly.Identity(dims), poly.Dim(dims)
	further[dims-1] = further[dims-1].Add(distance)
	pairs := s.Allowed(points).Extend(dims + 1).Intersect(points.Preimage(dims+1, further))
	stride := make(ir.Direction, dims)
	stride[dims-1] = poly.Const(1)
	if pairs = pairs.With(poly.Gt(distance, poly.Const(0))); !pairs.IsEmpty() {
		least, _, _, _ := pairs.Range(distance)
		stride[dims-1] = poly.Const(least)
	}
	return append(slices.Clone(units[:len(units)-1]), stride), pathAlong(s, points, stride, units)
}
