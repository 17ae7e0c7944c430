package schedule

import (
	"slices"

	"github.com/scandetect/scandetect/lang/ir"
	"github.com/scandetect/scandetect/lang/poly"
)

// canJam reports whether several independent rows can share the gangs of the loop within them, and gain by that
// because they read the same values.
func (r *rows) canJam() bool {
	inner, ok := r.Body[0].(*Loop)
	if !ok || len(r.Body) > 1 || r.Backward || inner.Backward || len(inner.Stages()) > 1 {
		return false
	}
	line, ok := inner.Stages()[0].Inner.(*Line)
	if !ok || line.Gang == nil || line.Gang.Along || line.Gang.Skew > 0 || len(line.Gang.Forwarded) > 0 {
		return false
	}
	// The rows must have the same columns, and those the same segment.
	segment := line.Gang.Segment
	for _, bounds := range []poly.Interval{inner.Bounds, segment.Bounds} {
		if bounds.Uses(r.Depth) {
			return false
		}
	}
	for _, c := range slices.Concat(segment.Guard.Pieces()...) {
		if c.Expr.Uses(r.Depth) {
			return false
		}
	}
	columns := r.schedule.newRows(r.flow, inner)
	return !slices.ContainsFunc(r.conflicts, func(c conflict) bool { return !columns.livesAtOneEnd(c.variable) }) &&
		slices.ContainsFunc(ir.Reads(Values(segment.Body)...), func(read *ir.Expr) bool {
			return !moves(read, r.Depth) && moves(read, inner.Depth) && moves(read, line.Depth)
		})
}
