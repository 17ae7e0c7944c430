package codegen

import (
	"fmt"
	"math"
	"slices"

	"github.com/scandetect/scandetect/codegen/internal/lir"
	"github.com/scandetect/scandetect/internal/gotext"
	"github.com/scandetect/scandetect/internal/schedule"
)

// gangs writes the method that runs one stage of several rows: the start of each row, then the columns that they share
// in one gang, and then the end of each row.
type gangs struct {
	site // within the loop
	*schedule.Gang
	loop   *schedule.Loop
	stage  schedule.Stage
	driver *driver
	copies int
	prices rowPrices

	chosen  [len(backEnds)][]pricedGang
	kernels []*gang // the distinct ones among those

	name, table, lanes string
}

type gangsKey struct {
	line   *schedule.Line
	jammed bool
}

// gangsOf returns the gangs for a stage of a loop, or nil, from a site just outside the loop. The first call has them
// written.
func (s site) gangsOf(loop *schedule.Loop, stage int, jammed bool) *gangs {
	line, ok := loop.Stages()[stage].Inner.(*schedule.Line)
	if !ok || line.Gang == nil || s.Plain || s.Tuning.Method == RowByRow || s.Tuning.Method == PlainLoop {
		return nil
	}
	if known, ok := s.gangs[gangsKey{line, jammed}]; ok {
		return known
	}
	g := &gangs{site: s.enter(loop.Counter), Gang: line.Gang, loop: loop, stage: loop.Stages()[stage]}
	g.inTile = loop.Tiling != nil && !jammed
	g.driver = g.driverOf(line, g.Segment)
	if g.prices, ok = g.driver.alonePrices(loop); ok {
		g.driver.triedGangs = nil
		if g.chosen, g.copies = g.driver.chooseGangs(loop, g.prices, jammed); s.Weigh {
			g.recordGangs(g.driver.triedGangs)
		}
	}
	for _, priced := range slices.Concat(g.chosen[:]...) {
		if !slices.Contains(g.kernels, priced.gang) {
			g.kernels = append(g.kernels, priced.gang)
		}
	}
	if len(g.kernels) == 0 {
		g = nil
	} else {
		g.name, g.table, g.lanes = g.driver.member("Rows"), s.global("Gangs"), g.driver.member("Lanes")
		g.report()
		g.notePrice()
		s.afterwards(g.write)
	}
	s.gangs[gangsKey{line, jammed}] = g
	return g
}

// how says in a few words how the rows run together.
func (g *gangs) how() string {
	how := "lanes across " + g.loop.Name
	if g.Along {
		how = g.loop.Name + " unrolled and jammed"
	}
	if g.Skew > 0 {
		how += fmt.Sprintf(", skewed by %d", g.Skew)
	}
	if g.copies > 1 {
		how += fmt.Sprintf(", with %s unrolled %d times and jammed", g.names[g.loop.Depth-1], g.copies)
	}
	return how
}

func (g *gangs) report() {
	d := g.driver
	describe := func(backEnd int) string {
		return describeGangs(g.chosen[backEnd], g.prices.with(d.ways[backEnd]))
	}
	g.ways = append(g.ways, fmt.Sprintf("%s, %s: %s", d.title(), g.how(), onEachBackEnd(describe)))
	for _, statement := range d.body {
		if slices.ContainsFunc(g.kernels, func(k *gang) bool { return k.target != lir.Portable }) {
			g.vectorised[statement.Variable.Source] = true
		}
	}
}

// grain returns the Go for a number of rows that is a whole number of each gang.
func (g *gangs) grain(rows span) string {
	return gotext.Call("scan.Grain", g.table+"[scan.Active]", rows.length())
}

// least returns the fewest points for which any gang is used.
func (g *gangs) least() int {
	least := math.MaxInt
	for _, priced := range slices.Concat(g.chosen[:]...) {
		least = min(least, priced.least)
	}
	return least
}

// tileArguments returns the declarations and the names of what the method needs to know of a tile.
func (g *gangs) tileArguments() (declared, names []string) {
	if g.inTile {
		declared, names = []string{"tile *scan.Tile"}, []string{"&tile"}
		if carries := g.carriesOf(g.loop); carries != "" {
			declared, names = append(declared, "carries []"+carries), append(names, "carries")
		}
	}
	return declared, names
}

// call returns a call of the method, given how many rows are behind since the first of a gang and how many are left.
func (g *gangs) call(counters []string, behind, left string) string {
	_, names := g.tileArguments()
	return gotext.Call("f."+g.name, slices.Concat(counters, []string{behind, left}, names)...)
}

func (g *gangs) carries() string {
	most := 0
	for _, k := range g.kernels {
		most = max(most, k.rows()*g.copies)
	}
	return fmt.Sprintf("[%d]%s", most, g.driver.carry.name)
}

func (g *gangs) write() {
	declared, _ := g.tileArguments()
	scope := g.detached(nil).scope
	behind, left := scope.Name("behind"), scope.Name("spare")
	doc := fmt.Sprintf("%s computes %s in a gang of rows from %s on, if one suits, and returns how many it took. "+
		"A gang starts only where a whole number of them are behind, so that threads form the same ones.",
		g.name, subject(g.Segment.Body), g.loop.Name)
	signature := gotext.Call("", append([]string{ints(append(slices.Clip(g.counters), behind, left)...)}, declared...)...)
	g.method(doc, g.name, signature+" int", func(s site) {
		s.scope.Name(behind)
		s.scope.Name(left)
		s.w.Block("for _, gang := range "+g.table+"[scan.Active]", func() {
			s.w.If(fmt.Sprintf("gang.Rows > %[2]s || %[1]s < 0 || %[1]s%%gang.Rows != 0", behind, left), func() {
				s.w.Line("continue")
			})
			g.writeAttempt(s)
		})
		s.w.Line("return 0")
	})
	g.writeTable()
	g.writeKernels()
}

func (g *gangs) passesCarries() bool { return !g.Along && !g.driver.runsWholeRows() }

func (g *gangs) writeTable() {
	w := &g.common
	w.Line()
	w.Comment(fmt.Sprintf("%s lists the gangs that each back end tries in %s.", g.table, g.name))
	w.Block("var "+g.table+" = [...][]scan.Gang", func() {
		for backEnd, chosen := range g.chosen {
			w.Line("scan.", backEnds[backEnd].Name, ": {")
			for _, k := range chosen {
				w.Line(fmt.Sprintf("{Kernel: %d, Rows: %d, Pace: %d, Least: %d, Most: %d},",
					slices.Index(g.kernels, k.gang), k.rows(), k.pace(), k.least, k.most))
			}
			w.Line("},")
		}
	})
}

// writeKernels writes each gang's loop, and the method that picks among them.
func (g *gangs) writeKernels() {
	d := g.driver
	carries, declared := "carries", "carries *"+g.carries()
	if !g.passesCarries() {
		carries, declared = "", ""
	}
	signature := func(name string, more ...string) string {
		return d.frame.method(gotext.Call(name, ints(slices.Concat(d.outer(), []string{"lo", "hi"}, more)...), declared))
	}
	names := make([]string, len(g.kernels))
	var targets []lir.Target
	for k, kernel := range g.kernels {
		targets = append(targets, kernel.target)
		names[k] = d.member(fmt.Sprint("Lanes", kernel.rows(), kernel.target.Name))
	}
	doc := g.lanes + " runs one of the gangs of " + g.table + "."
	g.inEachBuild(doc, signature(g.lanes, "gang"), targets, func(w *gotext.Writer, b build) {
		w.Block("switch gang", func() {
			for k, kernel := range g.kernels {
				if b.has(kernel.target) {
					w.Line("case ", gotext.Int(k), ":")
					w.Line(d.call(names[k], "lo", "hi", carries))
				}
			}
		})
	})
	for k, kernel := range g.kernels {
		w := g.textFor(kernel.target)
		doc := fmt.Sprintf("%s is %s in %d rows from %s on. The range is the first row's.\n\n%s",
			names[k], d.name, kernel.rows(), g.loop.Name, d.equations(d.body))
		w.Func(doc, signature(names[k]), func() { kernel.print(w) })
	}
	g.writeConstants()
}
