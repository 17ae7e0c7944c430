package schedule

import (
	"slices"

	"github.com/scandetect/scandetect/lang/ir"
	"github.com/scandetect/scandetect/lang/poly"
)

// Rim is what independent rows do besides a gang's segment, where that is alike in all of them and touches no value of
// the same row in memory. The lanes can then run it too.
type Rim struct {
	Opening, Closing []Point      // on the line, before and after the segment
	Last             []*Statement // whose last values must go to memory
	After            []*Statement

	Direct    map[*ir.Expr]bool // the reads in After of a last value, or of an earlier statement there
	Transient map[string]bool   // the variables that nothing else reads
}

// Point is a segment of one point, and the counter there.
type Point struct {
	*Segment
	Counter poly.Expr
}

func (r *rows) rim(line *Line, g *Gang) *Rim {
	stages := r.Stages()
	if g.Along || len(stages) > 1 || len(stages[0].Before) > 0 || g.Segment.Bounds.Uses(r.Depth) ||
		slices.ContainsFunc(r.conflicts, func(c conflict) bool { return c.flows || !r.livesAtOneEnd(c.variable) }) {
		return nil
	}
	rim, alike := &Rim{Direct: map[*ir.Expr]bool{}, Transient: map[string]bool{}}, true
	inEveryRow := func(rows poly.Set) bool {
		always := g.Rows.SubsetOf(rows)
		alike = alike && (always || g.Rows.Intersect(rows).IsEmpty())
		return always
	}
	points, statements := &rim.Opening, slices.Clone(g.Segment.Body)
	for _, segment := range line.Segments {
		if segment == g.Segment {
			points = &rim.Closing
		} else if inEveryRow(segment.Domain.Project(line.Depth)) {
			counter, single := segment.counterWithin(g.Rows)
			*points, statements = append(*points, Point{segment, counter}), append(statements, segment.Body...)
			alike = alike && single
		}
	}
	for _, carried := range line.Carry {
		alike = alike && carried.Preload == nil
		if carried.Last != nil && inEveryRow(carried.Guard) && !r.livesAtOneEnd(carried.Variable) {
			rim.Last = append(rim.Last, carried.Last)
		}
	}
	for _, node := range stages[0].After {
		if s := node.(*Statement); inEveryRow(s.Domain) {
			rim.After, rim.Transient[s.Variable.Name] = append(rim.After, s), r.livesAtOneEnd(s.Variable)
		}
	}
	for _, s := range slices.Concat(statements, rim.After) {
		alike = alike && !s.Value.CanFault() && r.readsDirectly(s, g.Rows, rim.Direct)
	}
	if !alike {
		return nil
	}
	return rim
}

// counterWithin returns the counter of a segment that has one point in each of some rows.
func (s *Segment) counterWithin(rows poly.Set) (poly.Expr, bool) {
	domain := s.Domain.Intersect(rows.Extend(s.Domain.Dims()))
	for _, bound := range slices.Concat(s.Bounds.Lower...) {
		if s.Single && domain.SubsetOf(domain.With(poly.Eq(poly.Dim(rows.Dims()), bound))) {
			return bound, true
		}
	}
	return poly.Expr{}, false
}

// readsDirectly notes the reads that a statement after the line makes of its own row, and reports whether those are the
// only values of the loop that a statement takes from memory.
func (r *rows) readsDirectly(s *Statement, rows poly.Set, direct map[*ir.Expr]bool) bool {
	own, foreign := map[*ir.Expr]bool{}, map[*ir.Expr]bool{}
	for _, d := range r.flow.reads[s] {
		switch {
		case d.where.Intersect(rows.Extend(d.where.Dims())).IsEmpty():
		case !r.holds(d.writer) || d.within(r.Depth+1).IsEmpty():
			foreign[d.read] = true
		case s.line != nil:
			same := func(other *dependence) bool { return other.reader == s && other.read == d.read }
			if slices.ContainsFunc(r.flow.memory[d.writer.Variable], same) {
				return false
			}
		case r.placeOf(d.writer, true).part != afterInner || !d.where.SubsetOf(d.within(r.Depth+1)):
			return false
		default:
			own[d.read], direct[d.read] = true, true
		}
	}
	for read := range own {
		if foreign[read] {
			return false
		}
	}
	return true
}
