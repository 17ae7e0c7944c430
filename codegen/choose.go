package codegen

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/scandetect/scandetect/codegen/internal/cost"
	"github.com/scandetect/scandetect/codegen/internal/lir"
	"github.com/scandetect/scandetect/codegen/internal/runtime/scan"
	"github.com/scandetect/scandetect/lang/poly"
)

// The figures of the cost model, in cycles where they have a unit.
const (
	callCost      = 40   // of entering a kernel and checking its block
	cyclesPerByte = 0.15 // of streaming from memory on one core
	crowding      = 0.06 // for each byte past three arrays, whose stretches compete for the first-level cache

	minStretch  = 24   // points: shorter than any gain, and longer than any lag that registers hold
	typicalLine = 4096 // points, outside any other loop
	typicalRow  = 256  // points, within one
	maxLoopSize = 700  // operations, past which Go stops inlining and spills everything

	vectorMargin    = 0.95 // a kernel must beat the plain loop by this factor
	portableMargin  = 0.75 // scalar code gains only by hiding latency, which the model may overrate
	partitionMargin = 0.97 // it is a second loop, which serves only long lines
	shortMargin     = 1.6  // a short call waits for its start and its end, where a long loop's turns overlap
	worthGrowing    = 0.94 // a larger group must beat a smaller one by this factor
)

// way is how one back end runs a kernel.
type way struct {
	scan.Way
	near   *scan.Way // if set, it serves instead for a line that fits the cache
	target lir.Target

	// The loops for long and for short stretches. Either may be nil, and if both are, the plain loop is kept.
	partitioned, inRegisters *group
	summaries                []*group // for each level
	cost                     priced   // of the loop that a row of a nest takes
	memory                   float64  // the cycles that a point takes to stream
}

func (w way) loops() []*group {
	return slices.DeleteFunc([]*group{w.partitioned, w.inRegisters}, func(g *group) bool { return g == nil })
}

// priced is a loop with its estimated cycles for each point: in itself, and on a line of typical length.
type priced struct {
	*group
	cost.Estimate
	perPoint, score float64
}

// choose finds the cheapest way for each back end, narrowest first, and returns the cycles of the plain loop.
func (k *kernel) choose() (ways [len(backEnds)]way, plainCost float64) {
	plain := k.price(plan{target: lir.Portable, vectors: 1, asWritten: true}, 0, (*group).finish)
	var searches sync.WaitGroup
	var limits [len(backEnds)]error // a back end whose addresses overflow gets no kernel
	var tried [len(backEnds)][]priced
	for backEnd := range backEnds {
		if k.omits(backEnd) {
			continue
		}
		// Each search fills caches of its own.
		own := *k
		own.varying, own.tried = maps.Clone(k.varying), nil
		searches.Go(func() {
			defer poly.Catch(&limits[backEnd])
			ways[backEnd] = own.chooseFor(backEnds[backEnd].Target, plain.perPoint)
			tried[backEnd] = own.tried
		})
	}
	searches.Wait()
	for backEnd := 1; backEnd < len(ways); backEnd++ {
		if len(ways[backEnd].loops()) == 0 {
			ways[backEnd] = ways[backEnds[backEnd].narrower]
		}
	}
	if k.Weigh {
		k.recordWays(ways, plain, tried)
	}
	return ways, plain.perPoint
}

func (k *kernel) chooseFor(target lir.Target, plainCost float64) way {
	lanes := target.Lanes(k.laneBits)
	if lanes < k.minLanes || lanes > k.maxLanes || target == lir.Portable && k.canFault() ||
		k.Tuning.Method == PlainLoop {
		return way{}
	}
	short, forced := k.Tuning.narrow(k.registerPlans(target))
	enough := vectorMargin * plainCost
	if target == lir.Portable {
		enough = portableMargin * plainCost
	} else if k.AlwaysVectorise || forced {
		enough = math.MaxFloat64
	}
	w := way{
		Way: scan.Way{Lanes: lanes, Size: k.blockSize()}, target: target,
		cost: k.cheapest(short, plainCost, (*group).finish), memory: cyclesPerByte * float64(k.bytesPerPoint()),
	}
	if w.cost.score < enough {
		w.inRegisters, w.Group = w.cost.group, w.cost.size()
		gain := max(math.Abs(plainCost-w.cost.perPoint), (1-vectorMargin)*plainCost)
		w.Least = max(minStretch, 2*w.Group, int(shortMargin*(w.cost.Once+callCost)/gain)+w.Group)
	} else if k.exact() && target == lir.Portable && w.cost.group != nil {
		w.inRegisters, w.Group, w.Least, w.OnlyShared = w.cost.group, w.cost.size(), k.Tuning.MinShared, true
	}
	if !forced {
		k.addPartition(&w, min(w.cost.perPoint*partitionMargin, enough))
	}
	if k.shareable() && (w.inRegisters != nil || w.Chunk > 0) {
		k.share(&w, plainCost)
	}
	if w.OnlyShared && w.Threads == 0 {
		w.inRegisters, w.Way = nil, scan.Way{}
	}
	if len(w.loops()) == 0 {
		return way{}
	}
	return w
}

// addPartition adds a loop for long stretches, if that costs less than a rival. It cannot overlap its work with
// fetching, so it also takes data in memory only if the work is heavy.
func (k *kernel) addPartition(w *way, rival float64) {
	plans, forced := k.Tuning.narrow(k.partitionPlans(w.target))
	long := k.cheapest(plans, 0, (*group).finish)
	if long.group == nil {
		return
	}
	long.perPoint += crowding * float64(max(k.bytesPerPoint()-3*k.laneBits/8, 0))
	forced = forced && w.target != lir.Portable
	suitsMemory := forced || long.leaps || long.perPoint+1.5*w.memory < max(rival, w.memory)+0.3*min(rival, w.memory)
	if !forced && long.perPoint >= rival || !suitsMemory && k.line.Depth > 0 {
		return
	}
	near := w.Way
	near.Chunk, near.Size = long.size(), max(w.Size/long.size(), 1)*long.size()
	if w.inRegisters == nil || w.OnlyShared {
		near.Group, near.Least, near.OnlyShared = 0, near.Chunk+w.Lanes, false
	}
	if w.partitioned = long.group; suitsMemory {
		w.Way, w.Scattered, w.cost = near, !long.leaps, long
	} else {
		w.near = &near
	}
}

// cheapest prices each series of plans for as long as they get better.
func (k *kernel) cheapest(plans [][]plan, plainCost float64, build func(*group)) priced {
	best := priced{score: math.Inf(1), perPoint: math.Inf(1)}
	for _, series := range plans {
		previous := math.Inf(1)
		for _, p := range series {
			tried := k.price(p, plainCost, build)
			if tried.Waiting && !p.eager && !p.settled {
				p.eager = true
				if eager := k.price(p, plainCost, build); eager.score < tried.score {
					tried = eager
				}
			}
			if tried.Size > maxLoopSize || tried.score > worthGrowing*previous {
				break
			}
			if previous = tried.score; tried.score < best.score {
				best = tried
			}
			if 3*tried.Size > 2*maxLoopSize {
				break // the next would be too large
			}
		}
	}
	return best
}

func (k *kernel) price(p plan, plainCost float64, build func(*group)) priced {
	g := k.newGroup(p)
	build(g)
	cycles, size, length := cost.Of(&g.b.Kernel), float64(g.size()), float64(typicalLine)
	if k.line.Depth > 0 {
		length = typicalRow
	}
	cycles.Once = max(cycles.Once, cycles.Latency)
	perPoint := cycles.Turn / size / float64(max(p.turns, 1))
	result := priced{g, cycles, perPoint, perPoint + (cycles.Once+(size-1)/2*plainCost)/length}
	if k.Weigh {
		k.tried = append(k.tried, result)
	}
	return result
}

// describe says in a few words how a way runs.
func (w way) describe() string {
	var methods []string
	for _, g := range w.loops() {
		methods = append(methods, fmt.Sprintf("%s in %d x %d lanes", g.method(), g.vectors, w.Lanes))
	}
	text := strings.Join(methods, ", then ")
	if text == "" || w.OnlyShared && w.partitioned == nil {
		text = "the plain loop"
	}
	if w.Threads > 0 {
		text += fmt.Sprintf(", threaded from %d threads", w.Threads)
	}
	return text
}
