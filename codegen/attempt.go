package codegen

import (
	"fmt"
	"slices"

	"github.com/scandetect/scandetect/internal/gotext"
	"github.com/scandetect/scandetect/internal/schedule"
	"github.com/scandetect/scandetect/lang/poly"
)

// This file writes one attempt to run a gang: the test that it fits, and what its rows do on their own.

// writeAttempt runs one gang and returns, if the rows share enough columns.
func (g *gangs) writeAttempt(s site) {
	const lastRow = "(gang.Rows - 1)"
	w, line, last := s.w, g.driver.line, g.atRow(s, lastRow)
	ends := g.frame.indices(append(slices.Clip(s.counters), last.counters[g.loop.Depth]))
	if guard := ends.Condition(g.guard()); guard != "" {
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
		w.Line(gotext.Call("f."+inBuild+g.lanes, append(slices.Clip(s.counters), "lo", "hi", "gang.Kernel", held)...))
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
		r.w.If(points.lo+" < "+points.hi, func() { r.run(g.Segment, points) })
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

// guard returns where a row has the segment, and so has a later one, which is one more counter.
func (g *gangs) guard() poly.Set {
	dims := g.loop.Depth + 2
	first, last := poly.Dim(g.loop.Depth), poly.Dim(g.loop.Depth+1)
	later := poly.Where(dims, poly.Ge(last.Sub(first).Scale(g.loop.Sign()), poly.Const(0)))
	inLast := g.Segment.Guard.Preimage(dims, append(poly.Identity(g.loop.Depth), last))
	return g.Segment.Guard.Extend(dims).Intersect(inLast).Gist(later)
}

// atRow returns a site whose counter is that many rows after the gang's first.
func (g *gangs) atRow(s site, row string) site {
	s.counters = slices.Clone(s.counters)
	s.counters[g.loop.Depth] = fmt.Sprintf("(%s %s %s)", s.counters[g.loop.Depth], signOf(g.loop.Counter), row)
	return s
}

func signOf(c schedule.Counter) string {
	if c.Backward {
		return "-"
	}
	return "+"
}

// lagging returns a column of the first row as it is in a later one, or the other way round.
func (g *gangs) lagging(column, row string, inFirst bool) string {
	if g.Skew == 0 {
		return column
	}
	sign := signOf(schedule.Counter{Backward: g.driver.line.Backward == inFirst})
	return fmt.Sprintf("%s %s %s", column, sign, product(row, gotext.Int(g.Skew)))
}

// trim leaves to the end of each row the points that do not fill a vector, and reports whether there can be any.
func (g *gangs) trim(w *gotext.Writer) bool {
	test := ""
	switch repeats := g.kernels[0].repeats(); {
	case !g.Along, repeats && len(g.driver.overwritten()) == 0:
		return false
	case repeats:
		test = "f.inPlace"
	}
	end := "hi -="
	if g.driver.line.Backward {
		end = "lo +="
	}
	w.If(test, func() { w.Line(end, " (hi - lo) & (gang.Pace - 1)") })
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
