package vectorize

import (
	"slices"

	"github.com/scandetect/scandetect/internal/codegen/lir"
	"github.com/scandetect/scandetect/internal/codegen/vector"
)

// partitioning gives each lane a long stretch. One sweep for each level of the chain summarises the stretches; a scan
// across the lanes then predicts the state at which each starts; and a last sweep runs the original step along them.
// The sweeps take square tiles, transposed in registers.
type partitioning struct {
	inRounds bool // the code for a tile stands once, and the vectors take it in turn
}

func init() { Ways = append(Ways, partitioning{}) }

func (partitioning) Traits() Traits { return Traits{Method: "partition", Long: true, Scatters: true} }

func (partitioning) Sizes(b *Body, target lir.Target) []int {
	if b.canLeap() {
		return nil
	}
	return slices.DeleteFunc(b.sweepSizes(target), func(vectors int) bool { return vectors*target.Lanes(b.LaneBits) == 1 })
}

// rolled takes rounds where tiles are so large that a loop around them costs little.
func (p partitioning) rolled(l *Loop) (Way, bool) {
	const leastLanes = 4
	return partitioning{inRounds: true}, !p.inRounds && l.Plan.Vectors > 1 && l.Code.Lanes >= leastLanes
}

// stretchOf returns the points of each lane. An odd number of cache lines keeps the stretches out of each other's sets
// in the cache. It also means that no power of two is a whole number of turns.
func stretchOf(b *Body, vectors, lanes int) int {
	const chunkBytes, maxStretch = 24 << 10, 128
	line := max(512/b.LaneBits, lanes)
	lines := min(chunkBytes/max(b.BytesPerPoint(), 1), maxChunk) / (vectors * lanes * line)
	return max(min(lines, maxStretch/line)|1, 3) * line
}

func (w partitioning) begin(k *kernel, plan Plan) runner {
	side, stretch := k.b.Lanes, stretchOf(k.body, plan.Vectors, k.b.Lanes)
	lane := offset{step: stretch}
	whole := shape{lane: lane, vectors: plan.Vectors, pitch: side * stretch, advance: plan.Vectors * side * stretch}
	rounds := 1
	if w.inRounds {
		rounds = plan.Vectors
	}
	p := &partition{buffer: k.newBuffer(stretch/side*rounds, plan.Vectors/rounds*side), summaries: map[*Stage][]parts{}}
	p.sweeps = sweeps{
		whole: k.outerLine(whole, plan.Eager), tile: shape{lane: lane, vectors: side, pitch: 1, advance: side},
		turns: stretch / side, rolled: rounds > 1, replay: p.step, saved: p.buffer.saved,
	}
	p.whole.summaries = p.stretchSummaries
	return p
}

type partition struct {
	sweeps
	buffer    *buffer
	summaries map[*Stage][]parts // of each vector of stretches
}

func (*partition) name() string { return "partition" }

func (p *partition) finish() {
	p.predictBelow(p.whole.body.Levels)
	p.sweeps.finish(func(*guard) {})
}

func (p *partition) summarise(level int) { p.whole.summarise(level) }

// predictBelow predicts the scans below a level, which must come before any sweep that replays them.
func (p *partition) predictBelow(level int) {
	for _, s := range p.whole.body.Stages {
		if !s.Reduces && s.Level < level {
			p.whole.predict(s)
		}
	}
}

// stretchSummaries returns the summary of each stretch. One sweep serves all the scans of a level.
func (p *partition) stretchSummaries(wanted algebra) []parts {
	if known := p.summaries[wanted.stage]; known != nil {
		return known
	}
	level := wanted.stage.Level
	p.predictBelow(level)
	scans, carried, fixed := wanted.body.Scans(level), map[*Stage][][]*vector.Carried{}, map[*Stage]parts{}
	p.sweep(level, func(tile tile) {
		for _, s := range scans {
			a := tile.algebra(s, s.Summary)
			running, summary := tile.carryEach(s.Name()+"Stretch", tile.chains, func(int) parts { return a.identity() })
			for v := range tile.lanes.vectors {
				if s == wanted.stage {
					p.buffer.save(tile.line, level, tile.lanes.at(v))
				}
				summary = a.advance(summary, v)
			}
			then(running[0], a.rescale(summary))
			if carried[s] = append(carried[s], running...); tile.chains[0] == 0 {
				fixed[s] = a.power(p.tile.lane.step)
			}
		}
	})
	for _, s := range scans {
		for _, running := range carried[s] {
			summary := final(running)
			for k, part := range fixed[s] {
				if part.IsFixed() {
					summary[k] = part
				}
			}
			p.summaries[s] = append(p.summaries[s], p.whole.algebra(s, s.Summary).normalise(summary))
		}
	}
	return p.summaries[wanted.stage]
}

// step runs a stage's step through a tile, from the states that were predicted for its stretches.
func (p *partition) step(tile tile, s *Stage) *scanned {
	a, result := tile.algebra(s, s.Summary), &scanned{}
	var state parts
	result.byChain, state = tile.carryEach(s.Name(), tile.chains, func(chain int) parts { return p.whole.scans[s].starts[chain] })
	for v := range tile.lanes.vectors {
		result.before = append(result.before, state)
		state = a.step(v, state)
		result.after = append(result.after, state)
	}
	then(result.byChain[0], state)
	return result
}
