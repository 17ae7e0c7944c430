package codegen

import (
	"github.com/scandetect/scandetect/codegen/internal/vector"
	"github.com/scandetect/scandetect/lang/ir"
)

// reduce builds a stage that commutes in several accumulators, and returns the block's summary in every lane.
func (g *group) reduce(s *stage) (summary parts, peak *vector.Carried) {
	const lazyDepth = 4 // the vectors that one accumulator takes in a turn, where chains may be long
	a := g.algebra(s, s.Unordered)
	count := g.vectors
	if !g.eager {
		count = max(g.vectors/lazyDepth, 1)
	}
	guard := a.newGuard(s)
	carried, now := make([][]*vector.Carried, count), make([]parts, count)
	for k := range count {
		carried[k], now[k] = g.carryAll(a.name, a.identity(), false)
	}
	for v := range g.vectors {
		now[v%count] = a.advance(now[v%count], v)
		guard.watch(v, now[v%count])
	}
	finals := make([]parts, count)
	for k := range count {
		then(carried[k], now[k])
		finals[k] = final(carried[k])
	}
	for half := count / 2; half > 0; half /= 2 {
		for k := range half {
			finals[k] = a.combine(finals[k], finals[k+half])
		}
	}
	return g.fold(finals[0], a.combine), guard.close()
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
	highest := g.fold(parts{peak.Final()}, func(x, y parts) parts { return parts{g.b.Peak(x[0], y[0])} })[0]
	if s.peak != "" {
		g.outputs = append(g.outputs, output{"sums." + s.peak, g.b.Extract(highest, 0)})
	}
	if s.finishing().Seams {
		// An infinite peak would excuse any seam.
		finite := g.b.Binary(ir.OpLt, highest, g.b.Splat(ir.Const(highest.Type, highest.Type.Highest())))
		g.checks = append(g.checks, g.b.Extract(finite, 0))
	}
}

// finish builds the loop that computes a block.
func (g *group) finish() {
	for _, s := range g.list {
		switch {
		case g.asWritten:
		case s.reduces:
			summary, peak := g.reduce(s)
			g.report(s, summary, peak)
		case s.settles():
			g.report(s, final(g.scan(s).total), g.scan(s).peak)
		default:
			g.scan(s)
		}
	}
	for _, statement := range g.body {
		if s := g.stageOf[statement.Variable.Name]; s == nil || g.asWritten {
			for v := range g.vectors {
				// A value that nothing uses is still wanted for its faults.
				if value := g.value(statement.Variable.Name, v); statement.Value.CanFault() {
					g.b.Keep(value)
				}
			}
		}
	}
	g.handOn()
	g.complete()
	g.store()
	if len(g.trusted) > 0 {
		and := func(x, y parts) parts { return parts{g.b.Binary(ir.OpAnd, x[0], y[0])} }
		all := g.b.Carry("trusted", g.b.Splat(ir.Truth(true)))
		here := parts{g.trusted[0]}
		for _, seam := range g.trusted[1:] {
			here = and(here, parts{seam})
		}
		all.Then(and(parts{all.Now}, here)[0])
		g.checks = append(g.checks, g.b.Extract(g.fold(parts{all.Final()}, and)[0], 0))
	}
}

// handOn asks for the carry after the loop, apart from the states that come from the block's summaries.
func (g *group) handOn() {
	for _, carried := range g.line.Carry {
		name := carried.Variable.Name
		if g.owner[name] == nil {
			continue
		}
		for back, field := range g.carry.fields[name] {
			lag, part := back+1, -1
			s := g.stageOf[name]
			if s != nil && !g.asWritten {
				part = s.part(name, (lag+s.Lines-1)/s.Lines)
			}
			switch v, lane := g.locate(-lag); {
			case part < 0:
				g.outputs = append(g.outputs, output{"out." + field, g.b.Extract(g.remember(name, v).Final(), lane)})
			case !s.settles():
				line := s.State[part].Lag*s.Lines - lag
				g.outputs = append(g.outputs, output{"out." + field, g.b.Extract(g.scan(s).state[part].Final(), line)})
			}
		}
	}
}

// summarise builds the loop that gives only the summaries of the scans at one level.
func (g *group) summarise(level int) {
	for _, s := range g.list {
		switch {
		case s.reduces || s.level != level:
		case s.blockSummary() == s.Unordered:
			summary, _ := g.reduce(s)
			g.report(s, summary, nil)
		default:
			a := g.algebra(s, s.Summary)
			total, _ := a.accumulate(a.prefixes(s.Lines), s.Lines)
			g.report(s, final(total), nil)
		}
	}
	g.complete()
}
