package codegen

import (
	"fmt"
	"math"
	"math/bits"
	"slices"

	"github.com/scandetect/scandetect/codegen/internal/runtime/scan"
	"github.com/scandetect/scandetect/codegen/internal/vector"
	"github.com/scandetect/scandetect/lang/ir"
)

// The figures of the cost model, in cycles where they have a unit.
const (
	callCost       = 40        // of entering a kernel and checking its block
	cyclesPerByte  = 0.2       // of streaming from memory on one core
	minStretch     = 24        // shorter than any gain, and longer than any lag that registers hold
	maxLoopSize    = 700       // operations, past which Go stops inlining and spills everything
	blockBytes     = 256 << 10 // a block's arrays should stay in the second-level cache between its passes
	typicalLine    = 4096
	typicalRow     = 256
	vectorMargin   = 0.95 // a kernel must beat the plain loop by this factor
	portableMargin = 0.75 // scalar code gains only by hiding latency, which the model may overrate
)

// way is how one back end runs a kernel.
type way struct {
	scan.Way
	finish    *group   // nil if the back end has no kernel of its own
	summaries []*group // for each level
	perPoint  float64
}

// priced is a loop with its estimated cycles for each point.
type priced struct {
	*group
	vector.Cost
	perPoint, score float64
}

// choose finds the cheapest way for each back end, narrowest first.
func (k *kernel) choose() (ways [3]way) {
	plain := k.newGroup(plan{target: vector.Portable, vectors: 1, asWritten: true})
	plain.finish()
	plainCost := plain.b.Cost().Turn()
	for backEnd, target := range targets {
		if ways[backEnd] = k.chooseFor(target, plainCost); backEnd > 0 && ways[backEnd].finish == nil {
			ways[backEnd] = ways[backEnd-1]
		}
	}
	return ways
}

func (k *kernel) chooseFor(target vector.Target, plainCost float64) way {
	lanes := target.Lanes(k.laneBits)
	if lanes < k.minLanes || lanes > k.maxLanes || target == vector.Portable && k.canFault() {
		return way{}
	}
	best, ok := k.cheapest(target, plainCost, (*group).finish)
	if !ok {
		return way{}
	}
	margin := vectorMargin
	if target == vector.Portable {
		margin = portableMargin
	}
	w := way{Way: scan.Way{Group: best.size(), Lanes: lanes}, finish: best.group, perPoint: best.perPoint}
	w.OnlyShared = best.score > margin*plainCost
	if w.OnlyShared && (!k.exact() || target != vector.Portable) {
		return way{}
	}
	w.Least = scan.MinShared
	if !w.OnlyShared {
		w.Least = max(minStretch, 2*w.Group, int((best.Once+callCost)/(plainCost-best.perPoint))+w.Group)
	}
	if k.shareable {
		k.share(&w, best, plainCost)
	}
	if w.OnlyShared && w.Threads == 0 {
		return way{}
	}
	return w
}

// share adds the summarising passes, and works out how many threads it takes to repay them.
func (k *kernel) share(w *way, best priced, plainCost float64) {
	memory := cyclesPerByte * float64(k.bytesPerPoint())
	work := best.perPoint + memory
	for level := range k.levels {
		build := func(g *group) { g.summarise(level) }
		// Regrouped reals must be grouped as they are when the block is finished.
		summary := k.price(best.plan, plainCost, build)
		if k.exact() {
			summary, _ = k.cheapest(best.target, 0, build)
		}
		w.summaries, work = append(w.summaries, summary.group), work+summary.perPoint
	}
	w.Threads = max(2, int(math.Ceil(1.1*work/(min(best.perPoint, plainCost)+memory))))
}

// cheapest tries groups of each size in each layout.
func (k *kernel) cheapest(target vector.Target, plainCost float64, build func(*group)) (best priced, found bool) {
	for _, raked := range []bool{false, true} {
		if raked && !k.canRake(target) {
			continue
		}
		previous := math.Inf(1)
		for vectors := 1; vectors <= 8; vectors *= 2 {
			p := plan{target: target, vectors: vectors, raked: raked}
			if raked && vectors == 1 {
				continue
			}
			tried := k.price(p, plainCost, build)
			if p.eager = true; tried.Latency > 0.7*tried.Throughput {
				if eager := k.price(p, plainCost, build); eager.score < tried.score {
					tried = eager
				}
			}
			if tried.Size > maxLoopSize && (found || vectors > 1) || tried.score > 0.97*previous {
				break
			}
			if previous = tried.score; !found || tried.score < best.score {
				best, found = tried, true
			}
		}
	}
	return best, found
}

// canRake reports whether lanes may take stretches of their own and run the step along them.
func (k *kernel) canRake(target vector.Target) bool {
	if k.maxLanes < math.MaxInt && target != vector.Portable || k.minLanes > 1 {
		return false
	}
	return k.levels > 0 && !slices.ContainsFunc(k.list, func(s *stage) bool {
		return !s.reduces && !s.Summary.Exact && !s.Summary.Seams
	})
}

func (k *kernel) price(p plan, plainCost float64, build func(*group)) priced {
	g := k.newGroup(p)
	build(g)
	cost, size, length := g.b.Cost(), float64(g.size()), float64(typicalLine)
	if k.line.Depth > 0 {
		length = typicalRow
	}
	perPoint := cost.Turn() / size
	return priced{g, cost, perPoint, perPoint + (cost.Once+(size-1)/2*plainCost)/length}
}

func (k *kernel) bytesPerPoint() int {
	bytes := 0
	seen := map[string]bool{}
	count := func(name string, t ir.Type) {
		if !seen[name] {
			seen[name], bytes = true, bytes+t.Bits()/8
		}
	}
	for _, statement := range k.body {
		if statement.Store {
			count(statement.Variable.Name, statement.Variable.Type)
		}
		for _, read := range ir.Reads(statement.Value) {
			if _, inRegister := k.segment.Registers[read]; !inRegister && k.varies(read) {
				count(read.Name, read.Type)
			}
		}
	}
	return bytes
}

// blockSize returns the points in a block, which depend on the kernel alone.
func (k *kernel) blockSize() int {
	const least, most = 1 << 12, 1 << 16
	return min(max(1<<(bits.Len(uint(blockBytes/max(k.bytesPerPoint(), 1)))-1), least), most)
}

// describe says in a few words how a way runs.
func (w way) describe() string {
	text := "the plain loop"
	if w.finish != nil && !w.OnlyShared {
		text = fmt.Sprintf("%s in %d x %d lanes", w.finish.method(), w.finish.vectors, w.Lanes)
	}
	if w.Threads > 0 {
		text += fmt.Sprintf(", threaded from %d threads", w.Threads)
	}
	return text
}

func (g *group) method() string {
	switch {
	case g.levels > 0 && g.raked:
		return "partition"
	case g.levels > 0:
		return "log-step scan"
	case len(g.list) > 0:
		return "several accumulators"
	}
	return "independent points"
}
