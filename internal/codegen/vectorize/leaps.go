package vectorize

import (
	"slices"

	"github.com/scandetect/scandetect/internal/codegen/lir"
	"github.com/scandetect/scandetect/internal/codegen/vector"
	"github.com/scandetect/scandetect/lang/ir"
)

// leaping runs the scans that read no data, such as powers and rotations. Every run of their points has the same
// summary, so a lane need not stay with consecutive points: it leaps over all the others', and nothing is transposed.
type leaping struct{}

func init() { Ways = append(Ways, leaping{}) }

func (leaping) Traits() Traits { return Traits{Method: "partition", Long: true} }

func (leaping) Sizes(b *Body, target lir.Target) []int {
	if !b.canLeap() {
		return nil
	}
	return b.sweepSizes(target)
}

// canLeap reports whether every scan is regrouped and reads no data.
func (b *Body) canLeap() bool {
	return !slices.ContainsFunc(b.Stages, func(s *Stage) bool {
		return !s.Reduces && (!s.Settles() || slices.ContainsFunc(ir.Nodes(s.Step...), func(e *ir.Expr) bool {
			return (e.Op == ir.OpRead || e.Op == ir.OpIndex) && b.Varies(e)
		}))
	})
}

func (leaping) begin(k *kernel, p Plan) runner {
	whole, tile := consecutive(p.Vectors, k.b.Lanes), consecutive(1, k.b.Lanes)
	turns := maxChunk/2/whole.advance | 1
	tile.advance, whole.advance = whole.advance, turns*whole.advance
	l := &leaps{leap: map[*Stage]parts{}}
	l.sweeps = sweeps{whole: k.outerLine(whole, p.Eager), tile: tile, turns: turns, replay: l.follow}
	return l
}

type leaps struct {
	sweeps
	leap map[*Stage]parts // the summary of one
}

func (*leaps) name() string { return "leaps" }

func (l *leaps) finish() {
	for _, s := range l.whole.body.Stages {
		if !s.Reduces {
			l.predict(s)
		}
	}
	// The step itself must be run somewhere, to see that the summaries agree with it.
	l.sweeps.finish(func(g *guard) {
		predicted := l.whole.scans[g.stage]
		g.seam(g.step(0, predicted.before[0]), predicted.starts[0])
	})
}

func (l *leaps) summarise(level int) {
	for _, s := range l.whole.body.Scans(level) {
		l.whole.report(s, final(l.predict(s).total), nil)
	}
}

// predict gives a stage's states before and after the first points of a sweep, and those that the sweep should end on.
func (l *leaps) predict(s *Stage) *scanned {
	a, result := l.whole.algebra(s, s.Summary), &scanned{}
	whole := a.normalise(a.power(a.lanes.advance))
	var total parts
	result.total, total = a.accumulate(whole)
	l.whole.scans[s], l.leap[s] = result, a.power(l.tile.advance)
	state := a.apply(total, a.incomingState())
	previous := state
	for _, prefix := range a.acrossVectors(slices.Repeat([]parts{a.lift(0)}, a.lanes.vectors)) {
		after := a.apply(prefix, state)
		result.before = append(result.before, a.shiftIn(previous, after, 1))
		result.starts, result.ends, previous = append(result.starts, after), append(result.ends, a.apply(whole, after)), after
	}
	return result
}

// follow carries a stage's states through a sweep.
func (l *leaps) follow(tile tile, s *Stage) *scanned {
	a, predicted, result := tile.algebra(s, s.Summary), l.whole.scans[s], &scanned{}
	follow := func(firsts []parts) ([][]*vector.Carried, []parts) {
		carried, now := tile.carryEach(s.Name(), tile.chains, func(chain int) parts { return firsts[chain] })
		then(carried[0], a.apply(l.leap[s], now))
		return carried, []parts{now}
	}
	_, result.before = follow(predicted.before)
	result.byChain, result.after = follow(predicted.starts)
	return result
}
