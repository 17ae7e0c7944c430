package codegen

import (
	"slices"

	"github.com/scandetect/scandetect/codegen/internal/vector"
	"github.com/scandetect/scandetect/lang/ir"
)

// This file builds the scans that read no data, such as powers and rotations. Every run of their points has the same
// summary, so a lane need not stay with consecutive points: it leaps a whole turn at a time, and nothing is transposed.

// canLeap reports whether every scan of the kernel is regrouped and reads no data.
func (k *kernel) canLeap() bool {
	return !slices.ContainsFunc(k.list, func(s *stage) bool {
		return !s.reduces && (!s.settles() || slices.ContainsFunc(ir.Nodes(s.Step...), func(e *ir.Expr) bool {
			return (e.Op == ir.OpRead || e.Op == ir.OpIndex) && k.varies(e)
		}))
	})
}

// leaper is a stage of a group whose lanes leap.
type leaper struct {
	turn   parts   // the summary of one turn
	before []parts // the states before the points of the first turn; those after them are the starts
}

// predictLeaps gives a stage's states in the first turn of a sweep, and those that the sweep should end on.
func (g *group) predictLeaps(s *stage, result *scanned) {
	a := g.algebra(s, s.Summary)
	whole := a.normalise(a.power(g.size()))
	var total parts
	result.total, total = a.accumulate(whole, 1)
	result.leaper = &leaper{turn: a.power(g.vectors * g.b.Lanes)}
	state := a.apply(total, g.start(s))
	previous := state
	for _, prefix := range a.acrossVectors(slices.Repeat([]parts{a.lift(0)}, g.vectors), 1) {
		after := a.apply(prefix, state)
		result.leaper.before = append(result.leaper.before, g.shiftIn(previous, after, 1))
		result.starts, result.ends, previous = append(result.starts, after), append(result.ends, a.apply(whole, after)), after
	}
}

// leap carries a stage's states through a sweep.
func (tile *group) leap(s *stage, result *scanned) {
	a, predicted := tile.algebra(s, s.Summary), tile.whole.scans[s]
	follow := func(first parts) ([]*vector.Carried, []parts) {
		carried, now := tile.carryAll(a.name, first, false)
		then(carried, a.apply(predicted.leaper.turn, now))
		return carried, []parts{now}
	}
	_, result.before = follow(predicted.leaper.before[tile.chain])
	result.state, result.after = follow(predicted.starts[tile.chain])
}
