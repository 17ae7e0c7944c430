package plan

// The cost model's estimate for a whole function.

import (
	"slices"

	"github.com/scandetect/scandetect/internal/codegen/cost"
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

// price is the cycles for each point of a loop.
type price struct {
	plain   float64
	moving  float64 // its data, which every way does
	best    [len(BackEnds)]float64
	alone   [len(BackEnds)]float64
	threads [len(BackEnds)]bool
	rows    *poly.Interval
	gang    int
}

// notePrice records the choices. If the plain loop has not been priced, its operations are counted.
func (l *Loop) notePrice(plain float64) {
	if plain == 0 {
		plain = 1 + float64(l.Body.StepSize())/2
	}
	p := price{plain: plain, moving: cost.Machine.Cached * float64(l.Body.BytesPerPoint())}
	for backEnd, c := range l.Choices {
		if p.best[backEnd], p.threads[backEnd] = plain, c.Way.Threads > 0; len(c.Loops()) > 0 && !c.Way.OnlyShared {
			p.best[backEnd] = min(plain, c.cost.perPoint)
		}
		if c.Way.Near != nil {
			p.best[backEnd] = min(p.best[backEnd], c.near)
		}
	}
	p.alone = p.best
	l.price = p
}

// notePrice records the gangs of a loop.
func (g *Gangs) notePrice() {
	p := &g.Loop.price
	for backEnd, chosen := range g.Chosen {
		if len(chosen) > 0 {
			points := chosen[0].typical()
			cycles := g.together(chosen[0], backEnd, points) / float64(points)
			p.best[backEnd], p.gang = min(p.best[backEnd], cycles*p.plain/g.plain), max(p.gang, chosen[0].Kernel.Rows)
		}
	}
	p.rows = &g.Rows.Bounds
	for outer := range g.Rows.Depth {
		if g.Rows.Bounds.Uses(outer) {
			p.rows = nil
		}
	}
}

func (f *Function) estimate() (e Estimate) {
	for _, b := range BackEnds {
		e.BackEnds = append(e.BackEnds, BackEndEstimate{Name: b.Name})
	}
	for _, l := range f.loops {
		e.Depth = max(e.Depth, len(l.Counters))
	}
	var visit func(nodes []schedule.Node, shared bool)
	visit = func(nodes []schedule.Node, shared bool) {
		for _, node := range nodes {
			switch node := node.(type) {
			case *schedule.Loop:
				visit(node.Body, shared || node.Threading != schedule.Serial)
			case *schedule.Line:
				if node.Depth+1 == e.Depth {
					e.add(node, f.loops, shared)
				}
			}
		}
	}
	visit(f.Schedule.Root, false)
	return e
}

// add takes a line to cost as much as its dearest segment.
func (e *Estimate) add(line *schedule.Line, loops map[*schedule.Segment]*Loop, shared bool) {
	var dearest *price
	isLong := func(s *schedule.Segment) bool { return !s.Single && !s.IsShort(line, MinStretch) }
	hasLong := slices.ContainsFunc(line.Segments, isLong)
	for _, segment := range line.Segments {
		if l := loops[segment]; l != nil && isLong(segment) == hasLong && (dearest == nil || l.price.plain > dearest.plain) {
			dearest = &l.price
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
