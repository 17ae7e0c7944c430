package schedule

import (
	"slices"

	"github.com/scandetect/scandetect/lang/ir"
)

// Tiling cuts a loop of one stage into bands of rows, and its inner loop into strips of columns. A tile needs only
// those before it in its band and in its strip.
type Tiling struct {
	Skew        int  // in each row, a strip starts this many columns before it does in the row before
	Independent bool // a tile needs nothing from other bands
}

// tile tiles a loop whose rows share data.
func (r *rows) tile(independent bool) bool {
	stages := r.Stages()
	if r.schedule.Options.NoTile || len(stages) > 1 {
		return false
	}
	line, isLine := stages[0].Inner.(*Line)
	if independent && (isLine || !r.rereads()) {
		return false
	}
	conflicts := slices.DeleteFunc(slices.Clone(r.conflicts), func(c conflict) bool {
		return r.livesInOneTile(c.variable)
	})
	if slices.ContainsFunc(conflicts, r.crosses) {
		return false
	}
	least := 0
	if isLine && line.Gang != nil {
		least = line.Gang.Skew // so that a gang crosses the edge of a strip all at once
	}
	skew, ok := r.leastSkew(conflicts, 0, least)
	if !ok || independent && len(conflicts) > 0 {
		return false
	}
	r.Tiling = &Tiling{Skew: skew, Independent: independent}
	return true
}

// livesInOneTile reports whether a temporary's values are never in use when a tile leaves a row.
func (r *rows) livesInOneTile(v *ir.Variable) bool {
	_, nested := r.Stages()[0].Inner.(*Loop)
	return r.livesAtOneEnd(v) || nested && r.livesWithin(v, r.Depth+1)
}

// rereads reports whether every row reads the same array of two or more dimensions, a part in each column.
func (r *rows) rereads() bool {
	for s := range r.Statements() {
		for _, read := range ir.Reads(s.Value) {
			if len(s.loops) > r.Depth+2 && !moves(read, r.Depth) && moves(read, r.Depth+1) && moves(read, len(s.loops)-1) {
				return true
			}
		}
	}
	return false
}

// moves reports whether an expression depends on a counter.
func moves(e *ir.Expr, depth int) bool {
	return slices.ContainsFunc(ir.Nodes(e), func(part *ir.Expr) bool {
		return part.Op == ir.OpIndex && part.Affine.Uses(depth)
	})
}
