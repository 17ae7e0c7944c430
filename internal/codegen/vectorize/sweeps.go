package vectorize

import (
	"slices"

	"github.com/scandetect/scandetect/internal/codegen/lir"
	"github.com/scandetect/scandetect/internal/codegen/vector"
	"github.com/scandetect/scandetect/internal/schedule"
	"github.com/scandetect/scandetect/lang/ir"
)

// sweeps builds a turn that is too long for registers, as inner loops. In each, every vector of the whole turn has a
// tile that follows its lanes. Nothing there works across lanes, so the loops are short and their turns overlap well.
type sweeps struct {
	whole  *line
	tile   shape // but for its first step
	turns  int   // of each inner loop
	rolled bool  // one tile serves all the vectors, in rounds

	// replay builds a stage in a tile, from what was predicted for the whole.
	replay func(tile, *Stage) *scanned
	saved  map[located]func() vector.Value // data that an earlier sweep has kept
}

// maxChunk is the most points of such a turn, which should stay in the first-level cache between its sweeps.
const maxChunk = 1280

// sweepSizes returns the numbers of vectors that are worth sweeping side by side.
func (b *Body) sweepSizes(target lir.Target) []int {
	const maxTileSide, smallTile = 16, 64 // lanes, and operations
	switch lanes := target.Lanes(b.LaneBits); {
	case !b.canRake() || !b.Summarised || lanes > maxTileSide || slices.ContainsFunc(b.Line.Carry, b.outlastsTile):
		return nil
	case b.StepSize()*lanes < smallTile:
		return []int{2, 3, 4} // one vector waits for its own chain, so it is only for steps too large to repeat
	}
	return []int{1, 2, 3, 4}
}

// outlastsTile reports whether a sweep would have to keep more of a variable than its state or its last value.
func (b *Body) outlastsTile(c *schedule.Carried) bool {
	s := b.stageOf[c.Variable.Name]
	if s == nil {
		return c.Depth > 1
	}
	return s.part(c.Variable.Name, c.Depth) < 0 || !s.Reduces && len(s.Summary.Watch) > 0
}

// tile is the part of a sweep's turn for some vectors of the whole: one, or all of them in rounds.
type tile struct {
	*line
	chains []int
}

// sweep builds one inner loop, with a call of build for each tile.
func (w *sweeps) sweep(level int, build func(tile)) {
	loop, chains := &lir.Loop{Span: lir.Counted, Step: w.tile.advance, Turns: w.turns, Level: level}, make([]int, w.whole.lanes.vectors)
	for chain := range chains {
		chains[chain] = chain
	}
	if w.rolled {
		loop.Rounds, loop.Apart = len(chains), w.whole.lanes.pitch
	}
	w.whole.b.Repeat(loop, func() {
		for some := range slices.Chunk(chains, max(loop.Rounds, 1)) {
			tile := w.newTile(some)
			build(tile)
			tile.complete()
		}
	})
}

// carryEach carries parts that each of some chains has its own of. It returns them by chain, and as they are now.
func (t tile) carryEach(hint string, chains []int, first func(chain int) parts) (byChain [][]*vector.Carried, now parts) {
	byChain = make([][]*vector.Carried, len(chains))
	for part := range first(chains[0]) {
		var firsts parts
		for _, chain := range chains {
			firsts = append(firsts, first(chain)[part])
		}
		for k, carried := range t.b.CarryInRounds(hint, firsts) {
			byChain[k] = append(byChain[k], carried)
		}
	}
	return byChain, nows(byChain[0]...)
}

func (w *sweeps) newTile(chains []int) tile {
	lanes := w.tile
	lanes.first = w.whole.lanes.at(chains[0]).step
	tile := tile{w.whole.k.newLine(lanes), chains}
	tile.enter = func(hint string, e *ir.Expr, _ offset) *vector.Carried {
		byChain, _ := tile.carryEach(hint, chains, func(chain int) parts { return parts{w.whole.value(e, w.whole.lanes.at(chain))} })
		return byChain[0][0]
	}
	tile.supply = func(e *ir.Expr, at offset) (vector.Value, bool) {
		if restore := w.saved[located{e, at}]; restore != nil {
			return restore(), true
		}
		return tile.fromStage(e, at)
	}
	tile.scan = func(s *Stage) *scanned {
		if tile.scans[s] == nil {
			tile.scans[s] = w.replay(tile, s)
		}
		return tile.scans[s]
	}
	return tile
}

// finish builds the sweep that stores the results and takes in the reductions. The scans must have been predicted.
// further may check more seams of each.
func (w *sweeps) finish(further func(*guard)) {
	l := w.whole
	reductions, reached := map[*Stage]*intake{}, map[*Stage][][]*vector.Carried{}
	for _, s := range l.body.Stages {
		if s.Reduces {
			// Stretches may share accumulators unless the order within one matters, as it does among ties.
			sets := 1
			if s.Unordered.Exact && !s.Unordered.Light {
				sets = l.lanes.vectors
			}
			reductions[s] = &intake{outer: l.algebra(s, s.Unordered).newAccumulators(sets)}
		}
	}
	var handOn []func()
	w.sweep(l.body.Levels, func(tile tile) {
		for _, s := range l.body.Stages {
			if s.Reduces {
				reductions[s].takeIn(tile, s)
			} else {
				reached[s] = append(reached[s], tile.scan(s).byChain...)
			}
		}
		if tile.evaluate(); slices.Contains(tile.chains, l.lanes.vectors-1) {
			handOn = tile.keepLast()
		}
		tile.storeAll()
	})
	for _, s := range l.body.Stages {
		if s.Reduces {
			summary, peak := reductions[s].result()
			l.report(s, summary, peak)
			continue
		}
		guard := l.algebra(s, s.Summary).newGuard()
		for chain, state := range reached[s] {
			guard.seam(final(state), l.scans[s].ends[chain])
		}
		further(guard)
		l.scans[s].peak = guard.close()
	}
	for _, build := range handOn {
		build()
	}
	l.handOnStates()
	l.complete()
	if hold := l.seams(); hold != nil {
		l.b.LeaveUnless(hold[0]) // a test in each of such long turns costs nothing
	}
}

// keepLast carries out of a sweep the last value of each variable that the line hands on and no stage holds. It returns
// what is left to build after the sweep.
func (tile *line) keepLast() (afterwards []func()) {
	tile.eachCarried(func(name string, lag int, s *Stage) {
		if s != nil {
			return
		}
		none := tile.b.Splat(ir.Const(tile.body.results[name].Type, 0))
		inner := tile.b.Carry(name+"Last", none)
		inner.Then(tile.variable(name, tile.lanes.at(tile.lanes.vectors-1)))
		afterwards = append(afterwards, func() {
			outer := tile.b.Carry(name+"Last", none)
			outer.Then(inner.Final())
			tile.b.Output(carriedPort(name, lag), outer.Final(), tile.b.Lanes-1)
		})
	})
	return afterwards
}

// intake is a reduction within a sweep.
type intake struct {
	outer     *accumulators
	carried   [][]*vector.Carried
	summaries []parts
	highest   *vector.Carried
	peak      vector.Value
}

// takeIn advances one set of accumulators through a tile.
func (r *intake) takeIn(t tile, s *Stage) {
	a, chain := t.algebra(s, s.Unordered), t.chains[0]
	if sets := r.outer.now; chain < len(sets) {
		carried, summary := t.carryEach(s.Name(), t.chains[:min(len(t.chains), len(sets))], func(set int) parts { return sets[set] })
		r.carried, r.summaries = append(r.carried, carried...), append(r.summaries, summary)
	}
	if chain == 0 && r.outer.guard.highest != nil {
		r.highest = a.b.Carry(a.stage.Name()+"Peak", r.outer.guard.peak)
		r.peak = r.highest.Now
	}
	set, watcher := chain%len(r.summaries), &guard{a, r.highest, r.peak}
	for v := range a.taken() {
		r.summaries[set] = a.advance(r.summaries[set], v)
		watcher.watch(v, r.summaries[set])
	}
	then(r.carried[set], r.summaries[set])
	watcher.close()
	r.peak = watcher.peak
}

// result hands the accumulators back once the sweep is over.
func (r *intake) result() (summary parts, peak *vector.Carried) {
	for set, carried := range r.carried {
		r.outer.now[set] = final(carried)
	}
	if r.highest != nil {
		r.outer.guard.peak = r.highest.Final()
	}
	return r.outer.result()
}
