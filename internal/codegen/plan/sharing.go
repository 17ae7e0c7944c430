package plan

// The blocks of a loop, and when threads share them.

import (
	"math"
	"math/bits"
	"slices"

	"github.com/scandetect/scandetect/internal/codegen/lir"
	"github.com/scandetect/scandetect/internal/codegen/vectorize"
	"github.com/scandetect/scandetect/lang/ir"
)

// share adds the summarising passes, and works out how many threads it takes to repay them.
func (s *search) share(c *Choice) {
	best, exact := c.cost, s.body.Exact()
	work := best.perPoint
	var summaries []*vectorize.Loop
	for level := range s.body.Levels {
		// Regrouped reals must be grouped as they are when the block is finished.
		plans := [][]vectorize.Plan{{best.loop.Plan}}
		if exact {
			plans = append(s.plans(false), plans...)
		}
		switch unordered := slices.DeleteFunc(s.body.Scans(level), isOrdered); {
		case exact && level == 0 && len(unordered) == len(s.body.Scans(level)):
			plans = [][]vectorize.Plan{vectorize.Accumulating(s.target)}
		case len(unordered) > 0:
			plans = slices.DeleteFunc(plans, func(series []vectorize.Plan) bool { return series[0].Way.Traits().Long })
		}
		summary := s.cheapest(plans, 0, exact, func(p vectorize.Plan) *vectorize.Loop { return s.body.Summarise(p, level) })
		if summary.loop == nil || c.Way.Size%summary.loop.Points != 0 {
			return
		}
		if work += summary.perPoint; summary.loop.Plan == best.loop.Plan && s.stopsShort(best.loop) {
			summary.loop = best.loop
		}
		summaries = append(summaries, summary.loop)
	}
	if s.target == lir.Portable && s.body.Levels > 0 {
		work /= portableMargin * portableMargin // the model overrates scalar summaries, and the steps after them
	}
	alone, w := min(best.perPoint, s.plain), &c.Way
	c.Summaries, w.Threads = summaries, max(2, int(math.Ceil(1.1*(work+c.memory)/(alone+c.memory))))
	w.Shared, w.Work, w.Bursts = s.leastShared(alone), int(100*work/alone), best.loop.InPasses()
}

func isOrdered(s *vectorize.Stage) bool { return s.BlockSummary() != s.Unordered }

// stopsShort reports whether a loop that finishes a block can give its summaries too, by skipping the rest.
func (s *search) stopsShort(loop *vectorize.Loop) bool {
	return loop.Code.Staged() && !slices.ContainsFunc(s.body.Stages, func(s *vectorize.Stage) bool { return !s.Settles() })
}

// leastShared returns the fewest points that threads share, given the cycles for each. The lines of a nest would also
// lose what one thread keeps in its cache from line to line.
func (s *search) leastShared(cycles float64) int {
	const heavy = 8 // cycles
	if s.body.Line.Depth > 0 {
		cycles = 1
	}
	return int(heavy/min(max(cycles, 1), heavy)) * s.options.Tuning.MinShared
}

// blockSize returns the points in a block, which depend on the loop alone.
func (s *search) blockSize() int {
	const least = 1 << 12
	points := s.options.Tuning.BlockBytes / max(s.body.BytesPerPoint(), 1)
	return min(max(1<<(bits.Len(uint(max(points, 1)))-1), least), ir.MaxBlock)
}
