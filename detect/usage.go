package detect

// This file tells a reduction from a scan, by which of its values are used.

import (
	"slices"

	"github.com/scandetect/scandetect/detect/internal/expr"
	"github.com/scandetect/scandetect/internal/depend"
	"github.com/scandetect/scandetect/lang/ir"
	"github.com/scandetect/scandetect/lang/poly"
)

// maxCopies is how many equations a value is followed through before it counts as used.
const maxCopies = 3

type usage struct {
	*flow
	needed map[string]bool
}

func (u usage) kind(s *scan) Kind {
	if len(s.finding.SequentialIndices) > 0 && len(s.finding.Directions) == 1 || u.usesInterior(s, nil, maxCopies) {
		return Scan
	}
	return Reduction
}

// usesInterior reports whether anything, other than the scan itself and the exempt ones, uses a value that is not the
// last of its line. A reader that only passes a value on, through at most so many copies, does not use it.
func (u usage) usesInterior(s *scan, exempt []*scan, copies int) bool {
	interior, ignored := s.interior(), expr.SetOf(s.branches)
	if s.raster != nil {
		for branch, node := range u.nodes {
			ignored[branch] = s.raster.cycle[node.Variable.Name] && node.Variable.Role != ir.Output
		}
	}
	for _, other := range exempt {
		ignored[other.branches[0]] = true
	}
	var used func(node *depend.Node, points poly.Set, copies int) bool
	used = func(node *depend.Node, points poly.Set, copies int) bool {
		return node.Variable.Role == ir.Output || slices.ContainsFunc(u.uses[node], func(dep *depend.Dependence) bool {
			reader := dep.Reader
			if ignored[branchOf(reader)] || !u.needed[reader.Variable.Name] {
				return false
			}
			readers := dep.Where.Intersect(points.Preimage(dep.Where.Dims(), dep.Point))
			return !readers.IsEmpty() && (copies == 0 || u.cyclic[reader] || reader.Value().CanFault() ||
				used(reader, readers.Project(reader.Domain.Dims()), copies-1))
		})
	}
	return slices.ContainsFunc(s.branches, func(b *ir.Branch) bool { return used(u.nodes[b], interior, copies) })
}
