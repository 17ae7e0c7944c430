package codegen

import (
	"github.com/scandetect/scandetect/codegen/internal/lir"
	"github.com/scandetect/scandetect/codegen/internal/vector"
	"github.com/scandetect/scandetect/lang/ir"
)

// accumulators holds a stage that commutes, in several sets of lanes.
type accumulators struct {
	algebra
	*guard
	carried [][]*vector.Carried
	now     []parts
}

func (g *group) newAccumulators(s *stage, count int) *accumulators {
	a := &accumulators{algebra: g.algebra(s, s.Unordered)}
	a.carried, a.now = make([][]*vector.Carried, count), make([]parts, count)
	a.guard = a.newGuard(s)
	for k := range count {
		a.carried[k], a.now[k] = g.carryAll(a.name, a.identity(), false)
	}
	return a
}

// result closes the accumulators, and returns the block's summary in every lane.
func (a *accumulators) result() (summary parts, peak *vector.Carried) {
	finals := make([]parts, len(a.now))
	for k, carried := range a.carried {
		then(carried, a.now[k])
		finals[k] = final(carried)
	}
	for len(finals) > 1 {
		finals = append(finals[2:], a.combine(finals[0], finals[1]))
	}
	return a.fold(finals[0], a.combine), a.close()
}

// reduce builds a stage of which only the last state is wanted.
func (g *group) reduce(s *stage) (summary parts, peak *vector.Carried) {
	const lazyDepth = 4 // the vectors that one accumulator takes in a turn, where chains may be long
	count := g.vectors
	if s.Unordered.Light && g.levels > 0 {
		count = 1
	} else if !g.eager {
		count = max(g.vectors/lazyDepth, 1)
	}
	a := g.newAccumulators(s, count)
	for v := range a.taken() {
		a.now[v%count] = a.advance(a.now[v%count], v)
		a.watch(v, a.now[v%count])
	}
	return a.result()
}

// taken returns how many vectors of a group an unordered summary takes in. Portable code may stand in for the plain
// loop on threads, so it takes them all.
func (a algebra) taken() int {
	if a.Sampled && a.target != lir.Portable {
		return 1
	}
	return a.vectors
}

func final(carried []*vector.Carried) parts {
	values := make(parts, len(carried))
	for k, c := range carried {
		values[k] = c.Final()
	}
	return values
}

// fold combines all the lanes, in no particular order.
func (g *group) fold(values parts, combine func(x, y parts) parts) parts {
	for half := g.b.Lanes / 2; half > 0; half /= 2 {
		values = combine(values, g.shuffle(values, values, func(lane int) int { return lane ^ half }))
	}
	return values
}

func (g *group) both(x, y parts) parts   { return parts{g.b.Binary(ir.OpAnd, x[0], y[0])} }
func (g *group) higher(x, y parts) parts { return parts{g.b.Peak(x[0], y[0])} }

// report asks for a block's summary and peak after the loop.
func (g *group) report(s *stage, summary parts, peak *vector.Carried) {
	for line, fields := range s.parts {
		for k, field := range fields {
			g.outputs = append(g.outputs, output{"sums." + field, g.b.Extract(summary[k], line)})
		}
	}
	if peak == nil {
		return
	}
	highest := g.fold(parts{peak.Final()}, g.higher)[0]
	if s.peak != "" {
		g.outputs = append(g.outputs, output{"sums." + s.peak, g.b.Extract(highest, 0)})
	}
	if s.finishing().Seams {
		// An infinite peak would excuse any seam.
		finite := g.b.Binary(ir.OpLt, highest, g.b.Splat(ir.Const(highest.Type, highest.Type.Highest())))
		g.checks = append(g.checks, g.b.Extract(finite, 0))
	}
}
