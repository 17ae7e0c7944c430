package vectorize

import (
	"slices"

	"github.com/scandetect/scandetect/internal/codegen/lir"
	"github.com/scandetect/scandetect/internal/codegen/vector"
	"github.com/scandetect/scandetect/lang/ir"
)

// buffer keeps the data that one sweep of a partition has transposed and computed, for the sweeps after it.
type buffer struct {
	cursor *lir.Cursor
	levels [][]*ir.Expr // what each level's sweep saves
	saved  map[located]func() vector.Value
}

// buffered returns, for each level, the data that its sweep needs anyway and a later one needs again.
func (b *Body) buffered() [][]*ir.Expr {
	var wanted []*ir.Expr
	for _, statement := range b.Statements {
		if b.stageOf[statement.Variable.Name] == nil {
			wanted = append(wanted, statement.Value)
		}
	}
	for _, s := range b.Stages {
		if s.Reduces {
			wanted = append(wanted, s.Unordered.Lift...)
		} else {
			wanted = append(wanted, s.Step...)
		}
	}
	levels := make([][]*ir.Expr, b.Levels)
	var earlier []*ir.Expr
	for level := range levels {
		var reads []*ir.Expr
		for _, s := range b.Stages {
			if !s.Reduces && s.Level == level {
				for _, read := range b.MemoryReads(s.Step...) {
					if !slices.Contains(earlier, read) && !slices.Contains(reads, read) {
						reads = append(reads, read)
					}
				}
			}
		}
		earlier = append(earlier, reads...)
		// Whole subexpressions save work too, unless there are more of them than reads.
		if levels[level] = b.largestOver(reads, wanted); len(levels[level]) > len(reads) {
			levels[level] = reads
		}
	}
	return levels
}

// largestOver returns the largest parts of the roots that vary only through the given reads.
func (b *Body) largestOver(reads, roots []*ir.Expr) []*ir.Expr {
	var largest []*ir.Expr
	over := map[*ir.Expr]bool{}
	take := func(e *ir.Expr) {
		if over[e] && !slices.Contains(largest, e) {
			largest = append(largest, e)
		}
	}
	for _, e := range ir.Nodes(roots...) {
		over[e] = slices.Contains(reads, e) || b.Varies(e) && len(e.Args) > 0 && e.Op != ir.OpRead && !e.CanFault() &&
			!slices.ContainsFunc(e.Args, func(arg *ir.Expr) bool { return b.Varies(arg) && !over[arg] })
		if !over[e] {
			for _, arg := range e.Args {
				take(arg)
			}
		}
	}
	for _, root := range roots {
		take(root)
	}
	return largest
}

// newBuffer takes scratch memory for so many turns of each sweep, in each of which a lane has so many vectors.
func (k *kernel) newBuffer(turns, vectors int) *buffer {
	b := &buffer{saved: map[located]func() vector.Value{}}
	if k.b.Target != lir.Portable {
		b.levels = k.body.buffered()
		b.cursor = &lir.Cursor{Name: "kept", PerTurn: vectors * len(slices.Concat(b.levels...)) * k.b.Target.Bits / 8}
		k.b.Scratch = turns * b.cursor.PerTurn
	}
	return b
}

// save keeps one vector of a tile's data for a level.
func (b *buffer) save(tile *line, level int, at offset) {
	if b.levels == nil {
		return
	}
	for k, value := range tile.eval(b.levels[level], at, nil) {
		place := lir.Address{Cursor: b.cursor, Elements: len(b.saved) * tile.b.Target.Bits / 8}
		b.saved[located{b.levels[level][k], at}] = tile.b.Save(value, place)
	}
}
