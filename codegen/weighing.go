package codegen

// The record of what the cost model compared, for Options.Weigh.

import (
	"fmt"
	"math"
	"slices"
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

func (k *kernel) weighing(how, baseline string, scale func(backEnd int) Scale) Weighing {
	w := Weighing{Loop: k.title() + how, Method: k.frame.name + "." + k.name, Baseline: baseline}
	for backEnd, b := range slices.Backward(backEnds[:]) {
		if !k.omits(backEnd) {
			s := scale(backEnd)
			s.BackEnd = b.label
			w.BackEnds = append(w.BackEnds, s)
		}
	}
	return w
}

// recordWays records the choice for a kernel, given the plans that each back end priced.
func (k *kernel) recordWays(ways [len(backEnds)]way, plain priced, tried [len(backEnds)][]priced) {
	k.weighings = append(k.weighings, k.weighing("", "the plain loop", func(backEnd int) Scale {
		w := ways[backEnd]
		keepsPlain := len(w.loops()) == 0 || w.OnlyShared
		s := Scale{Verdict: w.describe(), Plans: []WeighedPlan{
			{Name: "plain loop", Cycles: plain.perPoint, Kept: keepsPlain},
		}}
		for _, p := range tried[backEnd] {
			plan := WeighedPlan{
				Name:   fmt.Sprintf("%s, %d x %d", p.method(), p.vectors, p.b.Lanes),
				Cycles: p.perPoint, Kept: slices.Contains(w.loops(), p.group) || slices.Contains(w.summaries, p.group),
			}
			switch {
			case p.Size > maxLoopSize:
				plan.Note = tooLarge
			case p.group == w.partitioned && w.near != nil:
				plan.Note = "for lines that fit the cache"
			case p.group == w.inRegisters && w.OnlyShared:
				plan.Note = "only among threads"
			case p.group == w.inRegisters:
				plan.Note = fmt.Sprintf("from %d points", w.Least)
			}
			if p.eager && p.turns == 0 {
				plan.Name += ", shorter chains"
			}
			if p.summarises {
				s.Summaries = append(s.Summaries, plan)
			} else {
				s.Plans = append(s.Plans, plan)
			}
		}
		return s
	}))
}

// recordGangs records the choice among the gangs that were priced.
func (g *gangs) recordGangs(tried []pricedGang) {
	d := g.driver
	baseline := fmt.Sprintf("one row at a time, in rows of %d points", typicalRow)
	g.weighings = append(g.weighings, d.weighing(", "+g.how(), baseline, func(backEnd int) Scale {
		alone, chosen := g.prices.with(d.ways[backEnd]), g.chosen[backEnd]
		s := Scale{Verdict: describeGangs(chosen, alone), Plans: []WeighedPlan{
			{Name: "row by row", Cycles: (rowCost + alone.of(typicalRow)) / typicalRow, Kept: len(chosen) == 0},
		}}
		listed := map[gangPlan]bool{}
		for _, p := range tried {
			kept := slices.IndexFunc(chosen, func(c pricedGang) bool { return c.gangPlan == p.gangPlan })
			if listed[p.gangPlan] || p.target != backEnds[backEnd].Target && kept < 0 {
				continue
			}
			listed[p.gangPlan] = true
			plan := WeighedPlan{Name: p.describe(), Cycles: p.of(typicalRow, alone) / typicalRow, Kept: kept >= 0}
			if p.Size > maxGangSize {
				plan.Note = tooLarge
			} else if plan.Kept {
				plan.Note = chosen[kept].lengths()
			}
			s.Plans = append(s.Plans, plan)
		}
		return s
	}))
}

func (g *gang) describe() string {
	text := fmt.Sprintf("gang, %d x %d", g.vectors, g.b.Lanes)
	if g.copies > 1 {
		text += fmt.Sprintf(", jammed %d times", g.copies)
	}
	return text
}

// lengths says for which rows a gang is used.
func (g pricedGang) lengths() string {
	text := fmt.Sprintf("from %d points", g.least)
	if g.most < math.MaxInt32 {
		text += fmt.Sprintf(" to %d", g.most)
	}
	return text
}
