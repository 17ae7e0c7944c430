package codegen

// The cost model's estimate for a whole function.

import (
	"slices"

	"github.com/scandetect/scandetect/codegen/internal/cost"
	"github.com/scandetect/scandetect/internal/schedule"
	"github.com/scandetect/scandetect/lang/poly"
)

// Estimate is what the cost model expects of a function's deepest loops, on one thread and on data in the cache.
type Estimate struct {
	Depth    int     // of those loops, from 1
	Plain    float64 // the cycles for each point of the plain loops
	BackEnds []BackEndEstimate

	// The rows that gangs take, unless their number varies within a call, and how many the largest gang needs.
	rows *poly.Interval
	gang int
}

// BackEndEstimate is the part of an Estimate for one back end.
type BackEndEstimate struct {
	Name    string // as in scan.BackEnd
	Cycles  float64
	Threads bool // large calls use them

	alone float64 // the cycles with no gangs
}

const cachedBytesPerCycle = 32

// segmentPrice is the cycles for each point of a segment.
type segmentPrice struct {
	depth   int
	plain   float64
	moving  float64 // its data, which every way does
	best    [len(backEnds)]float64
	alone   [len(backEnds)]float64
	threads [len(backEnds)]bool
	rows    *poly.Interval
	gang    int
}

// notePrice records the ways of a kernel. If the plain loop has not been priced, its operations are counted.
func (d *driver) notePrice(plain float64) {
	if plain == 0 {
		plain = 1 + float64(d.stepSize())/2
	}
	price := &segmentPrice{depth: d.line.Depth + 1, plain: plain, moving: float64(d.bytesPerPoint()) / cachedBytesPerCycle}
	for backEnd, w := range d.ways {
		if price.best[backEnd], price.threads[backEnd] = plain, w.Threads > 0; len(w.loops()) > 0 && !w.OnlyShared {
			price.best[backEnd] = min(plain, w.cost.perPoint)
		}
		if w.near != nil {
			price.best[backEnd] = min(price.best[backEnd], w.partitioned.perPoint())
		}
	}
	price.alone = price.best
	d.segmentPrices[d.segment] = price
}

func (g *group) perPoint() float64 {
	return cost.Of(&g.b.Kernel).Turn / float64(g.size()*max(g.turns, 1))
}

// notePrice records the gangs of a kernel.
func (g *gangs) notePrice() {
	price := g.segmentPrices[g.Segment]
	for backEnd, chosen := range g.chosen {
		if len(chosen) > 0 {
			points := min(max(typicalRow, chosen[0].least), chosen[0].most)
			cycles := chosen[0].of(points, g.prices.with(g.driver.ways[backEnd])) / float64(points)
			price.best[backEnd] = min(price.best[backEnd], cycles*price.plain/g.prices.plain)
			price.gang = max(price.gang, chosen[0].rows())
		}
	}
	price.rows = &g.loop.Bounds
	for outer := range g.loop.Depth {
		if g.loop.Bounds.Uses(outer) {
			price.rows = nil
		}
	}
}

// estimate sums up the schedule that has just been written.
func (g *generator) estimate() (e Estimate) {
	for _, b := range backEnds {
		e.BackEnds = append(e.BackEnds, BackEndEstimate{Name: b.Name})
	}
	for _, price := range g.segmentPrices {
		e.Depth = max(e.Depth, price.depth)
	}
	var visit func(nodes []schedule.Node, shared bool)
	visit = func(nodes []schedule.Node, shared bool) {
		for _, node := range nodes {
			switch node := node.(type) {
			case *schedule.Loop:
				visit(node.Body, shared || node.Threading != schedule.Serial)
			case *schedule.Line:
				e.add(node, g.segmentPrices, shared)
			}
		}
	}
	visit(g.schedule.Root, false)
	return e
}

// add takes a line to cost as much as its dearest segment.
func (e *Estimate) add(line *schedule.Line, prices map[*schedule.Segment]*segmentPrice, shared bool) {
	var dearest *segmentPrice
	isLong := func(s *schedule.Segment) bool { return !s.Single && !s.IsShort(line, minStretch) }
	hasLong := slices.ContainsFunc(line.Segments, isLong)
	for _, segment := range line.Segments {
		p := prices[segment]
		if p != nil && p.depth == e.Depth && isLong(segment) == hasLong && (dearest == nil || p.plain > dearest.plain) {
			dearest = p
		}
	}
	if dearest == nil {
		return
	}
	e.Plain += dearest.plain + dearest.moving
	if dearest.gang > e.gang {
		e.rows, e.gang = dearest.rows, dearest.gang
	}
	for k := range e.BackEnds {
		e.BackEnds[k].alone += dearest.alone[k] + dearest.moving
		e.BackEnds[k].Cycles += dearest.best[k] + dearest.moving
		e.BackEnds[k].Threads = e.BackEnds[k].Threads || shared || dearest.threads[k]
	}
}
