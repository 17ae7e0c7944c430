package codegen

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/scandetect/scandetect/codegen/internal/cost"
	"github.com/scandetect/scandetect/codegen/internal/lir"
	"github.com/scandetect/scandetect/internal/schedule"
)

// The figures of the cost model for gangs, in cycles.
const (
	gangCost = 75 // of entering each loop of a gang
	rowCost  = 12 // of passing through a row's segments
	edgeCost = 30 // of calling a kernel for the points that a gang leaves at one end of a row

	// A gang must beat one of half its vectors, or of one fewer, by these factors. It leaves more rows over.
	worthDoubling = 0.78
	worthWidening = 0.95

	longestRow  = 1 << 14 // past which nothing changes
	gangMargin  = 0.9     // a gang must beat rows by this factor, since it streams more arrays at once
	maxGangSize = 800     // operations
)

// pricedGang is a gang with its cost, and the lengths of row for which it is the best way.
type pricedGang struct {
	*gang
	cost.Estimate
	least, most int
}

// rowPrices estimates one row of a segment on one back end, without gangs.
type rowPrices struct {
	plain, overlapped float64 // for each point
	way               way
}

func (r rowPrices) of(points int) float64 {
	const inFlight = 8 // the points of a row that overlap with the row before
	cycles := r.overlapped*float64(min(points, inFlight)) + r.plain*float64(max(points-inFlight, 0))
	if w := r.way; w.Least > 0 && points >= w.Least {
		spare := float64(w.cost.size()-1) / 2
		perPoint := w.cost.perPoint
		if w.cost.turns > 0 || w.cost.stretch > 0 {
			perPoint += w.memory / 2 // which a gang overlaps with its work
		}
		cycles = min(cycles, w.cost.Once+callCost+edgeCost+spare*r.plain+(float64(points)-spare)*perPoint)
	}
	return cycles
}

// of returns the cycles for each row, where the rows share that many points.
func (g pricedGang) of(points int, alone rowPrices) float64 {
	cycles := g.Once + g.Turn + gangCost*float64(len(g.Inner)) + float64(2*len(g.all)+len(g.inputs)+len(g.outputs))
	if steps := float64(g.bulk.steps); g.rest == nil {
		cycles += g.Inner[g.bulk.repeat] * float64(points) / steps
	} else {
		spare := min((steps-1)/2, float64(points))
		cycles += g.Inner[g.bulk.repeat]*(float64(points)-spare)/steps + g.Inner[g.rest.repeat]*spare
	}
	if cycles /= float64(g.rows() * g.copies); !g.whole {
		cycles += rowCost
	}
	if g.pace() > 1 && !g.repeats() {
		cycles += edgeCost/float64(1+g.Skew) + alone.of(g.pace()/2)
	}
	if g.Skew > 0 {
		cycles += 2 * (edgeCost*float64(g.rows()-1)/float64(g.rows()) + alone.of(g.Skew*(g.rows()-1)/2))
	}
	return cycles
}

// alonePrices returns the cycles for each point of the plain loop: on a long row, and where rows overlap in the core.
func (k *kernel) alonePrices(loop *schedule.Loop) (prices rowPrices, ok bool) {
	const overlapping = 4
	one, ok := k.priceGang(loop, gangPlan{lir.Portable, 1, 1})
	if !ok {
		return prices, false
	}
	prices.plain = one.Inner[one.bulk.repeat] / float64(one.bulk.steps)
	prices.overlapped = prices.plain
	if several, ok := k.priceGang(loop, gangPlan{lir.Portable, overlapping, 1}); ok {
		prices.overlapped = min(prices.plain, several.Inner[several.bulk.repeat]/float64(overlapping*several.bulk.steps))
	}
	return prices, true
}

func (r rowPrices) with(w way) rowPrices {
	r.way = w
	return r
}

// chooseGangs returns for each back end the gangs that beat running row by row, largest first.
func (d *driver) chooseGangs(
	loop *schedule.Loop, prices rowPrices, jammed bool,
) (chosen [len(backEnds)][]pricedGang, copies int) {
	choices := []int{1}
	if jammed {
		choices = []int{2, 3, 4}
	}
	// All back ends jam as many copies as suit AVX2.
	bestCost := math.Inf(1)
	for _, tried := range choices {
		alone := prices.with(d.ways[avx2])
		if g, ok := d.bestGang(loop, lir.AVX2, tried, alone); copies == 0 || ok && g.of(typicalRow, alone) < bestCost {
			if copies = tried; ok {
				bestCost = g.of(typicalRow, alone)
			}
		}
	}
	var offered [len(backEnds)][]pricedGang
	for backEnd, b := range backEnds {
		candidates, target := offered[b.narrower], b.Target
		if d.omits(backEnd) {
			chosen[backEnd], offered[backEnd] = chosen[b.narrower], candidates
			continue
		}
		alone := prices.with(d.ways[backEnd])
		if best, ok := d.bestGang(loop, target, copies, alone); ok {
			// Smaller gangs take the rows that are left over, and rows too short for the larger one's skew.
			own := []pricedGang{best}
			for last := best; last.leavesMany(); {
				if last, ok = d.priceGang(loop, gangPlan{target, last.vectors / 2, copies}); !ok {
					break
				}
				own = append(own, last)
			}
			candidates = append(own, candidates...)
		}
		chosen[backEnd], offered[backEnd] = d.worthwhile(candidates, alone), candidates
	}
	return chosen, copies
}

// leavesMany reports whether half the gang should follow it. Narrower back ends take the rest.
func (g *gang) leavesMany() bool {
	const fewRows = 8
	if g.target == lir.Portable {
		return !g.Along && g.copies == 1 && g.vectors > 2
	}
	return !g.Along && g.target != lir.AVX512 && g.vectors > 1 && g.rows() > fewRows
}

func (k *kernel) priceGang(loop *schedule.Loop, p gangPlan) (pricedGang, bool) {
	g := k.newGang(loop, p)
	if !g.build() {
		return pricedGang{}, false
	}
	priced := pricedGang{gang: g, Estimate: cost.Of(&g.b.Kernel)}
	if k.Weigh {
		k.triedGangs = append(k.triedGangs, priced)
	}
	return priced, priced.Size <= maxGangSize
}

// bestGang adds vectors to a gang for as long as that pays.
func (k *kernel) bestGang(
	loop *schedule.Loop, target lir.Target, copies int, alone rowPrices,
) (best pricedGang, found bool) {
	choices, margin := []int{1, 2, 4}, worthDoubling
	switch {
	case k.line.Gang.Along || target == lir.Portable:
		choices = []int{2, 4}
	case copies > 1:
		choices, margin = []int{1, 2, 3, 4}, worthWidening
	case target == lir.NEON:
		choices = []int{2, 4, 8}
	}
	if slices.Contains(choices, k.Tuning.Unroll) {
		choices = []int{k.Tuning.Unroll}
	}
	points := typicalRow
	if target == lir.AVX512 {
		points = typicalLine // the gangs of AVX2 take short rows
	}
	for _, vectors := range choices {
		g, ok := k.priceGang(loop, gangPlan{target, vectors, copies})
		if !ok || found && g.of(points, alone) > margin*best.of(points, alone) {
			break
		}
		best, found = g, true
	}
	return best, found
}

// worthwhile keeps the candidates that, for some lengths of row, beat running alone and all the smaller ones.
func (k *kernel) worthwhile(candidates []pricedGang, alone rowPrices) (kept []pricedGang) {
	for _, g := range slices.Backward(candidates) {
		for points := max(g.reach(), 1); points <= longestRow; points += 1 + points/4 {
			cost := g.of(points, alone)
			wins := cost < gangMargin*(rowCost+alone.of(points)) && !slices.ContainsFunc(kept, func(smaller pricedGang) bool {
				return smaller.least <= points && smaller.of(points, alone) < cost
			})
			if wins || k.AlwaysVectorise || k.Tuning.Method == InGangs {
				if g.most = points + points/4; g.least == 0 {
					g.least = points
				}
			}
		}
		if g.most >= longestRow {
			g.most = math.MaxInt32
		}
		if g.least > 0 && g.least <= g.most {
			kept = slices.DeleteFunc(kept, func(smaller pricedGang) bool {
				return g.rows()%smaller.rows() != 0
			})
			kept = append([]pricedGang{g}, kept...)
		}
	}
	return kept
}

// describeGangs says in a few words which gangs a back end has, and what the cost model expects of the first.
func describeGangs(gangs []pricedGang, alone rowPrices) string {
	if len(gangs) == 0 {
		return "none beats running row by row"
	}
	var texts []string
	for _, g := range gangs {
		texts = append(texts, fmt.Sprintf("%d x %d lanes %s", g.vectors, g.b.Lanes, g.lengths()))
	}
	points := min(max(typicalRow, gangs[0].least), gangs[0].most)
	return fmt.Sprintf("%s (%.2g cycles a point against %.2g row by row, at %d)", strings.Join(texts, ", then "),
		gangs[0].of(points, alone)/float64(points), (rowCost+alone.of(points))/float64(points), points)
}
