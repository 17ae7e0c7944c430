package schedule

import (
	"slices"

	"github.com/scandetect/scandetect/lang/ir"
	"github.com/scandetect/scandetect/lang/poly"
)

// This file is scalar replacement across the rows of a gang: which reads come from registers, and which stores go.

// forwarded returns the distances, without skew, at which a segment reads its own results in the rows of a gang.
func (r *rows) forwarded(line *Line, segment *Segment, most int) (map[*ir.Expr]Distance, bool) {
	offsets := map[*ir.Expr]Distance{}
	for _, s := range segment.Body {
		for _, d := range r.flow.reads[s] {
			if _, inRegister := segment.Registers[d.read]; inRegister || !slices.Contains(segment.Body, d.writer) {
				continue
			}
			near := *d
			inGang := poly.Lt(d.distance(r.Depth), poly.Const(int64(most)))
			near.where = d.within(r.Depth).Intersect(segment.Domain).With(inGang)
			if near.where.IsEmpty() {
				continue
			}
			offset, ok := r.offset(&near)
			earlier := line.Back(offset.Lag)
			earlier[r.Depth] = earlier[r.Depth].Plus(-int64(offset.Rows) * r.Sign())
			written := poly.SubstAll(d.writer.Point, earlier)
			if !ok || offset.Rows == 0 || !slices.EqualFunc(d.point, written, poly.Expr.Equal) {
				return nil, false
			}
			offsets[d.read] = offset
		}
	}
	return offsets, true
}

// offset returns the distance of a dependence within a line, if that is constant and within a few rows.
func (r *rows) offset(d *dependence) (Distance, bool) {
	rows, constantRows := d.always(r.Depth)
	lag, constantLag := d.always(r.Depth + 1)
	for depth := range r.Depth {
		constantRows = constantRows && d.level(depth)
	}
	near := rows <= maxForwarded && max(lag, -lag) <= maxLag
	return Distance{int(rows), int(lag)}, constantRows && constantLag && near
}

// kept returns how much of a statement's values is wanted in memory after a gang, if that is not all: the last rows,
// for the next gang and whatever follows the loop, and the last points of each row, for the rest of the line.
func (r *rows) kept(g *Gang, s *Statement, conflicts []conflict) (Distance, bool) {
	if !s.Store || s.Variable.Role != ir.Local {
		return Distance{}, false
	}
	kept := Distance{Rows: 1}
	for _, d := range r.flow.memory[s.Variable] {
		if d.writer != s {
			continue
		}
		if d.reader.line == s.line {
			if offset, ok := r.offset(d); ok {
				kept = Distance{max(kept.Rows, offset.Rows), max(kept.Lag, offset.Lag+g.Skew*offset.Rows)}
				continue
			}
		}
		next := append(slices.Clone(d.at[:r.Depth]), d.at[r.Depth].Plus(r.Sign()))
		if !d.where.Intersect(g.Rows.Preimage(d.where.Dims(), next)).IsEmpty() {
			return Distance{}, false
		}
	}
	// Those last points are stored late, so no other row may have taken their cells by then.
	return kept, kept.Lag <= maxLag && !slices.ContainsFunc(conflicts, func(c conflict) bool {
		return c.first.Statement == s && c.first.stores && !c.flows && c.second.line == s.line &&
			!r.lagsAtLeast(c, g.Skew, kept.Lag)
	})
}
