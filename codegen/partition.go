package codegen

import (
	"math/bits"

	"github.com/scandetect/scandetect/codegen/internal/vector"
	"github.com/scandetect/scandetect/lang/ir"
)

// This file builds the partition method, or loop raking. Each lane takes a long stretch of the group. One inner loop
// for each level of the chain summarises the stretches; a scan across the lanes then predicts the state at which each
// starts; and a last inner loop runs the original step along them. The inner loops take square tiles, transposed in
// registers, and hold no work across lanes, so they are short and their turns overlap well.

// sweep builds one inner loop. It calls build for the tile of each vector of stretches.
func (g *group) sweep(build func(tile *group)) {
	side := g.b.Lanes
	shape, turns, points := plan{target: g.target, vectors: side, raked: true}, g.stretch/side, side
	if g.leaps {
		shape, turns, points = plan{target: g.target, vectors: 1}, g.stretch, g.vectors*side
	}
	g.b.Repeat(turns, points, func() {
		for chain := range g.vectors {
			tile := g.emptyGroup(shape, g.b, g.scope)
			tile.whole, tile.chain = g, chain
			build(tile)
			tile.complete()
		}
	})
}

// predictBelow predicts the scans below a level, which must come before any inner loop that replays them.
func (g *group) predictBelow(level int) {
	for _, s := range g.list {
		if !s.reduces && s.level < level {
			g.predict(s)
		}
	}
}

// stretchSummaries returns the summary of each stretch. One sweep serves all the scans of a level.
func (g *group) stretchSummaries(s *stage) []parts {
	if known := g.summaries[s]; known != nil {
		return known
	}
	g.predictBelow(s.level)
	carried, fixed := map[*stage][][]*vector.Carried{}, map[*stage]parts{}
	g.sweep(func(tile *group) {
		for _, other := range g.list {
			if other.reduces || other.level != s.level {
				continue
			}
			a := tile.algebra(other, other.Summary)
			running, summary := tile.carryAll(a.name+"Stretch", a.identity(), false)
			for v := range tile.vectors {
				if other == s {
					tile.save(s.level, v)
				}
				summary = a.advance(summary, v)
			}
			then(running, a.rescale(summary))
			if carried[other] = append(carried[other], running); tile.chain == 0 {
				fixed[other] = a.power(g.stretch)
			}
		}
	})
	for _, other := range g.list {
		for _, running := range carried[other] {
			summary := final(running)
			for k, part := range fixed[other] {
				if part.IsFixed() {
					summary[k] = part
				}
			}
			g.summaries[other] = append(g.summaries[other], g.algebra(other, other.Summary).normalise(summary))
		}
	}
	return g.summaries[s]
}

// power returns the summary of a run of points that are all like the first. Any part of it that does not depend on
// the point is that part of every stretch's summary, and is computed once, by squaring.
func (a algebra) power(points int) parts {
	one := a.lift(0)
	result := one
	for bit := bits.Len(uint(points)) - 2; bit >= 0; bit-- {
		if result = a.rescale(a.combine(result, result)); points>>bit&1 != 0 {
			result = a.combine(result, one)
		}
	}
	return result
}

// replay runs a stage's step through a tile, from the states that were predicted for its stretches.
func (tile *group) replay(s *stage) *scanned {
	if known := tile.scans[s]; known != nil {
		return known
	}
	result := &scanned{}
	tile.scans[s] = result
	if tile.whole.leaps {
		tile.leap(s, result)
		return result
	}
	a := tile.algebra(s, s.Summary)
	var state parts
	result.state, state = tile.carryAll(a.name, tile.whole.scans[s].starts[tile.chain], false)
	for v := range tile.vectors {
		result.before = append(result.before, state)
		state = a.step(s, v, state)
		result.after = append(result.after, state)
	}
	then(result.state, state)
	return result
}

// finishStretches builds the sweep that stores the results and takes in the reductions.
func (g *group) finishStretches() {
	g.predictBelow(g.levels)
	reductions := map[*stage]*intake{}
	for _, s := range g.list {
		if s.reduces {
			// Stretches may share accumulators unless the order within one matters, as it does among ties.
			sets := 1
			if s.Unordered.Exact && !s.Unordered.Light {
				sets = g.vectors
			}
			reductions[s] = &intake{outer: g.newAccumulators(s, sets)}
		}
	}
	var afterwards []func()
	guards := map[*stage]*guard{}
	g.sweep(func(tile *group) {
		for _, s := range g.list {
			if s.reduces {
				reductions[s].takeIn(tile, s)
				continue
			}
			reached := tile.replay(s).state
			afterwards = append(afterwards, func() {
				if guards[s] == nil {
					guards[s] = g.algebra(s, s.Summary).newGuard(s)
				}
				predicted := g.scans[s]
				guards[s].seam(final(reached), predicted.ends[tile.chain])
				if g.leaps && tile.chain == 0 {
					guards[s].seam(guards[s].step(s, 0, predicted.leaper.before[0]), predicted.starts[0])
				}
			})
		}
		tile.evaluate()
		if tile.chain == g.vectors-1 {
			afterwards = append(afterwards, tile.keepLast()...)
		}
		tile.store()
	})
	for _, build := range afterwards {
		build()
	}
	for _, s := range g.list {
		if s.reduces {
			summary, peak := reductions[s].result()
			g.report(s, summary, peak)
		} else {
			g.scans[s].peak = guards[s].close()
		}
	}
}

// intake is a reduction within a sweep.
type intake struct {
	outer     *accumulators
	carried   [][]*vector.Carried
	summaries []parts
	peak      *vector.Carried
	highest   vector.Value
}

// takeIn advances one set of accumulators through a tile.
func (r *intake) takeIn(tile *group, s *stage) {
	a := tile.algebra(s, s.Unordered)
	if tile.chain < len(r.outer.now) {
		carried, summary := tile.carryAll(a.name, r.outer.now[tile.chain], false)
		r.carried, r.summaries = append(r.carried, carried), append(r.summaries, summary)
	}
	if tile.chain == 0 && r.outer.guard.carried != nil {
		r.peak = tile.b.Carry(a.name+"Peak", r.outer.peak)
		r.highest = r.peak.Now
	}
	set, watcher := tile.chain%len(r.summaries), &guard{algebra: a, carried: r.peak, peak: r.highest}
	for v := range a.taken() {
		r.summaries[set] = a.advance(r.summaries[set], v)
		watcher.watch(v, r.summaries[set])
	}
	then(r.carried[set], r.summaries[set])
	watcher.close()
	r.highest = watcher.peak
}

// result hands the accumulators back once the sweep is over.
func (r *intake) result() (summary parts, peak *vector.Carried) {
	for set, carried := range r.carried {
		r.outer.now[set] = final(carried)
	}
	if r.peak != nil {
		r.outer.peak = r.peak.Final()
	}
	return r.outer.result()
}

// keepLast carries out of the sweep the last value of each variable that the line hands on and no stage holds.
func (tile *group) keepLast() (afterwards []func()) {
	for _, carried := range tile.line.Carry {
		name := carried.Variable.Name
		if tile.owner[name] == nil || tile.stageOf[name] != nil {
			continue
		}
		none := tile.b.Splat(ir.Const(carried.Variable.Type, 0))
		inner := tile.b.Carry(name+"Last", none)
		inner.Then(tile.value(name, tile.vectors-1))
		afterwards = append(afterwards, func() {
			outer := tile.b.Carry(name+"Last", none)
			outer.Then(inner.Final())
			tile.whole.memories[variableAt{name, -1}] = outer
		})
	}
	return afterwards
}
