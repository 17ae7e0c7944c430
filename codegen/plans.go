package codegen

import (
	"math"
	"slices"

	"github.com/scandetect/scandetect/codegen/internal/lir"
	"github.com/scandetect/scandetect/internal/schedule"
	"github.com/scandetect/scandetect/lang/ir"
)

// plan is one way to run a kernel on one back end. Each turn of its loop takes a group of vectors.
type plan struct {
	target  lir.Target
	vectors int

	// raked gives each lane its own stretch of consecutive points, one in each vector. Otherwise consecutive points
	// lie in consecutive lanes.
	raked bool

	// stretch, if not 0, partitions the group: each lane takes that many consecutive points, in inner loops.
	stretch int

	// leaps, with a stretch, keeps consecutive points in consecutive lanes even so.
	leaps bool

	// turns, if not 0, runs the loop in passes over strips of that many turns.
	turns int

	// eager spends operations and registers to shorten the chains that are carried from turn to turn.
	eager bool

	// settled forbids trying the plan as an eager one too.
	settled bool

	// asWritten ignores the summaries, to price the plain loop.
	asWritten bool
}

// registerPlans returns the plans that scan each group within registers, in growing sizes for each layout.
func (k *kernel) registerPlans(target lir.Target) [][]plan {
	var consecutive, raked []plan
	inPasses := target != lir.Portable && len(k.segment.Reach) == 0
	for vectors := 1; vectors <= 8; vectors *= 2 {
		consecutive = append(consecutive, plan{target: target, vectors: vectors})
		if inPasses && vectors*target.Bits >= 1024 {
			turns := stripVectors / vectors
			raked = append(raked, plan{target: target, vectors: vectors, raked: true, turns: turns, eager: true})
		} else if !inPasses && vectors >= 4 {
			raked = append(raked, plan{target: target, vectors: vectors, raked: true})
		}
	}
	if !k.canRake() || k.maxLanes < math.MaxInt && target != lir.Portable {
		return [][]plan{consecutive}
	}
	// Where lanes can take stretches, the longer groups of consecutive lanes pay only if the scans read no data.
	readsData := func(s *stage) bool { return !s.reduces && slices.ContainsFunc(s.Summary.Lift, k.varies) }
	if slices.ContainsFunc(k.list, readsData) {
		consecutive = consecutive[:2]
	}
	return [][]plan{consecutive, raked}
}

// The bounds of a partitioned group, which should stay in the first-level cache between its sweeps.
const (
	chunkBytes  = 24 << 10
	maxChunk    = 1280 // points
	maxStretch  = 128
	maxTileSide = 16
	smallStep   = 64 // operations in a tile
)

// partitionPlans returns the plans that give each lane a long stretch, with more and more vectors of them.
func (k *kernel) partitionPlans(target lir.Target) [][]plan {
	lanes := target.Lanes(k.laneBits)
	if !k.canRake() || !k.summarised || lanes > maxTileSide || slices.ContainsFunc(k.line.Carry, k.outlastsTile) {
		return nil
	}
	var series []plan
	for vectors := 1; vectors <= 4; vectors++ {
		if k.canLeap() {
			series = append(series, plan{target: target, vectors: vectors, stretch: maxChunk/2/(vectors*lanes) | 1, leaps: true})
			continue
		}
		// An odd number of cache lines keeps the stretches out of each other's sets in the cache. It also means that
		// no power of two is a whole number of chunks.
		line := max(512/k.laneBits, lanes)
		lines := min(chunkBytes/max(k.bytesPerPoint(), 1), maxChunk) / (vectors * lanes * line)
		if lines = max(min(lines, maxStretch/line)|1, 3); vectors*lanes > 1 {
			series = append(series, plan{target: target, vectors: vectors, stretch: lines * line})
		}
	}
	// One vector of stretches waits for its own chain, so it is only for steps too large to repeat.
	if len(series) > 3 && k.stepSize()*lanes < smallStep {
		series = series[1:]
	}
	return [][]plan{series}
}

// stepSize returns the operations of one point.
func (k *kernel) stepSize() int {
	return operations(slices.DeleteFunc(ir.Nodes(schedule.Values(k.body)...), func(e *ir.Expr) bool { return !k.varies(e) }))
}

func operations(nodes []*ir.Expr) (count int) {
	for _, e := range nodes {
		switch {
		case e.Op == ir.OpIndex || e.Op == ir.OpConst:
		case e.Op == ir.OpExp || e.Op == ir.OpLog:
			count += smallStep
		default:
			count++
		}
	}
	return count
}

// outlastsTile reports whether a sweep would have to keep more of a variable than its state or its last value.
func (k *kernel) outlastsTile(c *schedule.Carried) bool {
	s := k.stageOf[c.Variable.Name]
	if s == nil {
		return c.Depth > 1
	}
	return s.part(c.Variable.Name, c.Depth) < 0 || !s.reduces && len(s.Summary.Watch) > 0
}

// canRake reports whether lanes may take stretches of their own and run the step along them.
func (k *kernel) canRake() bool {
	return k.levels > 0 && k.minLanes == 1 && !slices.ContainsFunc(k.list, func(s *stage) bool {
		return !s.reduces && !s.Summary.Exact && !s.Summary.Seams && !s.Summary.Rough
	})
}

// method names the plan for a reader.
func (g *group) method() string {
	switch {
	case g.leaps:
		return "leaps"
	case g.stretch > 0:
		return "partition"
	case g.levels > 0 && g.raked:
		return "raking"
	case g.levels > 0:
		return "log-step scan"
	case len(g.list) > 0:
		return "several accumulators"
	}
	return "independent points"
}
