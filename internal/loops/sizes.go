package loops

// This file chooses the integers that are sizes. An argument that is one becomes a parameter; any other is data.

import (
	"slices"

	"github.com/scandetect/scandetect/lang/ir"
)

type sizeFinder struct {
	sizes   map[string]bool
	data    map[string]bool // the scalars that are ever given a value made from an element or a real
	bounds  map[string]bool // the scalars that end a loop, which are sizes even if they hold data elsewhere
	changed bool
}

// findSizes returns the scalars that loop bounds, lengths and subscripts are made from, and those compared with them.
func findSizes(f *Function) map[string]bool {
	s := &sizeFinder{sizes: map[string]bool{}, data: map[string]bool{}, bounds: map[string]bool{}}
	var changes []update
	var evaluated, seeds []*ir.Expr
	for statement := range within(f.Body...) {
		changes, evaluated = append(changes, updates(statement)...), append(evaluated, operands(statement)...)
		if loop, ok := statement.(*Loop); ok {
			for _, e := range comparisons(operands(loop)) {
				s.add(s.bounds, e)
				s.add(s.sizes, e)
			}
			seeds = append(seeds, comparisons(loop.tests())...)
		}
	}
	for _, v := range f.Variables {
		for k, bound := range v.Bounds {
			if bound.Sized {
				s.sizes[v.Length(k).Name] = true
			}
			seeds = append(seeds, bound.Lower, bound.Upper)
		}
	}
	for _, read := range ir.Reads(evaluated...) {
		seeds = append(seeds, read.Args...)
	}

	for s.changed = true; s.changed; {
		s.changed = false
		for _, change := range changes {
			if !s.data[change.key] && s.isData(change.value) {
				s.data[change.key], s.changed = true, true
			}
		}
	}
	for _, seed := range seeds {
		if seed != nil && !s.isData(seed) {
			s.add(s.sizes, seed)
		}
	}
	s.spread(changes, comparisons(evaluated))
	return s.sizes
}

func (s *sizeFinder) spread(changes []update, compared []*ir.Expr) {
	isSize := func(read *ir.Expr) bool { return s.sizes[read.Name] }
	for s.changed = true; s.changed; {
		s.changed = false
		for _, change := range changes {
			if s.sizes[change.key] && !s.isData(change.value) {
				s.add(s.sizes, change.value)
			}
		}
		for _, e := range compared {
			if !s.isData(e) && slices.ContainsFunc(ir.Reads(e), isSize) {
				s.add(s.sizes, e)
			}
		}
	}
}

func (s *sizeFinder) add(set map[string]bool, e *ir.Expr) {
	for _, read := range ir.Reads(e) {
		if !set[read.Name] {
			set[read.Name], s.changed = true, true
		}
	}
}

func (s *sizeFinder) isData(e *ir.Expr) bool {
	return slices.ContainsFunc(ir.Reads(e), func(read *ir.Expr) bool {
		return isElement(read) || !read.Type.IsInteger() || s.data[read.Name] && !s.bounds[read.Name]
	})
}

// comparisons returns the comparisons of integer scalars within some expressions.
func comparisons(roots []*ir.Expr) []*ir.Expr {
	isData := func(read *ir.Expr) bool { return isElement(read) || !read.Type.IsInteger() }
	return slices.DeleteFunc(ir.Nodes(roots...), func(e *ir.Expr) bool {
		return !e.Op.IsComparison() || slices.ContainsFunc(ir.Reads(e), isData)
	})
}
