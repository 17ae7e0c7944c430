package codegen

import (
	"fmt"
	"math"
	"slices"

	"github.com/scandetect/scandetect/codegen/internal/gotext"
	"github.com/scandetect/scandetect/codegen/internal/vector"
	"github.com/scandetect/scandetect/lang/poly"
	"github.com/scandetect/scandetect/schedule"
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

	chosen  [len(targets)][]pricedGang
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
	if !ok || line.Gang == nil || s.Plain {
		return nil
	}
	if known, ok := s.gangs[gangsKey{line, jammed}]; ok {
		return known
	}
	g := &gangs{site: s.enter(loop.Counter), Gang: line.Gang, loop: loop, stage: loop.Stages()[stage]}
	g.inTile = loop.Tiling != nil && !jammed
	g.driver = g.driverOf(line, g.Segment)
	if g.prices, ok = g.driver.alonePrices(loop); ok {
		g.chosen, g.copies = g.driver.chooseGangs(loop, g.prices, jammed)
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
		s.afterwards(g.write)
	}
	s.gangs[gangsKey{line, jammed}] = g
	return g
}

func (g *gangs) report() {
	d, how := g.driver, "lanes across "+g.loop.Name
	if g.Along {
		how = g.loop.Name + " unrolled and jammed"
	}
	if g.Skew > 0 {
		how += fmt.Sprintf(", skewed by %d", g.Skew)
	}
	if g.copies > 1 {
		how += fmt.Sprintf(", with %s unrolled %d times and jammed", g.names[g.loop.Depth-1], g.copies)
	}
	describe := func(backEnd int) string {
		return describeGangs(g.chosen[backEnd], g.prices.with(d.ways[backEnd]))
	}
	g.ways = append(g.ways, fmt.Sprintf("%s for %s, %s: AVX-512: %s; AVX2: %s; portable: %s",
		subject(g.Segment.Body), g.Segment.Where(d.line, d.names), how, describe(2), describe(1), describe(0)))
	for _, statement := range d.body {
		if slices.ContainsFunc(g.kernels, func(k *gang) bool { return k.target != vector.Portable }) {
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

// atRow returns a site whose counter is that many rows after the gang's first.
func (g *gangs) atRow(s site, row string) site {
	s.counters = slices.Clone(s.counters)
	s.counters[g.loop.Depth] = fmt.Sprintf("(%s %s %s)", s.counters[g.loop.Depth], signOf(g.loop.Counter), row)
	return s
}

func signOf(c schedule.Counter) string { return map[bool]string{false: "+", true: "-"}[c.Backward] }

// lagging returns a column of the first row as it is in a later one, or the other way round.
func (g *gangs) lagging(column, row string, inFirst bool) string {
	if g.Skew == 0 {
		return column
	}
	return fmt.Sprintf("%s %s %d*%s", column, map[bool]string{false: "-", true: "+"}[g.driver.line.Backward != inFirst], g.Skew, row)
}

// guard returns where a row has the segment, and so has a later one, which is one more counter.
func (g *gangs) guard() poly.Set {
	dims := g.loop.Depth + 2
	first, last := poly.Dim(g.loop.Depth), poly.Dim(g.loop.Depth+1)
	later := poly.Where(dims, poly.Ge(last.Sub(first).Scale(g.loop.Sign()), poly.Const(0)))
	inLast := g.Segment.Guard.Preimage(dims, append(poly.Identity(g.loop.Depth), last))
	return g.Segment.Guard.Extend(dims).Intersect(inLast).Gist(later)
}

// writeAttempt runs one gang and returns, if the rows share enough columns.
func (g *gangs) writeAttempt(s site) {
	const lastRow = "(gang.Rows - 1)"
	w, line, last := s.w, g.driver.line, g.atRow(s, lastRow)
	if guard := g.frame.indices(append(slices.Clip(s.counters), last.counters[g.loop.Depth])).Condition(g.guard()); guard != "" {
		w.If("!("+guard+")", func() { w.Line("continue") })
	}
	// The bounds are convex, so the first and last rows speak for all.
	first := s.span(g.Segment.Bounds).within(s.clip(g.loop))
	other := last.span(g.Segment.Bounds).within(last.clip(g.loop))
	common := first.within(&span{g.lagging(other.lo, lastRow, true), g.lagging(other.hi, lastRow, true)})
	w.Line("lo, hi := ", common.lo, ", ", common.hi)
	w.If("hi-lo < gang.Least || hi-lo > gang.Most", func() { w.Line("continue") })
	trims := g.trim(w)
	call := func(held string) {
		w.Line(gotext.Call("f."+g.lanes, append(slices.Clip(s.counters), "lo", "hi", "gang.Kernel", held)...))
	}
	defer w.Line("return gang.Rows")
	if g.driver.runsWholeRows() {
		call("")
		return
	}
	ragged := g.Skew > 0 || g.Segment.Bounds.Uses(g.loop.Depth) || g.inTile && g.loop.Tiling.Skew > 0

	held, passed := s.scope.Name("held"), ""
	if g.passesCarries() {
		w.Line("var ", held, " ", g.carries())
		passed = "&" + held
	}
	edge := func(r row, shared span, atStart bool) {
		points := r.span(g.Segment.Bounds).within(r.clip)
		if atStart != line.Backward {
			points.hi = shared.lo
		} else {
			points.lo = shared.hi
		}
		r.w.If(points.lo+" < "+points.hi, func() {
			if len(g.driver.drifts()) > 0 {
				r.runPlainly(g.Segment, points) // a gang follows no errors, so it must not be handed any
			} else {
				r.run(g.Segment, points)
			}
		})
	}
	g.eachRow(s, func(r row, slot string, shared span) {
		r.open(g.loop, g.stage)
		r.segments(g.Before)
		if r.preloadFor(g.Segment); ragged {
			edge(r, shared, true)
		}
		if passed != "" {
			r.w.Line(held, "[", slot, "] = ", r.holder)
		}
	})
	call(passed)
	g.eachRow(s, func(r row, slot string, shared span) {
		var end gotext.Writer
		outer := r.w
		if r.w = &end; ragged || trims {
			edge(r, shared, false)
		}
		r.segments(g.After)
		r.close(g.loop, g.stage)
		if passed != "" && gotext.Mentions(end.String(), r.holder) {
			outer.Line(r.holder, " = ", held, "[", slot, "]")
		}
		outer.Append(&end)
	})
}

func (g *gangs) passesCarries() bool { return !g.Along && !g.driver.runsWholeRows() }

// trim leaves to the end of each row the points that do not fill a vector, and reports whether there can be any.
func (g *gangs) trim(w *gotext.Writer) bool {
	test := ""
	switch repeats := g.kernels[0].repeats(); {
	case !g.Along, repeats && len(g.driver.overwritten()) == 0:
		return false
	case repeats:
		test = "f.inPlace"
	}
	w.If(test, func() {
		w.Line(map[bool]string{false: "hi -=", true: "lo +="}[g.driver.line.Backward], " (hi - lo) & (gang.Pace - 1)")
	})
	return true
}

// eachRow writes a loop over the gang's rows. It gives body the place of each row's carry, and its shared columns.
func (g *gangs) eachRow(s site, body func(r row, slot string, shared span)) {
	s.scope, s.counters = s.scope.Inner(), slices.Clone(s.counters)
	outer, depth := s.w, g.loop.Depth
	place, jammed := s.scope.Name("row"), s.scope.Name("jammed")
	slot := place
	var declarations []gotext.Declaration
	advance := func(depth int, by string) {
		own := s.scope.Name(s.counters[depth] + "Here")
		declarations = append(declarations, gotext.Declaration{Names: []string{own}, Value: s.counters[depth] + " " + by})
		s.counters[depth] = own
	}
	if g.copies > 1 {
		slot = jammed + "*gang.Rows + " + place
		advance(depth-1, "+ "+jammed)
	}
	advance(depth, signOf(g.loop.Counter)+" "+place)
	clip, columns := s.columns(g.loop)

	var work gotext.Writer
	s.w = &work
	s.withRow(g.driver.line, clip, func(r row) {
		body(r, slot, span{g.lagging("lo", place, false), g.lagging("hi", place, false)})
	})
	if work.String() == "" {
		return
	}
	loop := work.After(append(declarations, columns)...).Repeated(place, "gang.Rows")
	if g.copies > 1 {
		loop = loop.Repeated(jammed, gotext.Int(g.copies))
	}
	outer.Append(loop)
}

func (g *gangs) writeTable() {
	w := &g.common
	w.Line()
	w.Comment(fmt.Sprintf("%s lists the gangs that each back end tries in %s.", g.table, g.name))
	w.Block("var "+g.table+" = [...][]scan.Gang", func() {
		for backEnd, chosen := range g.chosen {
			w.Line("scan.", targets[backEnd].Name, ": {")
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
	for k, kernel := range g.kernels {
		names[k] = d.member(fmt.Sprint("Lanes", kernel.rows(), kernel.target.Name))
	}
	for _, w := range []*gotext.Writer{&g.simd, &g.portable} {
		w.Func(g.lanes+" runs one of the gangs of "+g.table+".", signature(g.lanes, "gang"), func() {
			w.Block("switch gang", func() {
				for k, kernel := range g.kernels {
					if w == &g.simd || kernel.target == vector.Portable {
						w.Line("case ", gotext.Int(k), ":")
						w.Line(d.call(names[k], "lo", "hi", carries))
					}
				}
			})
		})
	}
	for k, kernel := range g.kernels {
		w := &g.simd
		if kernel.target == vector.Portable {
			w = &g.common
		}
		doc := fmt.Sprintf("%s is %s in %d rows from %s on. The range is the first row's.\n\n%s",
			names[k], d.name, kernel.rows(), g.loop.Name, d.equations(d.body))
		w.Func(doc, signature(names[k]), func() { kernel.print(w) })
	}
	g.simd.Append(&g.constants)
	g.constants = gotext.Writer{}
}
