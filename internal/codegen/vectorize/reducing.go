package vectorize

import (
	"github.com/scandetect/scandetect/internal/codegen/lir"
	"github.com/scandetect/scandetect/internal/codegen/vector"
	"github.com/scandetect/scandetect/lang/ir"
)

// accumulators holds a stage that commutes, in several sets of lanes.
type accumulators struct {
	guard   *guard
	carried [][]*vector.Carried
	now     []parts
}

func (a algebra) newAccumulators(count int) *accumulators {
	sets := &accumulators{a.newGuard(), make([][]*vector.Carried, count), make([]parts, count)}
	for k := range count {
		sets.carried[k], sets.now[k] = a.carryAll(a.stage.Name(), a.identity(), false)
	}
	return sets
}

// result closes the accumulators, and returns the block's summary in every lane.
func (a *accumulators) result() (summary parts, peak *vector.Carried) {
	finals := make([]parts, len(a.now))
	for k, carried := range a.carried {
		then(carried, a.now[k])
		finals[k] = final(carried)
	}
	for len(finals) > 1 {
		finals = append(finals[2:], a.guard.combine(finals[0], finals[1]))
	}
	return a.guard.fold(finals[0], a.guard.combine), a.guard.close()
}

// reduce builds a stage of which only the last state is wanted.
func (l *line) reduce(s *Stage) (summary parts, peak *vector.Carried) {
	const lazyDepth = 4 // the vectors that one accumulator takes in a turn, where chains may be long
	count := l.lanes.vectors
	if s.Unordered.Light && l.body.Levels > 0 {
		count = 1
	} else if !l.eager {
		count = max(l.lanes.vectors/lazyDepth, 1)
	}
	a := l.algebra(s, s.Unordered)
	sets := a.newAccumulators(count)
	for v := range a.taken() {
		sets.now[v%count] = a.advance(sets.now[v%count], v)
		sets.guard.watch(v, sets.now[v%count])
	}
	return sets.result()
}

// taken returns how many vectors of a turn an unordered summary takes in. Portable code may stand in for the plain
// loop on threads, so it takes them all.
func (a algebra) taken() int {
	if a.of.Sampled && a.b.Target != lir.Portable {
		return 1
	}
	return a.lanes.vectors
}

func final(carried []*vector.Carried) parts {
	values := make(parts, len(carried))
	for k, c := range carried {
		values[k] = c.Final()
	}
	return values
}

// fold combines all the lanes, in no particular order.
func (l *line) fold(values parts, combine func(x, y parts) parts) parts {
	for half := l.b.Lanes / 2; half > 0; half /= 2 {
		values = combine(values, l.shuffle(values, values, func(lane int) int { return lane ^ half }))
	}
	return values
}

func (l *line) both(x, y parts) parts   { return parts{l.b.Binary(ir.OpAnd, x[0], y[0])} }
func (l *line) higher(x, y parts) parts { return parts{l.b.Peak(x[0], y[0])} }
