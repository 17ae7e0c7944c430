package plan

// The record of what the cost model compared, for Options.Weigh.

import (
	"fmt"
	"slices"

	"github.com/scandetect/scandetect/internal/codegen/vectorize"
)

// Weighing is the ways of running one loop that the cost model compared.
type Weighing struct {
	Loop     string  // its variables and its range
	Method   string  // of the generated code, as Receiver.name
	Baseline string  // what the plans must beat
	BackEnds []Scale // widest first
}

// Scale is the plans for one back end. The first is the baseline.
type Scale struct {
	BackEnd string
	Verdict string // how the loop runs there, which may be by the plans of a narrower back end
	Plans   []WeighedPlan

	// Summaries are for the pass that threads make first, which only summarises a block.
	Summaries []WeighedPlan
}

// WeighedPlan is a plan with its price.
type WeighedPlan struct {
	Name   string
	Cycles float64 // estimated, for each point, on data in the cache
	Kept   bool
	Note   string
}

const tooLarge = "too much code"

func (f *Function) weigh(l *Loop, how, baseline string, scale func(backEnd int) Scale) {
	w := &Weighing{Loop: l.Title() + how, Baseline: baseline}
	for backEnd, b := range slices.Backward(BackEnds[:]) {
		if !f.options.Omits[backEnd] {
			s := scale(backEnd)
			s.BackEnd = b.label
			w.BackEnds = append(w.BackEnds, s)
		}
	}
	f.Weighings, l.Weighings = append(f.Weighings, w), append(l.Weighings, w)
}

// weighWays records the choice for a loop, given the search of each back end.
func (f *Function) weighWays(l *Loop, plain float64, searches []search) {
	f.weigh(l, "", "the plain loop", func(backEnd int) Scale {
		c := l.Choices[backEnd]
		s := Scale{Verdict: c.String(), Plans: []WeighedPlan{
			{Name: "plain loop", Cycles: plain, Kept: len(c.Loops()) == 0 || c.Way.OnlyShared},
		}}
		for _, p := range searches[backEnd].tried {
			plan := WeighedPlan{
				Name:   fmt.Sprintf("%s, %d x %d", p.loop.Name, p.loop.Plan.Vectors, p.loop.Code.Lanes),
				Cycles: p.perPoint, Kept: slices.Contains(append(c.Loops(), c.Summaries...), p.loop),
			}
			switch {
			case p.cycles.Size > maxLoopSize:
				plan.Note = tooLarge
			case p.loop == c.Long && c.Way.Near != nil:
				plan.Note = "for lines that fit the cache"
			case p.loop == c.Short && c.Way.OnlyShared:
				plan.Note = "only among threads"
			case p.loop == c.Short:
				plan.Note = fmt.Sprintf("from %d points", c.Way.Least)
			}
			if p.loop.Plan.Eager {
				plan.Name += ", shorter chains"
			}
			if p.loop.Summarises {
				s.Summaries = append(s.Summaries, plan)
			} else {
				s.Plans = append(s.Plans, plan)
			}
		}
		return s
	})
}

// weighGangs records the choice among the gangs that were priced.
func (f *Function) weighGangs(g *Gangs) {
	baseline := fmt.Sprintf("one row at a time, in rows of %d points", typicalRow)
	f.weigh(g.Loop, ", "+g.how(), baseline, func(backEnd int) Scale {
		chosen := g.Chosen[backEnd]
		s := Scale{Verdict: g.describe(backEnd), Plans: []WeighedPlan{
			{Name: "row by row", Cycles: g.rowByRow(backEnd, typicalRow) / typicalRow, Kept: len(chosen) == 0},
		}}
		listed := map[vectorize.GangPlan]bool{}
		for _, gang := range g.tried {
			p := gang.Kernel.Plan
			kept := slices.IndexFunc(chosen, func(c Gang) bool { return c.Kernel.Plan == p })
			if listed[p] || p.Target != BackEnds[backEnd].Target && kept < 0 {
				continue
			}
			listed[p] = true
			plan := WeighedPlan{Name: gang.Kernel.Name(), Cycles: g.together(gang, backEnd, typicalRow) / typicalRow, Kept: kept >= 0}
			if gang.cycles.Size > maxGangSize {
				plan.Note = tooLarge
			} else if plan.Kept {
				plan.Note = chosen[kept].lengths()
			}
			s.Plans = append(s.Plans, plan)
		}
		return s
	})
}
