package plan

// The choice of gangs, which run several rows of a nest at once.

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/scandetect/scandetect/internal/codegen/cost"
	"github.com/scandetect/scandetect/internal/codegen/lir"
	"github.com/scandetect/scandetect/internal/codegen/vectorize"
	"github.com/scandetect/scandetect/internal/schedule"
)

const (
	// A gang must beat one of half its vectors, or of one fewer, by these factors. It leaves more rows over.
	worthDoubling = 0.78
	worthWidening = 0.95

	longestRow  = 1 << 14 // past which nothing changes
	gangMargin  = 0.9     // a gang must beat rows by this factor, since it streams more arrays at once
	maxGangSize = 800     // operations
)

// Gangs is how the rows of a loop run one of its lines together.
type Gangs struct {
	Rows    *schedule.Loop
	Loop    *Loop                 // runs the gangs' segment in a row on its own
	Copies  int                   // iterations of the loop around the rows that are jammed in
	Chosen  [len(BackEnds)][]Gang // largest first
	Kernels []*vectorize.Gang     // the distinct ones among those

	options           Options
	plain, overlapped float64 // the cycles for each point of the plain loop: on a long row, and where rows overlap in the core
	tried             []Gang
}

// Gang is a kernel with its cost, and the lengths of row for which it is the best way.
type Gang struct {
	Kernel      *vectorize.Gang
	Least, Most int

	cycles cost.Estimate
}

func (f *Function) formGangs(rows *schedule.Loop, line *schedule.Line, jammed bool) {
	if method := f.options.Tuning.Method; line == nil || line.Gang == nil || f.options.Plain || method == RowByRow || method == PlainLoop {
		return
	}
	g := &Gangs{Rows: rows, Loop: f.loops[line.Gang.Segment], options: f.options}
	if !g.priceRows() {
		return
	}
	if g.choose(jammed); f.options.Weigh {
		f.weighGangs(g)
	}
	for _, chosen := range slices.Concat(g.Chosen[:]...) {
		if !slices.Contains(g.Kernels, chosen.Kernel) {
			g.Kernels = append(g.Kernels, chosen.Kernel)
		}
	}
	if len(g.Kernels) == 0 {
		return
	}
	f.gangs[gangsKey{line, jammed}] = g
	g.notePrice()
	f.Ways = append(f.Ways, fmt.Sprintf("%s, %s: %s", g.Loop.Title(), g.how(), onEachBackEnd(g.describe)))
	if slices.ContainsFunc(g.Kernels, func(k *vectorize.Gang) bool { return k.Plan.Target != lir.Portable }) {
		for _, statement := range g.Loop.Body.Statements {
			f.Vectorised[statement.Variable.Source] = true
		}
	}
}

// Of returns what the schedule allows them.
func (g *Gangs) Of() *schedule.Gang { return g.Loop.Body.Line.Gang }

// Least returns the fewest points for which any gang is used.
func (g *Gangs) Least() int {
	least := math.MaxInt
	for _, chosen := range slices.Concat(g.Chosen[:]...) {
		least = min(least, chosen.Least)
	}
	return least
}

// priceRows prices the plain loop, and reports whether gangs can be built at all.
func (g *Gangs) priceRows() bool {
	const overlapping = 4
	perPoint := func(rows int) (float64, bool) {
		gang, ok := g.price(vectorize.GangPlan{Target: lir.Portable, Vectors: rows, Copies: 1})
		if !ok {
			return math.Inf(1), false
		}
		bulk := gang.Kernel.Code.Loops[0]
		return gang.cycles.Inner[bulk] / float64(rows*bulk.Step), true
	}
	plain, ok := perPoint(1)
	several, _ := perPoint(overlapping)
	g.plain, g.overlapped, g.tried = plain, min(plain, several), nil
	return ok
}

// alone estimates one row of so many points on a back end, without gangs.
func (g *Gangs) alone(backEnd, points int) float64 {
	const inFlight = 8 // the points of a row that overlap with the row before
	cycles := g.overlapped*float64(min(points, inFlight)) + g.plain*float64(max(points-inFlight, 0))
	if c := g.Loop.Choices[backEnd]; c.Way.Least > 0 && points >= c.Way.Least {
		spare, perPoint := float64(c.cost.loop.Points-1)/2, c.cost.perPoint
		if len(c.cost.loop.Code.Loops) > 0 {
			perPoint += c.memory / 2 // which a gang overlaps with its work
		}
		cycles = min(cycles, c.cost.cycles.Once+cost.Machine.Call+cost.Machine.Edge+spare*g.plain+(float64(points)-spare)*perPoint)
	}
	return cycles
}

func (g *Gangs) rowByRow(backEnd, points int) float64 {
	return cost.Machine.Row + g.alone(backEnd, points)
}

// together returns the cycles for each row of a gang, where the rows share that many points.
func (g *Gangs) together(gang Gang, backEnd, points int) float64 {
	k, machine, skew := gang.Kernel, cost.Machine, g.Of().Skew
	cycles := gang.cycles.Once + gang.cycles.Turn + machine.Gang*float64(len(gang.cycles.Inner)) +
		float64(2*k.Cursors+len(k.Code.Inputs)+len(k.Code.Outputs))
	bulk, spare := k.Code.Loops[0], 0.0
	if len(k.Code.Loops) > 1 {
		spare = min(float64(bulk.Step-1)/2, float64(points))
		cycles += gang.cycles.Inner[k.Code.Loops[1]] * spare
	}
	cycles += gang.cycles.Inner[bulk] * (float64(points) - spare) / float64(bulk.Step)
	if cycles /= float64(k.Rows * k.Plan.Copies); !k.Whole {
		cycles += machine.Row
	}
	if k.Pace > 1 && !k.Repeats {
		cycles += machine.Edge/float64(1+skew) + g.alone(backEnd, k.Pace/2)
	}
	if skew > 0 {
		cycles += 2 * (machine.Edge*float64(k.Rows-1)/float64(k.Rows) + g.alone(backEnd, skew*(k.Rows-1)/2))
	}
	return cycles
}

// choose finds for each back end the gangs that beat running row by row.
func (g *Gangs) choose(jammed bool) {
	if g.Copies = 1; jammed {
		g.Copies = g.bestCopies()
	}
	var offered [len(BackEnds)][]Gang
	for backEnd, b := range BackEnds {
		if offered[backEnd] = offered[b.narrower]; g.options.Omits[backEnd] {
			g.Chosen[backEnd] = g.Chosen[b.narrower]
			continue
		}
		// Smaller gangs take the rows that are left over, and rows too short for the larger one's skew.
		var own []Gang
		for gang, ok := g.best(backEnd, g.Copies); ok; {
			own = append(own, gang)
			if half := gang.Kernel.Plan; g.leavesMany(gang.Kernel) {
				half.Vectors /= 2
				gang, ok = g.price(half)
			} else {
				break
			}
		}
		offered[backEnd] = append(own, offered[backEnd]...)
		g.Chosen[backEnd] = g.worthwhile(offered[backEnd], backEnd)
	}
}

// bestCopies returns how many to jam. All back ends take as many as suit AVX2.
func (g *Gangs) bestCopies() int {
	best, least := 2, math.Inf(1)
	for copies := 2; copies <= 4; copies++ {
		if gang, ok := g.best(avx2, copies); ok && g.together(gang, avx2, typicalRow) < least {
			best, least = copies, g.together(gang, avx2, typicalRow)
		}
	}
	return best
}

// leavesMany reports whether half a gang should follow it. Narrower back ends take the rest.
func (g *Gangs) leavesMany(k *vectorize.Gang) bool {
	const fewRows = 8
	if k.Plan.Target == lir.Portable {
		return !g.Of().Along && k.Plan.Copies == 1 && k.Plan.Vectors > 2
	}
	return !g.Of().Along && k.Plan.Target != lir.AVX512 && k.Plan.Vectors > 1 && k.Rows > fewRows
}

func (g *Gangs) price(p vectorize.GangPlan) (Gang, bool) {
	kernel := g.Loop.Body.Gang(g.Rows.Counter, p)
	if kernel == nil {
		return Gang{}, false
	}
	gang := Gang{Kernel: kernel, cycles: cost.Of(kernel.Code)}
	if g.options.Weigh {
		g.tried = append(g.tried, gang)
	}
	return gang, gang.cycles.Size <= maxGangSize
}

// best adds vectors to a gang for as long as that pays.
func (g *Gangs) best(backEnd, copies int) (best Gang, found bool) {
	choices, margin := []int{1, 2, 4}, worthDoubling
	switch {
	case g.Of().Along || backEnd == portable:
		choices = []int{2, 4}
	case copies > 1:
		choices, margin = []int{1, 2, 3, 4}, worthWidening
	case backEnd == neon:
		choices = []int{2, 4, 8}
	}
	if unroll := g.options.Tuning.Unroll; slices.Contains(choices, unroll) {
		choices = []int{unroll}
	}
	points := typicalRow
	if backEnd == avx512 {
		points = typicalLine // the gangs of AVX2 take short rows
	}
	for _, vectors := range choices {
		gang, ok := g.price(vectorize.GangPlan{Target: BackEnds[backEnd].Target, Vectors: vectors, Copies: copies})
		if !ok || found && g.together(gang, backEnd, points) > margin*g.together(best, backEnd, points) {
			break
		}
		best, found = gang, true
	}
	return best, found
}

// worthwhile keeps the candidates that, for some lengths of row, beat running alone and all the smaller ones.
func (g *Gangs) worthwhile(candidates []Gang, backEnd int) (kept []Gang) {
	for _, gang := range slices.Backward(candidates) {
		for points := gang.Kernel.Reach; points <= longestRow; points += 1 + points/4 {
			cycles := g.together(gang, backEnd, points)
			wins := cycles < gangMargin*g.rowByRow(backEnd, points) && !slices.ContainsFunc(kept, func(smaller Gang) bool {
				return smaller.Least <= points && g.together(smaller, backEnd, points) < cycles
			})
			if wins || g.options.AlwaysVectorise || g.options.Tuning.Method == InGangs {
				if gang.Most = points + points/4; gang.Least == 0 {
					gang.Least = points
				}
			}
		}
		if gang.Most >= longestRow {
			gang.Most = math.MaxInt32
		}
		if body := g.Loop.Body; gang.Least > 0 && !body.Segment.IsShort(body.Line, gang.Least) {
			kept = slices.DeleteFunc(kept, func(smaller Gang) bool { return gang.Kernel.Rows%smaller.Kernel.Rows != 0 })
			kept = append([]Gang{gang}, kept...)
		}
	}
	return kept
}

// typical returns a length of row for which the gang is used.
func (g Gang) typical() int { return min(max(typicalRow, g.Least), g.Most) }

// lengths says for which rows it is.
func (g Gang) lengths() string {
	text := fmt.Sprintf("from %d points", g.Least)
	if g.Most < math.MaxInt32 {
		text += fmt.Sprintf(" to %d", g.Most)
	}
	return text
}

// how says in a few words how the rows run together.
func (g *Gangs) how() string {
	how := "lanes across " + g.Rows.Name
	if g.Of().Along {
		how = g.Rows.Name + " unrolled and jammed"
	}
	if g.Of().Skew > 0 {
		how += fmt.Sprintf(", skewed by %d", g.Of().Skew)
	}
	if g.Copies > 1 {
		how += fmt.Sprintf(", with %s unrolled %d times and jammed", g.Loop.Counters[g.Rows.Depth-1], g.Copies)
	}
	return how
}

// describe says which gangs a back end has, and what the cost model expects of the first.
func (g *Gangs) describe(backEnd int) string {
	chosen := g.Chosen[backEnd]
	if len(chosen) == 0 {
		return "none beats running row by row"
	}
	var texts []string
	for _, gang := range chosen {
		texts = append(texts, fmt.Sprintf("%d x %d lanes %s", gang.Kernel.Plan.Vectors, gang.Kernel.Code.Lanes, gang.lengths()))
	}
	points := chosen[0].typical()
	return fmt.Sprintf("%s (%.2g cycles a point against %.2g row by row, at %d)", strings.Join(texts, ", then "),
		g.together(chosen[0], backEnd, points)/float64(points), g.rowByRow(backEnd, points)/float64(points), points)
}
