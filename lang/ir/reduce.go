package ir

import (
	"slices"

	"github.com/scandetect/scandetect/lang/poly"
)

// ExpandReduce returns a copy of s in which each Reduce has become accumulators over its Range, named as its parts
// with ".acc", and a read of their last point.
func ExpandReduce(s *System) *System {
	s = s.Clone()
	variables := s.ByName()
	for _, v := range s.Variables {
		if v.Reduce == nil {
			continue
		}
		parts := make([]*Variable, len(v.Reduce.Parts))
		for k, name := range v.Reduce.Parts {
			parts[k] = variables[name]
		}
		s.expand(v.Reduce, parts)
	}
	return s
}

func (s *System) expand(r *Reduce, parts []*Variable) {
	dims := parts[0].Domain.Dims()
	directions, path := s.reducePath(r.Range, dims)
	accumulators := make([]*Variable, len(parts))
	for k, v := range parts {
		accumulators[k] = &Variable{
			Name: v.Name + ".acc", Source: v.Source, Type: v.Type, Pos: v.Pos,
			Indices: slices.Concat(v.Indices, r.Indices), Domain: r.Range,
		}
		v.Reduce = nil
	}
	written := Written{Operator: r.Operator, Directions: directions, Data: r.Data, IsReduce: true}
	path.Accumulate(accumulators, written, r.Data)
	s.Variables = append(s.Variables, accumulators...)

	lasts := s.tidy(r.Range.LexMax(dims))
	if r.Empty != nil {
		define(parts, uncovered(parts[0].Domain, lasts), r.Empty)
	}
	for _, last := range lasts {
		define(parts, last.Where, ReadAll(accumulators, append(poly.Identity(dims), last.Point...)))
	}
}

// reducePath returns the lexicographic order of a range along its dims from outer on, and its directions.
func (s *System) reducePath(points poly.Set, outer int) ([]Direction, Path) {
	dims := points.Dims()
	units := make([]Direction, dims-outer)
	for k := range units {
		units[k] = make(Direction, dims)
		units[k][outer+k] = poly.Const(1)
	}
	// The stride is the least distance between two points along the last index.
	further, distance := poly.Identity(dims), poly.Dim(dims)
	further[dims-1] = further[dims-1].Add(distance)
	pairs := s.Allowed(points).Extend(dims + 1).Intersect(points.Preimage(dims+1, further))
	stride := make(Direction, dims)
	stride[dims-1] = poly.Const(1)
	if pairs = pairs.With(poly.Gt(distance, poly.Const(0))); !pairs.IsEmpty() {
		least, _, _, _ := pairs.Range(distance)
		stride[dims-1] = poly.Const(least)
	}
	return append(slices.Clone(units[:len(units)-1]), stride), s.path(points, stride, units)
}
