package codegen

import (
	"slices"

	"github.com/scandetect/scandetect/codegen/internal/lir"
	"github.com/scandetect/scandetect/codegen/internal/vector"
	"github.com/scandetect/scandetect/lang/ir"
)

// buffer keeps the data that one sweep of a partitioned group has transposed and computed, for the sweeps after it.
type buffer struct {
	pointer string
	levels  [][]*ir.Expr // what each level's sweep saves
	slots   int          // values for each point
	saved   map[savedAt]func() vector.Value
}

type savedAt struct {
	located
	chain int
}

// buffered returns, for each level, the data that its sweep needs anyway and a later one needs again.
func (k *kernel) buffered() [][]*ir.Expr {
	var wanted []*ir.Expr
	for _, statement := range k.body {
		if k.stageOf[statement.Variable.Name] == nil {
			wanted = append(wanted, statement.Value)
		}
	}
	for _, s := range k.list {
		if s.reduces {
			wanted = append(wanted, s.Unordered.Lift...)
		} else {
			wanted = append(wanted, s.Step...)
		}
	}
	levels := make([][]*ir.Expr, k.levels)
	var earlier []*ir.Expr
	for level := range levels {
		var reads []*ir.Expr
		for _, s := range k.list {
			if !s.reduces && s.level == level {
				for _, read := range k.memoryReads(s.Step...) {
					if !slices.Contains(earlier, read) && !slices.Contains(reads, read) {
						reads = append(reads, read)
					}
				}
			}
		}
		earlier = append(earlier, reads...)
		// Whole subexpressions save work too, unless there are more of them than reads.
		if levels[level] = k.largestOver(reads, wanted); len(levels[level]) > len(reads) {
			levels[level] = reads
		}
	}
	return levels
}

// memoryReads returns the reads that move through memory with the counter.
func (k *kernel) memoryReads(exprs ...*ir.Expr) []*ir.Expr {
	return slices.DeleteFunc(ir.Reads(exprs...), func(read *ir.Expr) bool {
		_, inRegister := k.segment.Registers[read]
		return inRegister || read.Faults() || !k.varies(read)
	})
}

// largestOver returns the largest parts of the roots that vary only through the given reads.
func (k *kernel) largestOver(reads, roots []*ir.Expr) []*ir.Expr {
	var largest []*ir.Expr
	over := map[*ir.Expr]bool{}
	take := func(e *ir.Expr) {
		if over[e] && !slices.Contains(largest, e) {
			largest = append(largest, e)
		}
	}
	for _, e := range ir.Nodes(roots...) {
		over[e] = slices.Contains(reads, e) || k.varies(e) && len(e.Args) > 0 && e.Op != ir.OpRead && !e.CanFault() &&
			!slices.ContainsFunc(e.Args, func(arg *ir.Expr) bool { return k.varies(arg) && !over[arg] })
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

func (g *group) newBuffer() *buffer {
	b := &buffer{pointer: g.scope.Name("kept"), saved: map[savedAt]func() vector.Value{}}
	if g.target != lir.Portable {
		b.levels = g.buffered()
		b.slots = len(slices.Concat(b.levels...))
	}
	return b
}

// bufferBytes returns how far the buffer's pointer moves for that many steps of every lane.
func (g *group) bufferBytes(steps int) int {
	return steps * g.vectors * g.buffer.slots * g.target.Bits / 8
}

// save keeps one vector of a tile's data for a level.
func (tile *group) save(level, v int) {
	b := tile.whole.buffer
	if b.slots == 0 {
		return
	}
	first := len(slices.Concat(b.levels[:level]...))
	for k, value := range tile.eval(b.levels[level], v, nil) {
		register := (tile.chain*tile.vectors+v)*b.slots + first + k
		at := savedAt{located{b.levels[level][k], v}, tile.chain}
		b.saved[at] = tile.b.Save(value, b.pointer, register*tile.target.Bits/8)
	}
}

// restore returns data that an earlier sweep saved.
func (g *group) restore(e *ir.Expr, v int) (vector.Value, bool) {
	if g.whole != nil {
		if load := g.whole.buffer.saved[savedAt{located{e, v}, g.chain}]; load != nil {
			return load(), true
		}
	}
	return vector.Value{}, false
}
