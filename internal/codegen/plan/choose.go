package plan

// The search for the cheapest way to run a line.

import (
	"math"
	"slices"
	"sync"

	"github.com/scandetect/scandetect/internal/codegen/cost"
	"github.com/scandetect/scandetect/internal/codegen/lir"
	"github.com/scandetect/scandetect/internal/codegen/runtime/scan"
	"github.com/scandetect/scandetect/internal/codegen/vectorize"
	"github.com/scandetect/scandetect/lang/poly"
)

// MinStretch is a number of points that is shorter than any gain, and longer than any lag that registers hold.
const MinStretch = 24

const (
	typicalLine = 4096 // points, outside any other loop
	typicalRow  = 256  // points, within one
	maxLoopSize = 700  // operations, past which Go stops inlining and spills everything

	vectorMargin   = 0.95 // a kernel must beat the plain loop by this factor
	portableMargin = 0.75 // scalar code gains only by hiding latency, which the model may overrate
	longMargin     = 0.97 // a long loop is a second one, which serves only long lines
	shortMargin    = 1.6  // a short call waits for its start and its end, where a long loop's turns overlap
	worthGrowing   = 0.94 // a larger turn must beat a smaller one by this factor
)

// choose finds the cheapest way for each back end, and reports it after some words that say when it runs.
func (f *Function) choose(l *Loop, inTile bool, when string) {
	if f.options.Plain {
		l.notePrice(0)
		return
	}
	var plain float64
	if body := l.Body; !body.Segment.IsShort(body.Line, MinStretch) && body.Analyse() {
		l.Shares = body.Summarised && !inTile && !f.Schedule.Options.NoThreads
		plain = f.searchAll(l)
	}
	l.notePrice(plain)
	f.Ways = append(f.Ways, when+l.Title()+": "+onEachBackEnd(func(backEnd int) string { return l.Choices[backEnd].String() }))
	for _, statement := range l.Body.Statements {
		if widest := l.Choices[avx512]; statement.Recurrence() != nil && widest.Target.Bits > 0 {
			f.Vectorised[statement.Variable.Source] = true
		}
	}
}

// searchAll returns the cycles for each point of the plain loop.
func (f *Function) searchAll(l *Loop) float64 {
	plain := (&search{body: l.Body}).price(l.Body.AsWritten(), 0).perPoint
	var running sync.WaitGroup
	var searches [len(BackEnds)]search
	var limits [len(BackEnds)]error // a back end whose addresses overflow gets no kernel
	for backEnd, b := range BackEnds {
		if !f.options.Omits[backEnd] {
			searches[backEnd] = search{options: f.options, body: l.Body.Clone(), target: b.Target, plain: plain, oneWidth: f.Schedule.Options.NoWidths}
			running.Go(func() {
				defer poly.Catch(&limits[backEnd])
				l.Choices[backEnd] = searches[backEnd].choose(l.Shares)
			})
		}
	}
	running.Wait()
	for backEnd, b := range BackEnds {
		if len(l.Choices[backEnd].Loops()) == 0 {
			l.Choices[backEnd] = l.Choices[b.narrower]
		}
	}
	if f.options.Weigh {
		f.weighWays(l, plain, searches[:])
	}
	return plain
}

// search is that for one back end.
type search struct {
	options  Options
	body     *vectorize.Body
	target   lir.Target
	plain    float64 // the cycles for each point of the plain loop
	oneWidth bool
	tried    []priced // if they are to be weighed
}

func (s *search) choose(shares bool) Choice {
	tuning := s.options.Tuning
	if !s.body.Suits(s.target) || tuning.Method == PlainLoop {
		return Choice{}
	}
	short, forced := tuning.narrow(s.plans(false))
	enough := vectorMargin * s.plain
	if s.target == lir.Portable {
		enough = portableMargin * s.plain
	} else if s.options.AlwaysVectorise || forced {
		enough = math.MaxFloat64
	}
	c := Choice{
		Way: scan.Way{Lanes: s.target.Lanes(s.body.LaneBits), Size: s.blockSize()}, Target: s.target,
		cost: s.cheapest(short, s.plain, true, s.body.Finish), memory: cost.Machine.PerByte * float64(s.body.BytesPerPoint()),
	}
	w := &c.Way
	if c.cost.score < enough {
		c.Short, w.Group = c.cost.loop, c.cost.loop.Points
		gain := max(math.Abs(s.plain-c.cost.perPoint), (1-vectorMargin)*s.plain)
		w.Least = max(MinStretch, 2*w.Group, int(shortMargin*(c.cost.cycles.Once+cost.Machine.Call)/gain)+w.Group)
	} else if s.body.Exact() && s.target == lir.Portable && c.cost.loop != nil {
		c.Short, w.Group, w.Least, w.OnlyShared = c.cost.loop, c.cost.loop.Points, tuning.MinShared, true
	}
	if !forced {
		s.addLong(&c, min(c.cost.perPoint*longMargin, enough))
	}
	if shares && (c.Short != nil || w.Chunk > 0) {
		s.share(&c)
	}
	if len(c.Loops()) == 0 || w.OnlyShared && w.Threads == 0 && c.Long == nil {
		return Choice{}
	}
	if w.OnlyShared && w.Threads == 0 {
		c.Short, c.Way = nil, scan.Way{Near: w.Near}
	}
	for level, loop := range append(slices.Clip(c.Summaries), c.Loops()...) {
		s.body.Roll(loop, level)
	}
	if w.Near != nil || w.Scattered || w.Threads > 0 {
		w.Cached = tuning.CachedBytes / max(s.body.BytesPerPoint(), 1)
	}
	return c
}

// plans returns a series of growing plans for each way that suits, among the long ways or the others.
func (s *search) plans(long bool) (all [][]vectorize.Plan) {
	for _, way := range vectorize.Ways {
		if traits := way.Traits(); traits.Long != long || traits.Mixes && s.oneWidth {
			continue
		}
		var series []vectorize.Plan
		for _, vectors := range way.Sizes(s.body, s.target) {
			series = append(series, vectorize.Plan{Way: way, Target: s.target, Vectors: vectors})
		}
		if series != nil {
			all = append(all, series)
		}
	}
	return all
}

// addLong adds a loop for long stretches, if that costs less than a rival. One that scatters cannot overlap its work with
// fetching, so it also takes data in memory only if the work is heavy.
func (s *search) addLong(c *Choice, rival float64) {
	plans, forced := s.options.Tuning.narrow(s.plans(true))
	long := s.cheapest(plans, 0, true, s.body.Finish)
	if long.loop == nil {
		return
	}
	alone, scatters := long.perPoint, long.loop.Plan.Way.Traits().Scatters
	long.perPoint += cost.Machine.Crowding * float64(max(s.body.BytesPerPoint()-3*s.body.LaneBits/8, 0))
	forced = forced && s.target != lir.Portable
	suitsMemory := forced || !scatters || long.perPoint+1.5*c.memory < max(rival, c.memory)+0.3*min(rival, c.memory)
	if !forced && long.perPoint >= rival || !suitsMemory && s.body.Line.Depth > 0 {
		return
	}
	near, points := c.Way, long.loop.Points
	near.Chunk, near.Size = points, max(near.Size/points, 1)*points
	if c.Short == nil || near.OnlyShared {
		near.Group, near.Least, near.OnlyShared = 0, points+near.Lanes, false
	}
	if c.Long = long.loop; suitsMemory {
		near.Scattered = scatters
		c.Way, c.cost = near, long
	} else {
		c.Way.Near, c.near = &near, alone
	}
}

// cheapest prices each series of plans for as long as they get better. It may also try them as eager ones. Each point
// that a plan leaves over is taken to cost leftover.
func (s *search) cheapest(
	plans [][]vectorize.Plan, leftover float64, mayHurry bool, build func(vectorize.Plan) *vectorize.Loop,
) priced {
	best := priced{score: math.Inf(1), perPoint: math.Inf(1)}
	for _, series := range plans {
		previous := math.Inf(1)
		for _, p := range series {
			tried := s.price(build(p), leftover)
			if tried.cycles.Waiting && !p.Eager && mayHurry {
				p.Eager = true
				if eager := s.price(build(p), leftover); eager.score < tried.score {
					tried = eager
				}
			}
			if tried.cycles.Size > maxLoopSize || tried.score > worthGrowing*previous {
				break
			}
			if previous = tried.score; tried.score < best.score {
				best = tried
			}
			if 3*tried.cycles.Size > 2*maxLoopSize {
				break // the next would be too large
			}
		}
	}
	return best
}

func (s *search) price(loop *vectorize.Loop, leftover float64) priced {
	cycles, length := cost.Of(loop.Code), float64(typicalLine)
	if s.body.Line.Depth > 0 {
		length = typicalRow
	}
	cycles.Once = max(cycles.Once, cycles.Latency)
	perPoint := cycles.Turn / float64(loop.Code.Step)
	result := priced{loop, cycles, perPoint, perPoint + (cycles.Once+float64(loop.Points-1)/2*leftover)/length}
	if s.options.Weigh {
		s.tried = append(s.tried, result)
	}
	return result
}
